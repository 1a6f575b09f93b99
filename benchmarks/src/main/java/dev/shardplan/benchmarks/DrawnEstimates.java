package dev.shardplan.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The q-errors of drawn joins on data that no estimate was tuned to, with and without each guess.
 * The argument is the folder that {@code benchmarks/fetch-data} filled.
 */
public final class DrawnEstimates {
  private static final int QUERIES = 1000;

  private DrawnEstimates() {}

  public static void main(String[] arguments) throws IOException, SQLException {
    Map<String, GuessEffects> byState = new LinkedHashMap<>();
    GuessEffects all = new GuessEffects();
    for (PublicData data : PublicData.all()) {
      try (DuckDbTables duckDb = new DuckDbTables()) {
        Cluster analyzed = data.analyze(Path.of(arguments[0]), duckDb);
        duckDb.attach(analyzed);
        Map<String, Double> truths = DrawnJoins.of(data, analyzed, duckDb, QUERIES);
        for (Map.Entry<String, Cluster> state : states(analyzed).entrySet()) {
          GuessEffects effects = measure(state.getValue(), truths);
          System.out.printf("%s, %s:%n%s%n", data.name(), state.getKey(), effects);
          byState.computeIfAbsent(state.getKey(), unused -> new GuessEffects()).addAll(effects);
          all.addAll(effects);
        }
      }
    }
    byState.forEach((state, effects) -> System.out.printf("All data, %s:%n%s%n", state, effects));
    System.out.printf("All data, all states:%n%s%n", all);
  }

  private static GuessEffects measure(Cluster cluster, Map<String, Double> truths)
      throws IOException, SQLException {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    return GuessEffects.of(
        cluster, estimator -> EstimatedJoins.errors(truths.entrySet(), optimizer, estimator));
  }

  private static Map<String, Cluster> states(Cluster analyzed) {
    return ImmutableMap.of(
        "after analyze", analyzed,
        "without samples", without(analyzed, List.of("sample")),
        "without the private file", Cluster.of(analyzed.toJson(), analyzed.directory()),
        "counts and ranges only", without(analyzed, List.of("sample", "mostCommon", "histogram")));
  }

  private static Cluster without(Cluster cluster, List<String> fields) {
    Map<String, JsonNode> statistics = new HashMap<>();
    cluster
        .tables()
        .forEach(
            table ->
                statistics.put(
                    table.name(),
                    remove(fields, cluster.privateStatistics(table.name()).deepCopy())));
    return Cluster.of(remove(fields, cluster.toJson().deepCopy()), cluster.directory())
        .withPrivateStatistics(statistics);
  }

  private static JsonNode remove(List<String> fields, JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.remove(fields);
    }
    json.forEach(child -> remove(fields, child));
    return json;
  }
}
