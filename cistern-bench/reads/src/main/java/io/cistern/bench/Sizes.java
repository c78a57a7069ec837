package io.cistern.bench;

/** Units of bytes. Rates and "MB" are decimal throughout. */
final class Sizes {
  static final int KB = 1000;
  static final int MB = 1000 * KB;
  static final int KIB = 1024;
  static final int MIB = 1024 * KIB;

  private Sizes() {}
}
