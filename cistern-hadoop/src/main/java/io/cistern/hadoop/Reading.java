package io.cistern.hadoop;

import io.cistern.core.ObjectReader;

/** The engine's reader of one version, and the source that it fetches from. */
record Reading(ObjectReader reader, Source source) {
  void unbuffer() {
    reader.unbuffer();
    source.unbuffer();
  }

  void close() {
    reader.close();
    source.close();
  }
}
