package io.cistern.it;

import io.cistern.testbed.Identity;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.services.s3.S3Client;

final class SeaweedFsIT extends S3CompatibleTest {
  @Override
  URI startServer() throws Exception {
    int port = Daemons.freePort();
    String identities =
        "{\"identities\": [%s, %s]}"
            .formatted(identity(Identity.OWNER, "Admin"), identity(Identity.GUEST, "List"));
    List<String> command =
        new ArrayList<>(
            List.of(
                Daemons.installed("s3-servers/bin/weed"),
                "-logdir=" + daemons.makeFolder("logs"),
                "server",
                "-dir=" + daemons.makeFolder("data"),
                "-ip=" + Daemons.LOOPBACK,
                "-ip.bind=" + Daemons.LOOPBACK,
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=50",
                "-filer.localSocket=" + daemons.path("filer.sock"),
                "-s3",
                "-s3.localSocket=" + daemons.path("s3.sock"),
                "-s3.config=" + daemons.write("s3.json", identities),
                "-s3.port.iceberg=0",
                "-s3.port=" + port,
                "-s3.port.grpc=" + Daemons.freePort()));
    for (String part : List.of("master", "volume", "filer")) {
      command.add("-" + part + ".port=" + Daemons.freePort());
      command.add("-" + part + ".port.grpc=" + Daemons.freePort());
    }
    daemons.start("weed", command.toArray(String[]::new));
    daemons.awaitPort(port);
    try (S3Client s3 = ownersClient(Daemons.http(port))) {
      s3.createBucket(request -> request.bucket(BUCKET));
    }
    return Daemons.http(port);
  }

  private static String identity(Identity who, String action) {
    return """
    {"name": "%1$s", "credentials": [{"accessKey": "%1$s", "secretKey": "%2$s"}], "actions": ["%3$s"]}
    """
        .formatted(who.accessKey(), who.secretKey(), action);
  }
}
