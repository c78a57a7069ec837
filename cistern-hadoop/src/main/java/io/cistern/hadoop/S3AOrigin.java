package io.cistern.hadoop;

import io.cistern.core.Origin;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;
import org.apache.hadoop.fs.s3a.impl.ChangeDetectionPolicy;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Fetches ranges of one version through S3A's own stream, so with its credentials, retries, audit
 * and If-Match. Each range has a stream to itself, and none holds a connection while idle.
 */
final class S3AOrigin implements Origin {
  private final CisternS3AFileSystem fs;
  private final S3AReads reads;
  private final Head head;
  private final UserGroupInformation caller;
  private final boolean pinned;

  S3AOrigin(CisternS3AFileSystem fs, S3AReads reads, Head head, UserGroupInformation caller) {
    this.fs = fs;
    this.reads = reads;
    this.head = head;
    this.caller = caller;
    ChangeDetectionPolicy policy = fs.getChangeDetectionPolicy();
    boolean refuses =
        policy.getMode() == ChangeDetectionPolicy.Mode.Server
            || policy.getMode() == ChangeDetectionPolicy.Mode.Client;
    // "null" is the id that all writes share in a bucket without versioning.
    boolean hasVersionId = head.versionId() != null && !head.versionId().equals("null");
    this.pinned =
        refuses
            && switch (policy.getSource()) {
              case ETag -> true;
              case VersionId -> hasVersionId;
              default -> false;
            };
  }

  @Override
  public boolean pinsVersion() {
    return pinned;
  }

  @Override
  public void fetch(long position, int length, Receiver receiver) throws IOException {
    try {
      caller.doAs(
          (PrivilegedExceptionAction<Boolean>)
              () -> {
                fetchChecked(position, length, receiver);
                return true;
              });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + head.path());
    } catch (IOException e) {
      // Changed, gone or forbidden: whatever was remembered of it is in doubt.
      reads.forget(head.path());
      throw e;
    } catch (RuntimeException e) {
      if (fs.isClosed()) {
        throw new IOException(fs.getUri() + ": FileSystem is closed!", e);
      }
      throw e;
    }
  }

  private void fetchChecked(long position, int length, Receiver receiver) throws IOException {
    try (FSDataInputStream in = fs.uncachedRanges(reads.statusOf(head))) {
      in.setReadahead((long) length); // With the random policy, this is the request's length.
      in.seek(position);
      try {
        receiver.receive(new Uncounted(in, fs.readStatistics()));
      } finally {
        in.setReadahead(0L); // Abort, not drain, if the receiver stopped early.
      }
    } catch (EOFException e) {
      checkUnchanged(); // It may have been replaced by a shorter one.
      throw e;
    }
    if (!pinned) {
      checkUnchanged();
    }
  }

  private void checkUnchanged() throws IOException {
    if (!reads.ask(head.path()).sameVersion(head)) {
      throw new RemoteFileChangedException(
          head.path().toString(), "read", "The object was replaced after it was opened");
    }
  }

  /** Takes back what S3A adds to {@code bytesRead}: bytes count when they are delivered. */
  private static final class Uncounted extends FilterInputStream {
    private final FileSystem.Statistics statistics;

    Uncounted(FSDataInputStream in, FileSystem.Statistics statistics) {
      super(in);
      this.statistics = statistics;
    }

    @Override
    public int read() throws IOException {
      int value = in.read();
      statistics.incrementBytesRead(value < 0 ? 0 : -1);
      return value;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = in.read(bytes, offset, length);
      statistics.incrementBytesRead(-Math.max(0, count));
      return count;
    }
  }
}
