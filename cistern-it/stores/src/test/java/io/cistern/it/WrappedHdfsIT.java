package io.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.Test;

/** The wrapper knows HDFS's streams, which it also meets under a mount table. */
class WrappedHdfsIT extends HdfsTest {
  @Override
  Map<String, String> dropInSettings() {
    return Wrapper.over("hdfs", DistributedFileSystem.class);
  }

  @Test
  void itClaimsNoInterfaceThatItLacks() throws Exception {
    assertThat(plain().hasPathCapability(folder(), CommonPathCapabilities.LEASE_RECOVERABLE))
        .isTrue();
    assertThat(cistern().hasPathCapability(folder(), CommonPathCapabilities.LEASE_RECOVERABLE))
        .isFalse();
    assertThat(cistern().hasPathCapability(folder(), CommonPathCapabilities.FS_MULTIPART_UPLOADER))
        .isTrue();
  }
}
