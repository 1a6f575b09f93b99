package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.guesses.Guess;
import dev.shardplan.cost.rows.guesses.Guesses;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks the standard estimator about tables that a test describes in JSON, with single quotes. */
final class Estimating {
  final Cluster cluster;
  final RowEstimator estimator;
  final List<String> assumptions = new ArrayList<>();

  Estimating(String... tables) {
    this(Guesses.STANDARD, tables);
  }

  Estimating(List<Guess> guesses, String... tables) {
    cluster =
        Cluster.parse(
            ("{'machines': [{'name': 'm'}], 'tables': [" + String.join(",", tables) + "]}")
                .replace('\'', '"'));
    estimator = RowEstimator.standard(cluster, guesses);
  }

  static String table(String name, long rows, String... columns) {
    return "{'name': '"
        + name
        + "', 'rows': "
        + rows
        + ", 'columns': ["
        + String.join(",", columns)
        + "]}";
  }

  static String integers(String name, long distinct, long min, long max, String more) {
    return "{'name': '%s', 'type': 'bigint', 'nullable': false, 'distinct': %s, 'min': %s, 'max': %s%s}"
        .formatted(name, distinct, min, max, more.isEmpty() ? "" : ", " + more);
  }

  static String integers(String name, long min, long max) {
    return integers(name, max - min + 1, min, max, "");
  }

  Relation scan(String table) {
    return PlanBuilder.over(cluster).scan(table);
  }

  RelationEstimate of(Relation relation) {
    return of(relation.build().root());
  }

  RelationEstimate of(LogicalNode node) {
    return estimator.estimate(node, mapAll(node.inputs(), this::of), assumptions::add);
  }

  double rows(String table, Term condition) {
    return of(scan(table).where(condition)).rows();
  }

  /** Each equality names a column of one member, and of another. */
  JoinEstimates join(List<Relation> relations, String... equalities) {
    List<LogicalNode> nodes = mapAll(relations, relation -> relation.build().root());
    Map<String, Column> columns = new HashMap<>();
    nodes.forEach(
        node ->
            node.columns()
                .forEach(column -> columns.put(column.qualifier() + "." + column.name(), column)));
    return estimator.estimate(
        new JoinBlock(
            mapAll(nodes, node -> new JoinBlock.Member(node, of(node), null)),
            mapAll(
                List.of(equalities),
                equality -> {
                  List<Column> ends =
                      mapAll(
                          Splitter.on(" = ").splitToList(equality),
                          name -> requireNonNull(columns.get(name)));
                  return Comparison.equal(ends.get(0), ends.get(1));
                })),
        assumptions::add);
  }

  /** The rows of one join of two inputs. */
  double joined(Relation join) {
    LogicalNode node = Project.inputOf(join.build().root());
    Join attachment = node instanceof Join other ? other : null;
    LogicalNode left = node.inputs().get(0);
    LogicalNode right = node.inputs().get(1);
    JoinBlock block =
        new JoinBlock(
            List.of(
                new JoinBlock.Member(left, of(left), null),
                new JoinBlock.Member(right, of(right), attachment)),
            attachment == null ? Junction.conjuncts(Junction.and(node.expressions())) : List.of());
    return estimator.estimate(block, assumptions::add).rows(0b11);
  }

  double joined(Relation left, Relation right, String... equalities) {
    return join(List.of(left, right), equalities).rows(0b11);
  }
}
