package io.cistern.bench;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.hadoop.fs.FSDataInputStream;

/** An open object from which each call fills the same {@code byte[]}. */
interface HitReader extends Closeable {
  static HitReader open(Client client, Blob blob, byte[] target) throws IOException {
    return new Hadoop(client.open(blob), target);
  }

  static HitReader openLocal(Blob blob, byte[] target) throws IOException {
    return new Local(FileChannel.open(blob.file()), target);
  }

  void seek(long position) throws IOException;

  void readNext() throws IOException;

  void readAt(long position) throws IOException;

  final class Hadoop implements HitReader {
    private final FSDataInputStream in;
    private final byte[] target;

    private Hadoop(FSDataInputStream in, byte[] target) {
      this.in = in;
      this.target = target;
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public void readNext() throws IOException {
      in.readFully(target);
    }

    @Override
    public void readAt(long position) throws IOException {
      in.readFully(position, target);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  final class Local implements HitReader {
    private final FileChannel channel;
    private final ByteBuffer target;

    private Local(FileChannel channel, byte[] target) {
      this.channel = channel;
      this.target = ByteBuffer.wrap(target);
    }

    @Override
    public void seek(long position) throws IOException {
      channel.position(position);
    }

    @Override
    public void readNext() throws IOException {
      for (target.clear(); target.hasRemaining(); ) {
        requireMore(channel.read(target));
      }
    }

    @Override
    public void readAt(long position) throws IOException {
      for (target.clear(); target.hasRemaining(); ) {
        requireMore(channel.read(target, position + target.position()));
      }
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }

    private static void requireMore(int bytesRead) throws EOFException {
      if (bytesRead < 0) {
        throw new EOFException();
      }
    }
  }
}
