package io.cistern.hadoop;

import io.cistern.core.Origin;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Fetches on any thread as the user who opened the stream, and leaves {@code bytesRead} alone.
 *
 * @param doubt run after a failure: the file has changed, gone or been forbidden, for all we know
 */
record CallersOrigin(Origin origin, UserGroupInformation caller, Runnable doubt) implements Origin {
  @Override
  public boolean pinsVersion() {
    return origin.pinsVersion();
  }

  @Override
  public void fetch(long position, int length, Receiver receiver) throws IOException {
    BytesReadMark mark = new BytesReadMark();
    PrivilegedExceptionAction<Boolean> fetch =
        () -> {
          origin.fetch(position, length, in -> receiver.receive(mark.restoringAfterReads(in)));
          return true;
        };
    try {
      caller.doAs(fetch);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while fetching");
    } catch (IOException e) {
      doubt.run();
      throw e;
    } finally {
      mark.restore();
    }
  }
}
