package io.cistern.hadoop;

import java.net.URI;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * What ABFS's settings say about one container. The keys are spelt out, as releases differ.
 *
 * @param store the same for an account's DFS and Blob endpoints, with or without TLS
 * @param hasAccountKey such a caller may read whatever it can see
 * @param hasCustomerKey the store decrypts only for callers who send that key
 * @param toleratesAppends the client then pins no request to a version
 */
record AbfsAccount(
    String store,
    String container,
    boolean hasAccountKey,
    boolean hasCustomerKey,
    boolean toleratesAppends) {
  static final String TOLERATE_APPENDS = "fs.azure.io.read.tolerate.concurrent.append";

  /** Takes the URI of a file system that has started, so {@code container@host}. */
  static AbfsAccount of(URI uri, Configuration conf) {
    String[] authority = uri.getRawAuthority().split("@", 2);
    String host = authority[1];
    String store =
        "azure:"
            + host.toLowerCase(Locale.ROOT).replaceFirst("^([^.]+)\\.(dfs|blob)\\.", "$1.")
            + (" " + setting(conf, host, "fs.azure.abfs.endpoint", "")).stripTrailing();
    boolean hasCustomerKey =
        Stream.of(
                "fs.azure.client-provided-encryption-key",
                "fs.azure.encryption.encoded.client-provided-key",
                "fs.azure.encryption.context.provider.type")
            .anyMatch(key -> !setting(conf, host, key, "").isEmpty());
    return new AbfsAccount(
        store,
        authority[0],
        setting(conf, host, "fs.azure.account.auth.type", "SharedKey").equals("SharedKey"),
        hasCustomerKey,
        Boolean.parseBoolean(setting(conf, host, TOLERATE_APPENDS, "false")));
  }

  private static String setting(Configuration conf, String host, String key, String otherwise) {
    return conf.getTrimmed(key + "." + host, conf.getTrimmed(key, otherwise));
  }
}
