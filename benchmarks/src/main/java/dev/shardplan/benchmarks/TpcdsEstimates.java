package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The q-errors of the joins in TPC-DS: in each block of joins, the tables are joined one after
 * another, largest first, and DuckDB counts the true rows of each step. Joins with the result of a
 * subquery, and outer and semi joins, are not counted. The arguments are cluster states that {@code
 * analyze} wrote for one folder of Parquet files.
 */
public final class TpcdsEstimates {
  private TpcdsEstimates() {}

  public static void main(String[] arguments) throws IOException, SQLException {
    Map<String, Double> truths = new HashMap<>();
    try (DuckDbTables duckDb = new DuckDbTables()) {
      for (String state : arguments) {
        Cluster cluster = Cluster.load(Path.of(state));
        duckDb.attach(cluster);
        GuessEffects.Joins joins =
            estimator -> {
              QErrors errors = new QErrors();
              for (Map.Entry<String, Double> join : estimates(cluster, estimator).entrySet()) {
                if (!truths.containsKey(join.getKey())) {
                  truths.put(join.getKey(), duckDb.number(join.getKey()));
                }
                errors.add(join.getValue(), requireNonNull(truths.get(join.getKey())));
              }
              return errors;
            };
        RowEstimator textbook =
            new DistinctCounts(RowEstimator.standard(cluster), /* inFilters= */ false);
        System.out.printf(
            "%s:%n%s%n%s%n",
            state,
            GuessEffects.of(cluster, joins),
            joins.errors(textbook).labelled("Distinct counts in joins"));
      }
    }
  }

  /** Each different join's estimate, by the query that counts it. */
  private static Map<String, Double> estimates(Cluster cluster, RowEstimator estimator)
      throws IOException {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    Map<String, Double> estimates = new LinkedHashMap<>();
    for (String query : Workload.read("tpcds").queries().values()) {
      for (EstimatedJoins joins : EstimatedJoins.of(query, optimizer, estimator)) {
        List<Integer> left =
            IntStream.range(0, joins.block().members().size())
                .boxed()
                .filter(
                    member ->
                        joins.block().members().get(member).attachment() == null
                            && isStored(joins.block().members().get(member).node()))
                .sorted(
                    Comparator.comparingDouble(
                        member ->
                            -((ClusterTable) joins.scan(member).orElseThrow().table())
                                .rows()
                                .orElse(0)))
                .collect(Collectors.toCollection(ArrayList::new));
        long set = 0;
        for (Optional<Integer> next = left.stream().findFirst();
            next.isPresent();
            next = neighbour(joins.block(), set, left)) {
          left.remove(next.get());
          set |= 1L << next.get();
          if (Long.bitCount(set) > 1) {
            estimates.put(counting(joins, set), joins.estimates().rows(set));
          }
        }
      }
    }
    return estimates;
  }

  private static boolean isStored(LogicalNode node) {
    return (node instanceof Filter ? node.input() : node) instanceof Scan;
  }

  /** The first of the members that is joined to the set by an equality. */
  private static Optional<Integer> neighbour(JoinBlock block, long set, List<Integer> members) {
    return members.stream()
        .filter(
            member ->
                block.equalColumns().stream()
                    .map(block::membersOf)
                    .anyMatch(equal -> (equal & set) != 0 && (equal >> member & 1) != 0))
        .findFirst();
  }

  private static String counting(EstimatedJoins joins, long set) {
    JoinBlock block = joins.block();
    List<String> tables = new ArrayList<>();
    List<Expression> conditions =
        new ArrayList<>(
            keepIf(block.predicates(), predicate -> (block.membersOf(predicate) & ~set) == 0));
    Map<Column, String> names = new HashMap<>();
    for (long rest = set; rest != 0; rest &= rest - 1) {
      int member = Long.numberOfTrailingZeros(rest);
      Scan scan = joins.scan(member).orElseThrow();
      String alias = "t" + tables.size();
      tables.add(scan.table().name() + " " + alias);
      scan.positions()
          .forEach(
              (column, position) ->
                  names.put(column, alias + "." + scan.table().columns().get(position).name()));
      conditions.addAll(block.members().get(member).node().expressions());
    }
    for (List<Column> equal : block.equalColumns()) {
      List<Column> present = keepIf(equal, names::containsKey);
      present.stream()
          .skip(1)
          .forEach(column -> conditions.add(Comparison.equal(present.get(0), column)));
    }
    return "SELECT count(*) FROM "
        + String.join(", ", tables)
        + " WHERE "
        + ExpressionText.of(Junction.and(conditions), column -> requireNonNull(names.get(column)));
  }
}
