package io.cistern.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** An object of random bytes, and the local file that says what they should be. */
record Blob(String key, int length, Path file) {
  private static final int PIECE_BYTES = 1 << 20;

  static Blob generate(String key, int length, Path folder) throws IOException {
    Path file = folder.resolve(key);
    var random = new SplittableRandom(key.hashCode());
    byte[] piece = new byte[PIECE_BYTES];
    try (var out = Files.newOutputStream(file)) {
      for (int left = length; left > 0; left -= PIECE_BYTES) {
        random.nextBytes(piece);
        out.write(piece, 0, Math.min(left, PIECE_BYTES));
      }
    }
    return new Blob(key, length, file);
  }

  /** Throws unless the buffer's remaining bytes are this object's at that position. */
  void verify(Subject subject, long position, ByteBuffer delivered) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer expected = ByteBuffer.allocate(delivered.remaining());
      while (expected.hasRemaining()) {
        if (channel.read(expected, position + expected.position()) < 0) {
          break;
        }
      }
      int mismatch = expected.flip().mismatch(delivered);
      if (mismatch >= 0) {
        throw new IOException(
            subject + " returned wrong bytes of " + key + " at " + (position + mismatch));
      }
    }
  }
}
