package io.cistern.it;

import io.cistern.hadoop.CisternHdfsFileSystem;
import io.cistern.hadoop.CisternLocalFileSystem;
import io.cistern.hadoop.CisternWrapperFileSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.OpenFileParameters;

/** Cistern's file systems, reading each file whole before they open it, so that tests get hits. */
final class Warming {
  private Warming() {}

  private static void warm(Callable<FSDataInputStream> open) {
    try {
      // A local file is not cached in the moment of its writing.
      long now = System.currentTimeMillis();
      Threads.await("the clock has moved on", () -> System.currentTimeMillis() > now + 55);
      try (FSDataInputStream in = open.call()) {
        in.transferTo(OutputStream.nullOutputStream());
      }
    } catch (Exception e) {
      // The open that follows fails in the same way.
    }
  }

  public static final class OfHdfs extends CisternHdfsFileSystem {

    @Override
    public FSDataInputStream open(Path file, int bufferSize) throws IOException {
      warm(() -> super.open(file, bufferSize));
      return super.open(file, bufferSize);
    }

    @Override
    protected CompletableFuture<FSDataInputStream> openFileWithOptions(
        Path file, OpenFileParameters parameters) throws IOException {
      warm(() -> super.open(file, 4096));
      return super.openFileWithOptions(file, parameters);
    }
  }

  public static final class OfLocal extends CisternLocalFileSystem {

    @Override
    public FSDataInputStream open(Path file, int bufferSize) throws IOException {
      warm(() -> super.open(file, bufferSize));
      return super.open(file, bufferSize);
    }

    @Override
    protected CompletableFuture<FSDataInputStream> openFileWithOptions(
        Path file, OpenFileParameters parameters) throws IOException {
      warm(() -> super.open(file, 4096));
      return super.openFileWithOptions(file, parameters);
    }
  }

  public static final class OfWrapper extends CisternWrapperFileSystem {
    @Override
    public FSDataInputStream open(Path file) throws IOException {
      return open(file, 4096);
    }

    @Override
    public FSDataInputStream open(Path file, int bufferSize) throws IOException {
      warm(() -> super.open(file, bufferSize));
      return super.open(file, bufferSize);
    }

    @Override
    protected CompletableFuture<FSDataInputStream> openFileWithOptions(
        Path file, OpenFileParameters parameters) throws IOException {
      warm(() -> super.open(file, 4096));
      return super.openFileWithOptions(file, parameters);
    }
  }
}
