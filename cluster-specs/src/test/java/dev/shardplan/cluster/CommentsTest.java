package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saving a state keeps what the user wrote. */
class CommentsTest {
  private static final String STATE =
      """
      // Production.
      {
        "machines": [ {"name":"m", "ram": 1.6e10} ],   // "leased"
        "tables": [
          {
            "name": "t",
            "rows": /* in May */ 10, // too few
            "columns": [
              // The key.
              {"name": "a", "type": "INT8", "min": 1 /* from one */, "max": 5},
              {"name": "b", "type": "text"} // http://wiki/b
            ],
            /* Drawn by
               hand. */
            "sample": {"columns": ["a"], "rows": [[10, 1] /* the first */]}
          },
        ],
      }
      /* End. */
      """;

  @TempDir Path folder;

  private Path file() {
    return folder.resolve("cluster.json");
  }

  private String saved(String text, Consumer<ObjectNode> change) throws IOException {
    Cluster cluster = Cluster.load(Files.writeString(file(), text));
    ObjectNode state = cluster.toJson();
    change.accept(state);
    cluster.withState(state).save(file());
    return Files.readString(file());
  }

  private static void refresh(ObjectNode state) {
    state.withObject("/tables/0").put("rows", 12L).remove("sample");
    state.withObject("/tables/0/columns/0").put("max", 7).put("distinct", 6).remove("min");
    state.withArray("/tables/0/columns").addObject().put("name", "c").put("type", "date");
    state.putArray("views").addObject().put("name", "v").put("sql", "SELECT 1");
  }

  @Test
  void onlyWhatChangedIsWrittenAnew() throws IOException {
    assertThat(saved(STATE, CommentsTest::refresh))
        .isEqualTo(
            """
            // Production.
            {
              "machines": [ {"name":"m", "ram": 1.6e10} ],   // "leased"
              "tables": [
                {
                  "name": "t",
                  "rows": /* in May */ 12, // too few
                  "columns": [
                    // The key.
                    {"name": "a", "type": "INT8", /* from one */ "max": 7, "distinct": 6},
                    {"name": "b", "type": "text"}, // http://wiki/b
                    {"name": "c", "type": "date"}
                  ]
                  /* Drawn by
                     hand. */
                  /* the first */
                },
              ],
              "views": [
                {"name": "v", "sql": "SELECT 1"}
              ],
            }
            /* End. */
            """);
  }

  @Test
  void aFileFromWindowsKeepsItsLineEndsAndByteOrderMark() throws IOException {
    assertThat(saved("\uFEFF" + STATE.replace("\n", "\r\n"), CommentsTest::refresh))
        .isEqualTo("\uFEFF" + saved(STATE, CommentsTest::refresh).replace("\n", "\r\n"));
  }

  @Test
  void aCommentMovesWithItsColumn() throws IOException {
    assertThat(
            saved(
                STATE,
                state -> {
                  ArrayNode columns = state.withArray("/tables/0/columns");
                  columns.add(columns.remove(0));
                }))
        .containsIgnoringWhitespaces(
            "[{\"name\": \"b\", \"type\": \"text\"}, // http://wiki/b // The key. {\"name\": \"a\"");
  }

  @Test
  void aCopyHasTheComments() throws IOException {
    Path copy = Files.writeString(folder.resolve("copy.json"), "{}");
    Cluster.load(Files.writeString(file(), STATE)).save(copy);
    assertThat(Files.readString(copy)).isEqualTo(STATE);
  }

  @Test
  void commentsThatTheClusterNeverSawAreKeptToo() throws IOException {
    Cluster cluster = Cluster.load(Files.writeString(file(), STATE));
    Files.writeString(file(), STATE + "// Later.");
    cluster.save(file());
    Cluster.of(cluster.toJson(), folder).save(file());
    assertThat(Files.readString(file())).isEqualTo(STATE + "// Later.");
  }

