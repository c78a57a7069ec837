package io.cistern.doctor;

import io.cistern.doctor.probe.BadInput;
import io.cistern.doctor.probe.Message.Setting;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;

/** Reads Flink's configuration, whose keys may be dotted, nested, or both. */
final class FlinkYaml {
  private static final String ADVICE =
      "expected \"key: value\", indented with spaces, and quotes around a value with : or #";

  /** An alias can make a mapping hold itself. */
  private static final int LONGEST_KEY = 500;

  private FlinkYaml() {}

  /** The parser's own words are left out: they quote the file, and so perhaps a password. */
  static List<Setting> parse(Path file, String text) throws BadInput {
    Node root;
    try {
      root = new Yaml().compose(new StringReader(text));
    } catch (MarkedYAMLException e) {
      boolean began = e.getContextMark() != null && e.getContext().contains("scanning");
      int line = (began ? e.getContextMark() : e.getProblemMark()).getLine() + 1;
      throw new BadInput(file + ", line " + line + ": " + ADVICE, e);
    } catch (YAMLException e) {
      throw new BadInput(file + " is not YAML: " + ADVICE, e);
    }
    List<Setting> settings = new ArrayList<>();
    if (root instanceof MappingNode mapping) {
      flatten(file, "", mapping, settings);
    } else if (root != null) {
      throw new BadInput(place(file, root) + ": " + ADVICE);
    }
    return settings;
  }

  private static void flatten(Path file, String prefix, MappingNode mapping, List<Setting> into)
      throws BadInput {
    for (NodeTuple entry : mapping.getValue()) {
      if (entry.getKeyNode() instanceof ScalarNode name && prefix.length() < LONGEST_KEY) {
        String key = prefix + name.getValue();
        if (entry.getValueNode() instanceof MappingNode nested) {
          flatten(file, key + ".", nested, into);
        } else if (entry.getValueNode() instanceof ScalarNode value) {
          into.add(new Setting(key, value.getValue(), place(file, name)));
        } else if (key.startsWith(Syntax.FLINK.prefix())) {
          throw new BadInput(
              place(file, name) + ": Hadoop takes no YAML list: separate the items with commas");
        }
      }
    }
  }

  private static String place(Path file, Node node) {
    return file + ", line " + (node.getStartMark().getLine() + 1);
  }
}
