package io.cistern.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ClassPathEntriesTest {
  @Test
  void splitsJavasListsAndSparks() {
    assertThat(ClassPathEntries.split("/a/*:/b.jar::, file:///c.jar,local:/d.jar,hdfs://n:1/e\n"))
        .containsExactly("/a/*", "/b.jar", "/c.jar", "/d.jar", "hdfs://n:1/e");
  }

  @Test
  void expandsFoldersAndWildcards(@TempDir Path root) throws IOException {
    Path lib = Files.createDirectory(root.resolve("lib [1]"));
    Path b = Files.createFile(lib.resolve("b-1.jar"));
    Path a = Files.createFile(lib.resolve("a-1.jar"));
    Files.createFile(lib.resolve("notes.txt"));

    assertThat(ClassPathEntries.expand(lib + "/*")).containsExactly(a, b);
    assertThat(ClassPathEntries.expand(root + "/li*/b-*.jar")).containsExactly(b);
    assertThat(ClassPathEntries.expand(lib.toString())).containsExactly(lib);
    assertThat(ClassPathEntries.expandGenerously(lib.toString())).containsExactly(lib, a, b);
    assertThat(ClassPathEntries.expand(root + "/none/*")).isEmpty();
  }
}
