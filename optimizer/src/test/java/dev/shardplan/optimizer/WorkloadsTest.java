package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  /** Names that sort the other way round, as the letters are mirrored. */
  @ParameterizedTest
  @ValueSource(strings = {"tpch", "tpcds"})
  void theNamesOfTablesDoNotChangeAPrice(String workload) throws IOException {
    Path folder = Planned.workload(workload);
    String state = Files.readString(folder.resolve("cluster.json"));
    Cluster cluster = Cluster.parse(state);
    Pattern names =
        Pattern.compile(
            cluster.tables().stream()
                .map(ClusterTable::name)
                .collect(joining("|", "(?i)\\b(", ")\\b")));
    UnaryOperator<String> renamed =
        text -> names.matcher(text).replaceAll(name -> mirrored(name.group()));
    Cluster other = Cluster.parse(renamed.apply(state));
    for (Path file : Planned.files(folder.resolve("queries"), ".sql")) {
      String script = Files.readString(file);
      assertThat(seconds(renamed.apply(script), other))
          .as("%s", file.getFileName())
          .isEqualTo(seconds(script, cluster));
    }
  }

  private static String mirrored(String name) {
    return name.toLowerCase(Locale.ROOT)
        .chars()
        .mapToObj(
            letter -> Character.toString(Character.isLetter(letter) ? 'a' + 'z' - letter : letter))
        .collect(joining());
  }

  private static List<Double> seconds(String script, Cluster cluster) {
    return mapAll(
        Sql.parseScript(script, cluster),
        query -> Optimizer.forCluster(cluster).optimize(query.get()).estimate().seconds());
  }
}
