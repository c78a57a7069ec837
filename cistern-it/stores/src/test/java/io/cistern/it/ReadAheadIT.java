package io.cistern.it;

import static io.cistern.it.Content.KIB;
import static io.cistern.it.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.junit.jupiter.api.Test;

/** Which requests a first read sends. */
class ReadAheadIT extends LakeTest {
  @Test
  void aScanFetchesOneCopyInParallelWithEveryRequestPinned() throws Exception {
    S3ASource cache = cistern();
    Content content = stored(32 * MIB);
    link.setDelay(Duration.ofMillis(200));

    assertThat(fetchedBy(() -> cache.readWhole(content))).isEqualTo(content.length());

    assertThat(link.traffic().peakConcurrentGets()).isGreaterThanOrEqualTo(4);
    assertThat(link.traffic().objectGets()).isLessThanOrEqualTo(32);
    assertThat(link.log())
        .filteredOn(each -> each.request().isObjectGet())
        .allMatch(each -> each.request().ifMatch() != null);
  }

  @Test
  void readAheadLeavesRoomInTheOriginsPool() throws Exception {
    S3ASource cache = cistern("fs.s3a.connection.maximum=4");
    Content content = stored(16 * MIB);
    link.setDelay(Duration.ofMillis(50));

    cache.readWhole(content);

    // Half of the pool, and the one that the reader waits for.
    assertThat(link.traffic().peakConcurrentGets()).isBetween(2, 3);
  }

  @Test
  void readAheadStopsNearTheEndOfASplit() throws Exception {
    Content content = stored(32 * MIB);
    var split = cistern().fs().openFile(S3ASource.path(content));
    split.opt("fs.option.openfile.split.start", "" + 4 * MIB);
    split.opt("fs.option.openfile.split.end", "" + 12 * MIB);

    try (FSDataInputStream in = split.build().get()) {
      in.seek(4 * MIB);
      for (int at = 4 * MIB; at <= 12 * MIB; at += 64 * KIB) {
        content.check(at, ByteBuffer.wrap(in.readNBytes(64 * KIB)));
      }
    }
    assertThat(link.traffic().objectBytes()).isLessThanOrEqualTo(8 * MIB + 128 * KIB);
  }

  @Test
  void aFooterCostsOneRequestAndColumnsLittleMoreThanTheirBytes() throws Exception {
    Content content = stored(32 * MIB + 10);
    link.setDelay(Duration.ofMillis(200));
    List<FileRange> columns =
        IntStream.range(0, 16)
            .mapToObj(i -> FileRange.createFileRange(i / 2 * 3L * MIB + i % 2 * 200_001L, 200_000))
            .toList();

    try (FSDataInputStream in = cistern().stream(content)) {
      in.readFully(content.length() - 8, new byte[8]);
      in.readFully(content.length() - 30_000, new byte[29_992]);
      assertThat(link.reset().objectGets()).isOne();

      in.readVectored(columns, ByteBuffer::allocate);
      for (FileRange column : columns) {
        content.check(column.getOffset(), column.getData().get());
      }
    }
    assertThat(link.traffic().objectGets()).as("neighbours are merged").isEqualTo(8);
    assertThat(link.traffic().peakConcurrentGets()).isGreaterThan(4);
    assertThat(link.traffic().objectBytes()).isLessThan(16 * 210_000);
  }

  @Test
  void skipFetchesNothing() throws Exception {
    Content content = stored(MIB);
    try (FSDataInputStream in = cistern().stream(content)) {
      assertThat(in.skip(1000)).isEqualTo(1000);
      assertThat(in.skip(2 * MIB)).isEqualTo(MIB - 1000);
      assertThat(in.read()).isEqualTo(-1);
    }
    assertThat(link.traffic().objectGets()).isZero();
  }
}
