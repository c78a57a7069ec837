package io.cistern.it.flink;

import java.util.List;
import java.util.stream.LongStream;

/** Numbered lines of one length, which sort in the order of their numbers. */
final class Lines {
  /** With the line's end. */
  static final int BYTES_EACH = 100;

  private Lines() {}

  static String numbered(long number) {
    return "%09d".formatted(number).repeat(11);
  }

  static List<String> range(long from, long to) {
    return LongStream.range(from, to).mapToObj(Lines::numbered).toList();
  }
}
