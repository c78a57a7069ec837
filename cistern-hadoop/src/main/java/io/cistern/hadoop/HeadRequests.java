package io.cistern.hadoop;

import io.cistern.hadoop.Head.Protection;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.Date;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.S3AFileStatus;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.jspecify.annotations.Nullable;

/**
 * Sends S3A's own HEAD request and keeps what its statuses leave out: how the object is encrypted.
 * It goes by reflection, since the answer's class is from AWS SDK 1 before Hadoop 3.4 and 2 since.
 */
final class HeadRequests {
  private enum Field {
    LENGTH("getContentLength", "contentLength"),
    MODIFIED("getLastModified", "lastModified"),
    ETAG("getETag", "eTag"),
    VERSION_ID("getVersionId", "versionId"),
    ENCRYPTION("getSSEAlgorithm", "serverSideEncryptionAsString"),
    KMS_KEY("getSSEAwsKmsKeyId", "ssekmsKeyId"),
    CUSTOMER_ALGORITHM("getSSECustomerAlgorithm", "sseCustomerAlgorithm");

    private final String inSdk1;
    private final String inSdk2;

    Field(String inSdk1, String inSdk2) {
      this.inSdk1 = inSdk1;
      this.inSdk2 = inSdk2;
    }
  }

  private final CisternS3AFileSystem fs;
  private final Map<Field, Method> getters = new EnumMap<>(Field.class);
  private final @Nullable Method request;
  private final boolean customerKey;

  HeadRequests(CisternS3AFileSystem fs) {
    this.fs = fs;
    this.customerKey = fs.getS3EncryptionAlgorithm().name().equals("SSE_C");
    // Only S3A's own status has the length of a client-side encrypted object right.
    this.request = fs.isCSEEnabled() ? null : findRequest(getters);
  }

  /** Whether {@link #send} costs one request even where there is no object. */
  boolean isDirect() {
    return request != null;
  }

  /** Throws {@link FileNotFoundException} for a directory too. */
  Head send(Path path) throws IOException {
    long now = System.nanoTime();
    if (request == null) {
      S3AFileStatus status = (S3AFileStatus) fs.uncachedStatus(path);
      if (status.isDirectory()) {
        throw new FileNotFoundException(path + " is a directory");
      }
      Protection assumed = customerKey ? Protection.CUSTOMER_KEY : Protection.KMS;
      return new Head(
          path,
          status.getLen(),
          status.getModificationTime(),
          status.getEtag(),
          status.getVersionId(),
          fs.isCSEEnabled() ? Protection.CLIENT_SIDE : assumed,
          "",
          now);
    }
    Object answer = Objects.requireNonNull(Reflection.call(request, fs, path));
    Object modified = get(answer, Field.MODIFIED);
    Instant time = modified instanceof Date date ? date.toInstant() : (Instant) modified;
    return new Head(
        path,
        (Long) Objects.requireNonNull(get(answer, Field.LENGTH)),
        time == null ? 0 : time.toEpochMilli(),
        (String) get(answer, Field.ETAG),
        (String) get(answer, Field.VERSION_ID),
        protectionOf(answer),
        Objects.toString(get(answer, Field.KMS_KEY), ""),
        now);
  }

  private Protection protectionOf(Object answer) throws IOException {
    if (customerKey || get(answer, Field.CUSTOMER_ALGORITHM) != null) {
      return Protection.CUSTOMER_KEY;
    }
    Object algorithm = get(answer, Field.ENCRYPTION);
    return algorithm == null || algorithm.equals("AES256") ? Protection.NONE : Protection.KMS;
  }

  private @Nullable Object get(Object answer, Field field) throws IOException {
    return Reflection.call(Objects.requireNonNull(getters.get(field)), answer);
  }

  private static @Nullable Method findRequest(Map<Field, Method> getters) {
    try {
      Method request = S3AFileSystem.class.getMethod("getObjectMetadata", Path.class);
      Class<?> answer = request.getReturnType();
      boolean sdk1 = answer.getSimpleName().equals("ObjectMetadata");
      for (Field field : Field.values()) {
        getters.put(field, answer.getMethod(sdk1 ? field.inSdk1 : field.inSdk2));
      }
      return request;
    } catch (NoSuchMethodException | LinkageError e) {
      HadoopSettings.warnOnce(
          "This S3A does not tell Cistern how objects are encrypted, so each open costs a one-byte"
              + " GET: "
              + e);
      return null;
    }
  }
}
