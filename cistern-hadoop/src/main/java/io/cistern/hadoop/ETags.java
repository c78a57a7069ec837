package io.cistern.hadoop;

import org.jspecify.annotations.Nullable;

/** ETags in the one form in which they are compared. */
final class ETags {
  private ETags() {}

  /** Some clients leave the quotes on an ETag, and others take them off. Empty for none. */
  static String bare(@Nullable String etag) {
    return etag == null ? "" : etag.replace("\"", "");
  }
}
