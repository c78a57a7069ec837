package io.cistern.it;

import io.cistern.core.Counter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A way into the cache, with reads that check every byte. */
interface Source extends Closeable {
  /** An open object. */
  interface Stream extends Closeable {
    int read(long position, ByteBuffer into) throws IOException;
  }

  Stream open(Content content) throws IOException;

  /** This process's count. */
  long count(Counter counter);

  default void readWhole(Content content) throws IOException {
    try (Stream stream = open(content)) {
      for (int at = 0; at < content.length(); at += 64 * Content.KIB) {
        check(stream, content, at, 64 * Content.KIB);
      }
    }
  }

  /** Reads this many of an object's siblings. */
  default void readAll(Content family, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      readWhole(family.sibling(i));
    }
  }

  static void check(Stream stream, Content content, int position, int most) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(Math.min(most, content.length() - position));
    if (stream.read(position, into) != into.capacity()) {
      throw new AssertionError("short read of " + content.name() + " at " + position);
    }
    content.check(position, into.flip());
  }
}
