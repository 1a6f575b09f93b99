package dev.shardplan.benchmarks.fuzz;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The well-formed texts that fuzzing starts from, most of them the project's own test cases. */
final class Seeds {
  private static final Path ROOT = Path.of(System.getProperty("shardplan.root", ""));
  private static final String OWN = "benchmarks/src/main/resources/dev/shardplan/benchmarks/fuzz/";
  private static final String CASES = "conformance/src/test/resources/cases/";

  /** The tables of the test cases, with statistics, keys and views. */
  static final Cluster CLUSTER = Cluster.parse(read(OWN + "cluster.json"));

  static final Optimizer OPTIMIZER = Optimizer.forCluster(CLUSTER);
  static final String COUNTED_QUERY =
      "SELECT s, count(*) FROM t JOIN u ON t.k = u.k WHERE a > 0 GROUP BY s";

  private static final int LONGEST_CASE = 400;

  private Seeds() {}

  static List<String> sql() {
    Stream<String> cases =
        Stream.of("binding.jsonl", "regressions.jsonl")
            .flatMap(file -> read(CASES + file).lines())
            .filter(line -> line.startsWith("{") && line.length() < LONGEST_CASE)
            .map(line -> Json.parse(line, InvalidInputException::new).get("sql").textValue());
    return Stream.concat(read(OWN + "queries.sql").lines(), cases).toList();
  }

  static List<String> clusters() {
    return mapAll(
        List.of(OWN + "cluster.json", CASES + "cluster.json", "examples/shop.json"), Seeds::read);
  }

  /** As many of query JSON and feedback as of plans, which are written from the SQL. */
  static List<String> json() {
    List<String> written = read(OWN + "queries.jsonl").lines().toList();
    List<String> seeds = new ArrayList<>();
    for (String sql : sql()) {
      try {
        LogicalPlan query = Sql.parse(sql, CLUSTER);
        Plan plan = OPTIMIZER.optimize(query);
        ObjectNode physical = PlanJson.write(plan);
        // The time differs from run to run, and an input must always stand for the same text.
        physical.withObject("/planning").put("millis", 0);
        seeds.addAll(List.of(Json.print(AlgebraJson.write(query)), Json.print(physical)));
      } catch (InvalidQueryException refused) {
        continue;
      }
      seeds.add(written.get(seeds.size() / 3 % written.size()));
    }
    return seeds;
  }

  private static String read(String file) {
    return TextFiles.read(
        ROOT.resolve(file), problem -> new InvalidInputException(problem).at(file));
  }
}
