package io.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.cistern.core.Counter;
import io.cistern.testbed.Identity;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

/** Ceph's gateway, over one monitor and one storage daemon that keeps objects in memory. */
final class CephIT extends SwiftApiTest {
  private static final String CONFIGURATION =
      """
      [global]
      fsid = %1$s
      mon_host = %2$s
      public_addr = 127.0.0.1
      cluster_addr = 127.0.0.1
      auth_client_required = none
      auth_cluster_required = none
      auth_service_required = none
      ms_mon_client_mode = crc
      run_dir = %3$s
      crash_dir = %3$s
      mon_data = %3$s/mon
      osd_data = %3$s/osd
      rgw_data = %3$s
      admin_socket =
      log_file =
      mon_cluster_log_to_file = false
      mon_data_avail_crit = 1
      # Each new pool waits for a round of the monitor's.
      paxos_propose_interval = 0.05
      osd_objectstore = memstore
      osd_class_load_list = *
      osd_class_default_list = *
      osd_crush_chooseleaf_type = 0
      osd_pool_default_size = 1
      osd_pool_default_min_size = 1
      osd_pool_default_pg_num = 1
      osd_pool_default_pgp_num = 1
      osd_pool_default_pg_autoscale_mode = off
      rgw_thread_pool_size = 32
      rgw_frontends = beast endpoint=127.0.0.1:%4$d
      """;

  @Override
  String swiftUser() {
    return Identity.OWNER.accessKey() + ":swift";
  }

  /** Ceph refuses an If-Match with the ETag that it has itself given such an object. */
  @Override
  String[] largeObjectSettings() {
    return new String[] {"fs.s3a.change.detection.mode=none"};
  }

  /** Ceph gives them all the same ETag. */
  @Test
  void aLargeObjectWhoseManifestListsNoEtagsIsNotCached() throws Exception {
    S3ASource cache = cistern();
    for (int round = 0; round < 2; round++) {
      Content content = putStatic("untagged", "{\"path\": \"%s\"}");
      assertThat(Arrays.mismatch(cache.bytesOf("untagged"), content.bytes())).isEqualTo(-1);
    }
    assertThat(cache.count(Counter.BYPASS_NO_VERSION)).isEqualTo(2);
  }

  @Override
  URI startServer() throws Exception {
    String cluster = UUID.randomUUID().toString();
    String disk = UUID.randomUUID().toString();
    int monitorPort = Daemons.freePort();
    int port = Daemons.freePort();
    String monitor = "[v2:" + Daemons.LOOPBACK + ":" + monitorPort + "]";
    String file =
        daemons.write(
            "ceph.conf", CONFIGURATION.formatted(cluster, monitor, daemons.path(""), port));
    String environment = "CEPH_CONF=" + file;
    List<String> tool = List.of("env", environment, "timeout", "90");
    String gateway = Daemons.installed("/usr/bin/radosgw");
    String map = daemons.path("monmap");
    daemons.makeFolder("osd");

    Machine.run(tool, "monmaptool", "--create", "--fsid", cluster, "--addv", "a", monitor, map);
    Machine.run(tool, "ceph-mon", "--id=a", "--mkfs", "--monmap", map);
    daemons.start("monitor", environment, "ceph-mon", "--id=a", "-f");
    daemons.awaitPort(monitorPort);
    Machine.run(tool, "ceph", "osd", "new", disk);
    Machine.run(tool, "ceph-osd", "--id=0", "--mkfs", "--osd-uuid", disk);
    daemons.start("storage", environment, "ceph-osd", "--id=0", "-f");
    daemons.start("gateway", environment, gateway, "--name=client.rgw", "-f");
    daemons.awaitPort(port);

    List<String> admin = Machine.join(tool, "radosgw-admin");
    for (Identity who : Identity.values()) {
      String name = who.accessKey();
      Machine.run(
          Machine.join(admin, "user", "create", "--uid=" + name, "--display-name=" + name),
          "--access-key=" + name,
          "--secret-key=" + who.secretKey());
    }
    Machine.run(
        Machine.join(admin, "subuser", "create", "--subuser=" + swiftUser(), "--access=full"),
        "--key-type=swift",
        "--secret-key=" + Identity.OWNER.secretKey());
    try (S3Client s3 = ownersClient(Daemons.http(port))) {
      // The right to read a bucket is the right to list it.
      s3.createBucket(
          request -> request.bucket(BUCKET).grantFullControl("id=owner").grantRead("id=guest"));
    }
    return Daemons.http(port);
  }
}
