package io.cistern.demo;

import io.cistern.testbed.Traffic;
import java.util.List;

/** What one Spark application answered, and what crossed the modelled link while it ran. */
record Pass(String name, List<Answer> answers, Traffic traffic) {
  double seconds() {
    return answers.stream().mapToDouble(Answer::seconds).sum();
  }
}