  @Test
  void aFileThatHoldsNoStateIsReplaced() throws IOException {
    for (String text : List.of("", "{", "[1]")) {
      Cluster.spec("tpch-8").save(Files.writeString(file(), text));
      assertThat(Cluster.load(file()).tables()).hasSize(8);
    }
  }

  @Property(tries = 2000, seed = "13")
  void anyChangeKeepsEveryCommentAndGivesTheWantedTree(@ForAll long seed) {
    Texts texts = new Texts(seed);
    String text = texts.spacing() + texts.container(3) + texts.spacing();
    List<String> comments = List.copyOf(texts.comments);
    JsonNode written = parse(text);
    JsonNode wanted = texts.withChangedMembers(written);

    String edited = ClusterEditor.edit(text, written, wanted);

    assertThat(parse(edited)).hasToString(wanted.toString());
    comments.forEach(comment -> assertThat(edited).containsOnlyOnce(comment));
    assertThat(ClusterEditor.edit(text, written, written.deepCopy())).isEqualTo(text);
  }

  private static JsonNode parse(String text) {
    return Json.parse(text, InvalidClusterException::new);
  }

  /** Random JSON with comments between any two tokens, and random changes to it. */
  private static final class Texts {
    private static final List<String> FIELDS = List.of("name", "tables", "sample", "rows", "a\\\"");
    private static final List<String> SCALARS =
        List.of("1", "-2.50", "null", "true", "\"\"", "\"// /* \\\" ,]\\\\\"");

    final List<String> comments = new ArrayList<>();
    private final Random random;

    Texts(long seed) {
      random = new Random(seed);
    }

    String spacing() {
      String note = "#" + comments.size() + " \"}, // /* .";
      return switch (random.nextInt(12)) {
        case 0 -> noted("//" + note) + (random.nextBoolean() ? "\n" : "\r\n") + spacing();
        case 1 -> noted("/*" + note + (random.nextBoolean() ? "\n" : "") + "*/") + spacing();
        case 2, 3 -> "\n  " + spacing();
        case 4, 5 -> " " + spacing();
        default -> "";
      };
    }

    private String noted(String comment) {
      comments.add(comment);
      return comment;
    }

    private String value(int depth) {
      return depth > 0 && random.nextBoolean()
          ? container(depth - 1)
          : SCALARS.get(random.nextInt(SCALARS.size()));
    }

    String container(int depth) {
      boolean isObject = random.nextBoolean();
      StringBuilder text = new StringBuilder(isObject ? "{" : "[");
      for (int left = random.nextInt(FIELDS.size() + 1); left > 0; left--) {
        text.append(isObject ? spacing() + '"' + FIELDS.get(left - 1) + '"' + spacing() + ":" : "")
            .append(spacing() + value(depth) + spacing())
            .append(left > 1 || random.nextInt(4) == 0 ? "," : "");
      }
      return text + spacing() + (isObject ? "}" : "]");
    }

    JsonNode changed(JsonNode json) {
      if (random.nextInt(8) == 0) {
        return parse(value(2));
      }
      return json.isContainerNode() ? withChangedMembers(json) : json;
    }

    JsonNode withChangedMembers(JsonNode json) {
      List<Object> steps = new ArrayList<>();
      json.fieldNames().forEachRemaining(steps::add);
      while (steps.size() < json.size()) {
        steps.add(steps.size());
      }
      steps.removeIf(step -> random.nextInt(5) == 0);
      if (random.nextInt(5) == 0) {
        Collections.shuffle(steps, random);
      }
      if (random.nextInt(3) == 0) {
        steps.add(random.nextInt(steps.size() + 1), "columns");
      }
      ObjectNode parts = Json.object();
      for (Object step : steps) {
        JsonNode part = step instanceof Integer index ? json.get(index) : json.get((String) step);
        parts.set(step.toString(), part == null ? parse(value(2)) : changed(part));
      }
      return json.isObject() ? parts : Json.array(parts.valueStream().toList(), part -> part);
    }
  }
}
