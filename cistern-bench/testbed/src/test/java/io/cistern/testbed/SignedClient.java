package io.cistern.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Just enough SigV4 to drive the testbed with the JDK's HTTP client, which never retries a body.
 */
final class SignedClient {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI endpoint;
  private final String accessKey;
  private final String secretKey;

  SignedClient(URI endpoint, Identity identity) {
    this(endpoint, identity.accessKey(), identity.secretKey());
  }

  SignedClient(URI endpoint, String accessKey, String secretKey) {
    this.endpoint = endpoint;
    this.accessKey = accessKey;
    this.secretKey = secretKey;
  }

  HttpRequest.Builder request(String method, String target) {
    URI uri = endpoint.resolve(target);
    String time = TIME.format(Instant.now());
    String scope = time.substring(0, 8) + "/us-east-1/s3/aws4_request";
    String canonical =
        String.join(
            "\n",
            method,
            uri.getRawPath(),
            Objects.toString(uri.getRawQuery(), ""),
            "host:" + uri.getAuthority(),
            "x-amz-date:" + time + "\n",
            "host;x-amz-date",
            "UNSIGNED-PAYLOAD");
    return HttpRequest.newBuilder(uri)
        .method(method, HttpRequest.BodyPublishers.noBody())
        .header("x-amz-date", time)
        .header("x-amz-content-sha256", "UNSIGNED-PAYLOAD")
        .header(
            "Authorization",
            "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=host;x-amz-date, Signature=%s"
                .formatted(accessKey, scope, sign(canonical, time, scope)));
  }

  HttpResponse<byte[]> send(String method, String target) throws IOException, InterruptedException {
    return send(request(method, target), BodyHandlers.ofByteArray());
  }

  <T> HttpResponse<T> send(HttpRequest.Builder request, BodyHandler<T> body)
      throws IOException, InterruptedException {
    return http.send(request.build(), body);
  }

  private String sign(String canonical, String time, String scope) {
    try {
      byte[] key = ("AWS4" + secretKey).getBytes(UTF_8);
      for (String part : scope.split("/", -1)) {
        key = hmac(key, part);
      }
      HexFormat hex = HexFormat.of();
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(canonical.getBytes(UTF_8));
      return hex.formatHex(
          hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, scope, hex.formatHex(hash))));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }
}
