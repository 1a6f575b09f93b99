package dev.shardplan.optimizer.kept;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Planned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The plans of the public workloads, whose queries are not ours to ship. */
class WorkloadPlansTest {
  @ParameterizedTest
  @ValueSource(strings = {"job", "tpch", "tpcds"})
  void eachQueryGetsItsKeptPlan(String workload) throws IOException {
    Path folder = Planned.workload(workload);
    Cluster cluster = Cluster.load(folder.resolve("cluster.json"));
    List<KeptPlans.Case> today = new ArrayList<>();
    for (Path file : Planned.files(folder.resolve("queries"), ".sql")) {
      Plan plan = Planned.of(cluster, Files.readString(file)).plan();
      today.add(
          new KeptPlans.Case(
              file.getFileName().toString().replace(".sql", ""), "", PlanText.of(plan)));
    }
    KeptPlans.expect(KeptPlans.FOLDER.resolve(workload + ".txt"), today);
  }
}
