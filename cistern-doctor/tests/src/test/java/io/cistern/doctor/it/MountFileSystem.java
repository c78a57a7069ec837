package io.cistern.doctor.it;

import java.net.URI;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** A store that Cistern has no drop-in for, and that names a version only by time and length. */
public final class MountFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("mount:///");
  }

  @Override
  public String getScheme() {
    return "mount";
  }
}
