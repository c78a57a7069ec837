package io.cistern.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class BlobTest {
  @Test
  void findsOneWrongBit(@TempDir Path folder) throws IOException {
    Blob blob = Blob.generate("key", 1000, folder);
    byte[] bytes = Files.readAllBytes(blob.file());
    bytes[700] ^= 1;

    blob.verify(Subject.CISTERN, 100, ByteBuffer.wrap(bytes, 100, 600));
    assertThatThrownBy(() -> blob.verify(Subject.CISTERN, 100, ByteBuffer.wrap(bytes, 100, 601)))
        .hasMessage("cistern returned wrong bytes of key at 700");
  }
}
