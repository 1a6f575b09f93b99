package dev.shardplan.optimizer.kept;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.optimizer.Planned;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule has a file of kept plans. A case's title starts with what the rule must do in it. */
class RulePlansTest {
  private static final Path FOLDER = KeptPlans.FOLDER.resolve("rules");
  private static final Cluster CLUSTER = Cluster.load(KeptPlans.FOLDER.resolve("cluster.json"));

  static List<String> rules() throws IOException {
    return mapAll(
        Planned.files(FOLDER, ".txt"),
        file -> file.getFileName().toString().replace(".txt", "").replace('-', ' '));
  }

  @ParameterizedTest
  @MethodSource("rules")
  void aRuleFiresWhereItMustAndNowhereElse(String rule) throws IOException {
    Path file = FOLDER.resolve(rule.replace(' ', '-') + ".txt");
    List<KeptPlans.Case> cases = KeptPlans.read(file);
    List<KeptPlans.Case> today = new ArrayList<>();
    for (KeptPlans.Case kept : cases) {
      Trace trace = Optimizer.forCluster(CLUSTER).trace(Sql.parse(kept.query(), CLUSTER));
      PlanChecker.check(trace.plan(), CLUSTER);
      assertThat(kept.title())
          .as("in %s", file.getFileName())
          .startsWith(outcome(rule, trace) + ": ");
      today.add(kept.with(trace.plan()));
    }
    assertThat(mapAll(cases, KeptPlans.Case::title))
        .anyMatch(title -> title.startsWith("fires: "))
        .anyMatch(title -> title.startsWith("must not fire: "));
    KeptPlans.expect(file, today);
  }

  private static String outcome(String rule, Trace trace) {
    List<Trace.Variant> tried = keepIf(trace.variants(), variant -> variant.name().contains(rule));
    if (trace.rewrites().contains(rule) || Iterables.any(tried, Trace.Variant::isKept)) {
      return "fires";
    }
    return tried.isEmpty() ? "must not fire" : "does not pay";
  }

  /** Those of the search's own choices, which are no rules. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "generic-plans",
        "orders",
        "recursion",
        "join-distributions",
        "runtime-filters",
        "shared-subplans"
      })
  void aChoiceIsMadeAsBefore(String choice) throws IOException {
    Path file = KeptPlans.FOLDER.resolve(choice + ".txt");
    KeptPlans.expect(
        file,
        mapAll(KeptPlans.read(file), kept -> kept.with(Planned.of(CLUSTER, kept.query()).plan())));
  }
}
