package io.cistern.it;

import io.cistern.core.Counter;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;

/** A bucket, through whichever file system the settings name, as an engine would get it. */
record S3ASource(FileSystem fs) implements Source {
  static final String URI_KEY = "test.uri";

  static S3ASource of(Map<String, String> settings) throws IOException {
    return new S3ASource(FileSystem.newInstance(URI.create(settings.get(URI_KEY)), conf(settings)));
  }

  static Configuration conf(Map<String, String> settings) {
    Configuration conf = new Configuration();
    settings.forEach(conf::set);
    return conf;
  }

  static Path path(Content content) {
    return new Path("/" + content.name());
  }

  FSDataInputStream stream(Content content) throws IOException {
    return fs.open(path(content));
  }

  /** Writes an object by way of a create, a rename and a bulk delete. */
  void rewrite(Content content) throws IOException {
    for (String name : new String[] {"/draft/a", "/draft/b", "/draft/c"}) {
      try (OutputStream out = fs.create(new Path(name))) {
        out.write(content.bytes());
      }
    }
    if (!fs.rename(new Path("/draft/a"), path(content)) || !fs.delete(new Path("/draft"), true)) {
      throw new IOException("could not put " + content.name() + " in place");
    }
  }

  byte[] bytesOf(String key) throws IOException {
    try (FSDataInputStream in = fs.open(new Path("/" + key))) {
      return in.readAllBytes();
    }
  }

  @Override
  public Stream open(Content content) throws IOException {
    FSDataInputStream in = stream(content);
    return new Stream() {
      @Override
      public int read(long position, ByteBuffer into) throws IOException {
        in.seek(position);
        return in.read(into);
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public long count(Counter counter) {
    return ((IOStatisticsSource) fs).getIOStatistics().counters().get("cistern_" + counter.key());
  }

  @Override
  public void close() throws IOException {
    fs.close();
  }
}
