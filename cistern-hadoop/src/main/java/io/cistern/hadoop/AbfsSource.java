package io.cistern.hadoop;

import io.cistern.core.ObjectVersion;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Fetches one version through an {@link AbfsStream}, so the store refuses any other. */
final class AbfsSource implements Source {
  private final ObjectVersion version;
  private final String etag;
  private final Opener unbuffered;
  private volatile @Nullable AbfsStream stream;

  /** Without a stream, as for a remembered version, it opens one at the first fetch. */
  AbfsSource(ObjectVersion version, String etag, Opener unbuffered, @Nullable AbfsStream stream) {
    this.version = version;
    this.etag = etag;
    this.unbuffered = unbuffered;
    this.stream = stream;
  }

  @Override
  public boolean pinsVersion() {
    return true;
  }

  @Override
  public void fetch(long position, int length, Receiver receiver) throws IOException {
    AbfsStream pinned = stream;
    if (pinned == null) {
      pinned = AbfsStream.of(unbuffered.open());
      if (pinned == null || !pinned.etag().equals(etag)) {
        throw new FileChangedException(version.path());
      }
      stream = pinned;
    }
    // ABFS hands over a response only when it is whole, and the store charges by the request.
    receiver.receive(new PiecewiseRange(position, length, length, pinned.in()::readFully));
  }

  @Override
  public FSDataInputStream ownStream() throws IOException {
    return unbuffered.open();
  }
}
