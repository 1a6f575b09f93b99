package dev.shardplan.benchmarks.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What fuzzing has found, and a little more of it on each run. */
class FindingsTest {
  /** Each line has a target, a text, and the refusal that it must give if it is no plan. */
  @TestFactory
  Stream<DynamicTest> aFindingGivesAPlanOrItsRefusal() throws IOException {
    return Resources.readLines(
            Resources.getResource(FindingsTest.class, "findings.jsonl"), StandardCharsets.UTF_8)
        .stream()
        .map(
            line -> {
              JsonInput finding =
                  JsonInput.of(
                      Json.parse(line, InvalidInputException::new), InvalidInputException::new);
              Target target = finding.get("target").choice("target", Target.class);
              String text = finding.get("text").text();
              return DynamicTest.dynamicTest(
                  text,
                  () -> {
                    if (finding.has("refusal")) {
                      assertThatThrownBy(() -> target.read(text))
                          .isInstanceOf(InvalidInputException.class)
                          .hasMessageContaining(finding.get("refusal").text());
                    } else {
                      target.read(text);
                    }
                  });
            });
  }

  @ParameterizedTest
  @EnumSource
  void editedSeedsGiveAPlanOrATypedError(Target target) {
    Splicer splicer = target.splicer();
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      byte[] edits = new byte[8 + random.nextInt(8)];
      random.nextBytes(edits);
      edits[0] = Splicer.EDITS;
      String text = splicer.text(edits);
      assertThatCode(() -> target.check(text)).as(text).doesNotThrowAnyException();
    }
  }

  @Test
  void everyFunctionPlansOnExtremeConstants() {
    List<String> constants =
        List.of(
            "0",
            "-1",
            "2147483647",
            "-9223372036854775808",
            "0.5",
            "1e300",
            "-1e-150",
            "'NaN'::double",
            "'-Infinity'::double",
            "''",
            "'\\'",
            "'year'",
            "NULL",
            "DATE '999999-12-31'",
            "TIMESTAMP '0001-01-01 00:00:00'",
            "INTERVAL '2000000000 months'",
            "a",
            "s",
            "d",
            "m",
            "f");
    Random random = new Random(1);
    for (String function : Seeds.CLUSTER.functions().names()) {
      for (int i = 0; i < Integer.getInteger("shardplan.constants", 40); i++) {
        List<String> arguments =
            random
                .ints(1 + random.nextInt(3), 0, constants.size())
                .mapToObj(constants::get)
                .toList();
        String call =
            Character.isLetter(function.charAt(0))
                ? function + "(" + String.join(", ", arguments) + ")"
                : String.join(" " + function + " ", arguments);
        String sql = "SELECT DISTINCT " + call + " FROM t, w";
        assertThatCode(() -> Target.SQL.check(sql)).as(sql).doesNotThrowAnyException();
      }
    }
  }
}
