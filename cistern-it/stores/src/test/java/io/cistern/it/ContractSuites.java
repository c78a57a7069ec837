package io.cistern.it;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractContractAppendTest;
import org.apache.hadoop.fs.contract.AbstractContractBulkDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractConcatTest;
import org.apache.hadoop.fs.contract.AbstractContractContentSummaryTest;
import org.apache.hadoop.fs.contract.AbstractContractCopyFromLocalTest;
import org.apache.hadoop.fs.contract.AbstractContractCreateTest;
import org.apache.hadoop.fs.contract.AbstractContractDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractEtagTest;
import org.apache.hadoop.fs.contract.AbstractContractGetEnclosingRoot;
import org.apache.hadoop.fs.contract.AbstractContractGetFileStatusTest;
import org.apache.hadoop.fs.contract.AbstractContractLeaseRecoveryTest;
import org.apache.hadoop.fs.contract.AbstractContractMkdirTest;
import org.apache.hadoop.fs.contract.AbstractContractMultipartUploaderTest;
import org.apache.hadoop.fs.contract.AbstractContractOpenTest;
import org.apache.hadoop.fs.contract.AbstractContractPathHandleTest;
import org.apache.hadoop.fs.contract.AbstractContractRenameTest;
import org.apache.hadoop.fs.contract.AbstractContractRootDirectoryTest;
import org.apache.hadoop.fs.contract.AbstractContractSafeModeTest;
import org.apache.hadoop.fs.contract.AbstractContractSeekTest;
import org.apache.hadoop.fs.contract.AbstractContractSetTimesTest;
import org.apache.hadoop.fs.contract.AbstractContractStreamIOStatisticsTest;
import org.apache.hadoop.fs.contract.AbstractContractUnbufferTest;
import org.apache.hadoop.fs.contract.AbstractContractVectoredReadTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.apache.hadoop.fs.contract.AbstractFSContractTestBase;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Hadoop's own contract tests, on one file system at a time. */
final class ContractSuites {
  /** A test whose option is unset skips in silence, so each store names all that it promises. */
  static final String OF_ALL =
      "is-case-sensitive supports-seek supports-positioned-readable supports-getfilestatus supports-strict-exceptions ";

  static final String OF_S3A =
      OF_ALL
          + "test.root-tests-enabled is-blobstore create-visibility-delayed create-file-under-file-allowed rename-creates-dest-dirs rename-remove-dest-if-empty-dir supports-unbuffer vector-io-early-eof-check";

  static final String OF_HDFS =
      OF_ALL
          + "test.root-tests-enabled supports-append supports-concat supports-settimes supports-atomic-rename supports-atomic-directory-delete supports-block-locality supports-unix-permissions supports-file-reference supports-content-check supports-unbuffer supports-hflush supports-hsync rejects-seek-past-eof rename-returns-false-if-dest-exists rename-returns-false-if-source-missing";

  /** Never the root's tests, which empty it. */
  static final String OF_LOCAL =
      OF_ALL
          + "supports-settimes supports-atomic-rename supports-unix-permissions rename-creates-dest-dirs rename-overwrites-dest rejects-seek-past-eof vector-io-early-eof-check";

  static final List<Class<?>> READS =
      List.of(Open.class, Seek.class, Vectored.class, Unbuffer.class, Statistics.class);

  static final List<Class<?>> ALL =
      Stream.of(ContractSuites.class.getDeclaredClasses())
          .filter(AbstractFSContractTestBase.class::isAssignableFrom)
          .sorted(Comparator.comparing(Class::getName))
          .toList();

  record Subject(FileSystem fs, Path folder, String promises) {}

  /** The tests that passed, and for each that failed or skipped, why. */
  record Outcome(Set<String> passed, Map<String, String> notPassed) {}

  /** JUnit 4 makes the suites, so this is the only way to reach them. */
  private static Subject current;

  private ContractSuites() {}

  static Outcome run(Subject subject, Class<?> suite) {
    current = subject;
    Outcome outcome = new Outcome(new TreeSet<>(), new TreeMap<>());
    JUnitCore junit = new JUnitCore();
    junit.addListener(
        new RunListener() {
          @Override
          public void testFailure(Failure failure) {
            outcome.notPassed().put(failure.getTestHeader(), failure.getTrace());
          }

          @Override
          public void testAssumptionFailure(Failure failure) {
            outcome.notPassed().put(failure.getTestHeader(), "skipped: " + failure.getMessage());
          }

          @Override
          public void testFinished(Description test) {
            if (!outcome.notPassed().containsKey(test.getDisplayName())) {
              outcome.passed().add(test.getDisplayName());
            }
          }
        });
    junit.run(suite);
    return outcome;
  }

  private static boolean isS3() {
    return current.fs().getScheme().equals("s3a");
  }

  private static final class Contract extends AbstractFSContract {
    Contract(Configuration conf) {
      super(conf);
      for (String option : current.promises().split(" ", -1)) {
        conf.setBoolean("fs.contract." + option, true);
      }
      conf.setBooleanIfUnset("fs.contract.supports-seek-on-closed-file", false);
      conf.setBooleanIfUnset("fs.contract.rejects-seek-past-eof", false);
    }

    @Override
    public FileSystem getTestFileSystem() {
      return current.fs();
    }

    @Override
    public String getScheme() {
      return current.fs().getScheme();
    }

    @Override
    public Path getTestPath() {
      return current.folder();
    }
  }

  public static class Append extends AbstractContractAppendTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class BulkDeletes extends AbstractContractBulkDeleteTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Concat extends AbstractContractConcatTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class ContentSummary extends AbstractContractContentSummaryTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class CopyFromLocal extends AbstractContractCopyFromLocalTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Create extends AbstractContractCreateTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Delete extends AbstractContractDeleteTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Etag extends AbstractContractEtagTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class GetEnclosingRoot extends AbstractContractGetEnclosingRoot {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class GetFileStatus extends AbstractContractGetFileStatusTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class LeaseRecovery extends AbstractContractLeaseRecoveryTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Mkdir extends AbstractContractMkdirTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class MultipartUploader extends AbstractContractMultipartUploaderTest {
    @Override
    protected int partSizeInBytes() {
      return isS3() ? 5 << 20 : 1024;
    }

    @Override
    protected int getTestPayloadCount() {
      return 3;
    }

    @Override
    protected boolean finalizeConsumesUploadIdImmediately() {
      return !isS3();
    }

    @Override
    protected boolean supportsConcurrentUploadsToSamePath() {
      return true;
    }

    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Open extends AbstractContractOpenTest {
    /** S3A reports every file as encrypted. */
    @Override
    protected boolean areZeroByteFilesEncrypted() {
      return isS3();
    }

    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Handles extends AbstractContractPathHandleTest {
    public Handles(String name, Options.HandleOpt[] options, boolean serialized) {
      super(name, options, serialized);
    }

    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Rename extends AbstractContractRenameTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class RootDirectory extends AbstractContractRootDirectoryTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class SafeModes extends AbstractContractSafeModeTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class Seek extends AbstractContractSeekTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return new Contract(conf);
    }
  }

  public static class SetTimes extends AbstractContractSetTimesTest {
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

  public static class Unbuffer extends AbstractContractUnbufferTest {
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
}
