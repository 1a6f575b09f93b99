package dev.shardplan.optimizer.kept;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.Planned;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The kept plans of queries that read only some shards or partitions, or must read all. */
class PruningPlansTest {
  private static final Path FILE = KeptPlans.FOLDER.resolve("pruning.txt");
  private static final Cluster CLUSTER = Cluster.load(KeptPlans.FOLDER.resolve("pruning.json"));

  @Test
  void eachReadsWhatItDidBefore() throws IOException {
    KeptPlans.expect(
        FILE,
        mapAll(KeptPlans.read(FILE), kept -> kept.with(Planned.of(CLUSTER, kept.query()).plan())));
  }

  @Test
  void eachCostsTheSameWhenItIsPricedAgain() throws IOException {
    for (KeptPlans.Case kept : KeptPlans.read(FILE)) {
      Plan plan = Planned.of(CLUSTER, kept.query()).plan();
      assertThat(
              PlanText.of(
                  Optimizer.forCluster(CLUSTER)
                      .price(PlanJson.read(PlanJson.write(plan), CLUSTER))))
          .as(kept.title())
          .isEqualTo(PlanText.of(plan));
    }
  }

  @Test
  void anEngineThatSkipsNothingIsNotPricedAsIfItDid() {
    ObjectNode state = CLUSTER.toJson();
    state.putObject("engine").putArray("extras");
    String query = "SELECT sum(amount) FROM daily JOIN calendar USING (day) WHERE holiday = 6";
    assertThat(Planned.of(CLUSTER.withState(state), query).plan().estimate().seconds())
        .isGreaterThan(4 * Planned.of(CLUSTER, query).plan().estimate().seconds());
  }
}
