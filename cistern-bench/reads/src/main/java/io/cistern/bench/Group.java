package io.cistern.bench;

import java.util.Locale;

/** A set of cases that can be run on its own. */
enum Group {
  HITS,
  FIRST_READS,
  PATTERNS,
  GROWTH;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
