package io.cistern.it.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The job's input: a text file of several splits, and a gzip file, which cannot be split. */
final class Words {
  static final int SPLITS = 4;

  private static final int LINES_IN_A_SPLIT = 5_000;
  private static final int WORDS_IN_A_LINE = 10;
  private static final int VOCABULARY = 5_000;

  private final Random random = new Random(1);
  private final Map<String, Integer> counts = new TreeMap<>();
  private final byte[] text = lines((SPLITS - 1) * LINES_IN_A_SPLIT);
  private final byte[] gzip;

  Words() throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(compressed)) {
      out.write(lines(LINES_IN_A_SPLIT));
    }
    gzip = compressed.toByteArray();
  }

  void writeTo(FileSystem store, String folder) throws IOException {
    try (OutputStream plain = store.create(new Path(folder, "words.txt"));
        OutputStream compressed = store.create(new Path(folder, "words.txt.gz"))) {
      plain.write(text);
      compressed.write(gzip);
    }
  }

  long storedBytes() {
    return (long) text.length + gzip.length;
  }

  long splitBytes() {
    return text.length / (SPLITS - 1);
  }

  /** What a right job writes, having read so many copies. */
  String counts(int copies) {
    return counts.entrySet().stream()
        .map(count -> count.getKey() + "\t" + copies * count.getValue() + "\n")
        .collect(joining());
  }

  private byte[] lines(int count) {
    var lines = new StringBuilder();
    for (int i = 1; i <= count * WORDS_IN_A_LINE; i++) {
      String word = "word" + random.nextInt(VOCABULARY);
      counts.merge(word, 1, Integer::sum);
      lines.append(word).append(i % WORDS_IN_A_LINE == 0 ? '\n' : ' ');
    }
    return lines.toString().getBytes(UTF_8);
  }
}
