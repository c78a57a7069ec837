package io.cistern.doctor.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;

/** What a run of the doctor printed. */
record Outcome(int exitCode, String out, String err) {
  Outcome exitedWith(int expected) {
    assertThat(exitCode).as(out + err).isEqualTo(expected);
    return this;
  }

  JsonNode json() {
    try {
      return new ObjectMapper().readTree(out);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + out + err, e);
    }
  }

  /** Each finding of one level, as "check: summary | cause | fix". */
  List<String> lines(String level) {
    return json()
        .get("findings")
        .valueStream()
        .filter(each -> each.get("level").asText().equals(level))
        .map(
            each ->
                "%s: %s | %s | %s"
                    .formatted(
                        each.get("check").asText(),
                        each.get("summary").asText(),
                        each.get("cause").asText(""),
                        each.get("fix").asText("")))
        .toList();
  }

  /** Asserts that exactly one finding of this level holds all the parts. */
  Outcome has(String level, String... parts) {
    assertThat(lines(level))
        .as(out)
        .filteredOn(line -> List.of(parts).stream().allMatch(line::contains))
        .hasSize(1);
    return this;
  }

  Outcome hasProblems(int count) {
    assertThat(lines("problem")).as(out).hasSize(count);
    return exitedWith(count == 0 ? 0 : 1);
  }

  long counter(String check, String key) {
    return json()
        .get("findings")
        .valueStream()
        .filter(each -> each.get("check").asText().equals(check))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + check + " in " + out))
        .get("counters")
        .get(key)
        .asLong();
  }
}
