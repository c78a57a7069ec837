package io.cistern.it;

import java.nio.ByteBuffer;

/** An object whose bytes follow from its name, so that any process can check any range of it. */
record Content(String stem, int length) {
  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  static Content named(String name) {
    int dot = name.lastIndexOf('.');
    return new Content(name.substring(0, dot), Integer.parseInt(name.substring(dot + 1)));
  }

  String name() {
    return stem + "." + length;
  }

  /** One of a family of objects of this length. */
  Content sibling(int number) {
    return new Content(stem + "-" + number, length);
  }

  byte[] bytes() {
    return bytes(0, length);
  }

  byte[] bytes(long position, int count) {
    int skip = (int) (position % Long.BYTES);
    ByteBuffer words = ByteBuffer.allocate((skip + count + 7) / 8 * 8);
    for (long word = position / Long.BYTES; words.hasRemaining(); word++) {
      long z = (((long) stem.hashCode() << 32) + word) * 0x9E3779B97F4A7C15L;
      words.putLong((z ^ (z >>> 29)) * 0xBF58476D1CE4E5B9L);
    }
    byte[] bytes = new byte[count];
    words.get(skip, bytes);
    return bytes;
  }

  /** Throws unless what remains in the buffer is this object's bytes from the position. */
  void check(long position, ByteBuffer actual) {
    int wrong = ByteBuffer.wrap(bytes(position, actual.remaining())).mismatch(actual);
    if (wrong >= 0 || position + actual.remaining() > length) {
      throw new AssertionError("wrong byte in " + name() + " at " + (position + wrong));
    }
  }
}
