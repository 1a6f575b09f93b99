package dev.shardplan.optimizer.kept;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.optimizer.normalize.Normalizer;
import dev.shardplan.optimizer.priced.PricedRules;
import dev.shardplan.optimizer.rule.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The manual and the kept plans have the rules that the code has. */
class RuleListTest {
  private static final List<String> RULES =
      mapAll(concat(Normalizer.rules(), PricedRules.with(List.of())), Rule::name);

  @Test
  void theManualListsThemInTheirOrder() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("shardplan.root"), "docs/architecture.md"));
    assertThat(
            Pattern.compile("(?m)^\\| \\*([a-z ]+)\\* \\|")
                .matcher(manual)
                .results()
                .map(row -> row.group(1)))
        .containsExactlyElementsOf(RULES);
  }

  @Test
  void eachHasItsKeptPlans() throws IOException {
    assertThat(RulePlansTest.rules()).containsExactlyInAnyOrderElementsOf(RULES);
  }
}
