package io.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.cistern.core.Counter;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractContractOpenTest;
import org.apache.hadoop.fs.contract.AbstractContractSeekTest;
import org.apache.hadoop.fs.contract.AbstractContractStreamIOStatisticsTest;
import org.apache.hadoop.fs.contract.AbstractContractUnbufferTest;
import org.apache.hadoop.fs.contract.AbstractContractVectoredReadTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.Failure;

/**
 * Hadoop's own read contracts, cold and then warm. Each test writes its files afresh, but the same
 * bytes get the same ETag, so a second run finds them cached.
 */
class HadoopContractIT extends LakeTest {
  private static FileSystem current;

  @ParameterizedTest
  @CsvSource({"Open, 27", "Seek, 18", "Vectored, 46", "Unbuffer, 6", "Statistics, 5"})
  void passesColdAndWarm(String suite, int tests) throws Exception {
    Class<?> type = Class.forName(HadoopContractIT.class.getName() + "$" + suite);
    S3ASource cache = cistern("fs.cistern.page.size=4k");
    current = cache.fs();

    assertThat(fetchedBy(() -> assertAllRunAndPass(type, tests))).as("cold").isPositive();
    long hits = cache.count(Counter.HIT_BYTES);
    assertThat(fetchedBy(() -> assertAllRunAndPass(type, tests))).as("warm").isZero();
    assertThat(cache.count(Counter.HIT_BYTES)).isGreaterThan(hits);
  }

  private static void assertAllRunAndPass(Class<?> suite, int tests) {
    Result result = JUnitCore.runClasses(suite);
    assertThat(result.getFailures()).extracting(Failure::getTrace).isEmpty();
    assertThat(result.getRunCount()).isEqualTo(tests);
    assertThat(result.getIgnoreCount() + result.getAssumptionFailureCount()).as("skipped").isZero();
  }

  /** What S3A promises of its reads. A test whose option is unset would skip in silence. */
  static final class Contract extends AbstractFSContract {
    Contract(Configuration conf) {
      super(conf);
      for (String option :
          new String[] {
            "supports-seek",
            "supports-positioned-readable",
            "supports-unbuffer",
            "supports-strict-exceptions",
            "vector-io-early-eof-check",
            "is-blobstore"
          }) {
        conf.setBoolean("fs.contract." + option, true);
      }
      conf.setBoolean("fs.contract.supports-seek-on-closed-file", false);
      conf.setBoolean("fs.contract.rejects-seek-past-eof", false);
    }

    @Override
    public FileSystem getTestFileSystem() {
      return current;
    }

    @Override
    public String getScheme() {
      return "s3a";
    }

    @Override
    public Path getTestPath() {
      return new Path("/contract");
    }
  }

  public static class Open extends AbstractContractOpenTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }

    /** As in S3A's own run of this suite: it reports every file as encrypted. */
    @Override
    protected boolean areZeroByteFilesEncrypted() {
      return true;
    }
  }

  public static class Seek extends AbstractContractSeekTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Vectored extends AbstractContractVectoredReadTest {
    public Vectored(String bufferType) {
      super(bufferType);
    }

    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Unbuffer extends AbstractContractUnbufferTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Statistics extends AbstractContractStreamIOStatisticsTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }
}
