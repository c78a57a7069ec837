package io.cistern.core;

/** Where the cache's few messages go. The host supplies it, so the engine needs no log library. */
public interface Log {
  void info(String message);

  void warn(String message);
}
