package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadsTest {
  @ParameterizedTest
  @CsvSource({"job, 113", "tpch, 22"})
  void everyQueryGetsAnExactPlanThatSurvivesJson(String name, int count) throws IOException {
    Cluster cluster = Cluster.load(Planned.workload(name).resolve("cluster.json"));
    assertThat(Planned.files(Planned.workload(name).resolve("queries"), ".sql"))
        .hasSize(count)
        .allSatisfy(
            file -> {
              Plan plan = Planned.of(cluster, Files.readString(file)).plan();
              assertThat(plan.planning().exact()).isTrue();
              String json = Json.print(PlanJson.write(plan));
              assertThat(Json.print(PlanJson.write(PlanJson.read(json, cluster)))).isEqualTo(json);
              LogicalPlan viaJson =
                  AlgebraJson.read(
                      Json.print(AlgebraJson.write(Sql.parse(Files.readString(file), cluster))),
                      cluster);
              assertThat(Optimizer.forCluster(cluster).optimize(viaJson).estimate().seconds())
                  .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-7));
            });
  }

  @Test
  void tpchQueryFiveGetsThePlanOfItsAlgebra() throws IOException {
    Cluster cluster = Cluster.load(Planned.workload("tpch").resolve("cluster.json"));
    String algebra =
        Files.readString(
            Path.of(
                System.getProperty("shardplan.root"),
                "optimizer/src/test/resources/dev/shardplan/optimizer/local-supplier-volume.json"));
    JsonNode fromSql =
        PlanJson.write(
                Planned.of(
                        cluster,
                        Files.readString(Planned.workload("tpch").resolve("queries/q05.sql")))
                    .plan())
            .without("planning");
    JsonNode fromAlgebra =
        PlanJson.write(Optimizer.forCluster(cluster).optimize(AlgebraJson.read(algebra, cluster)))
            .without("planning");
    assertThat(fromAlgebra).isEqualTo(fromSql);
  }
}
