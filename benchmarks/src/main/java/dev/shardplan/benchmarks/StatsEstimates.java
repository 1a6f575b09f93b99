package dev.shardplan.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The q-errors of the STATS-CEB join sub-plans, beside PostgreSQL's published ones. The argument is
 * a cluster state, by default the workload's own; sub-plans over tables that it lacks are left out.
 */
public final class StatsEstimates {
  private StatsEstimates() {}

  public static void main(String[] arguments) throws IOException, SQLException {
    Path folder = Workload.directory().resolve("stats-ceb");
    Cluster cluster =
        Cluster.load(arguments.length > 0 ? Path.of(arguments[0]) : folder.resolve("cluster.json"));
    Optimizer optimizer = Optimizer.forCluster(cluster);
    List<Map.Entry<String, Double>> truths = new ArrayList<>();
    QErrors postgres = new QErrors();
    for (String line : Files.readAllLines(folder.resolve("subplans.jsonl"))) {
      JsonNode subplan = Json.parse(line, InvalidInputException::new);
      String sql = subplan.get("sql").asText();
      if (subplan.get("aliases").size() > 1 && hasTables(cluster, sql)) {
        double truth = subplan.get("rows").asDouble();
        truths.add(Map.entry(sql, truth));
        postgres.add(subplan.get("estimates").get("postgres").asDouble(), truth);
      }
    }
    System.out.println(
        GuessEffects.of(cluster, estimator -> EstimatedJoins.errors(truths, optimizer, estimator)));
    System.out.println(postgres.labelled("PostgreSQL"));
  }

  private static boolean hasTables(Cluster cluster, String sql) {
    return Pattern.compile("(?:FROM|,) (\\w+)")
        .matcher(sql)
        .results()
        .allMatch(table -> cluster.table(table.group(1)).isPresent());
  }
}
