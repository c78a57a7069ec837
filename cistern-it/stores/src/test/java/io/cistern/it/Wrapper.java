package io.cistern.it;

import io.cistern.core.Settings;
import java.util.Map;

/** The settings that put the wrapper over a store's own class. */
final class Wrapper {
  static final String CLASS = "io.cistern.hadoop.CisternWrapperFileSystem";

  private Wrapper() {}

  static Map<String, String> over(String scheme, Class<?> delegate) {
    return Map.of(
        "fs." + scheme + ".impl", CLASS, Settings.DELEGATE_PREFIX + scheme, delegate.getName());
  }
}
