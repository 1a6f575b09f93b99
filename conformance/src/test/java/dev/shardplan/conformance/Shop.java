package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import java.util.List;

/** A cluster for the tests that extend the optimizer, and the questions that they ask of plans. */
final class Shop {
  static final String JSON =
      """
      {"machines": [{"name": "m", "count": 4, "cores": 8, "ram": "256 GiB"}], "tables": [
       {"name": "countries", "rows": 200, "primaryKey": ["code"], "placement": {"type": "replicated"}, "columns": [
         {"name": "code", "type": "int"}, {"name": "title", "type": "text", "distinct": 200}]},
       {"name": "customers", "rows": 1e7, "primaryKey": ["id"], "placement": {"type": "hash", "columns": ["id"]}, "columns": [
         {"name": "id", "type": "bigint"}, {"name": "name", "type": "text"}, {"name": "country", "type": "int", "distinct": 200}]},
       {"name": "orders", "rows": 1e9, "primaryKey": ["id"], "placement": {"type": "hash", "columns": ["id"]}, "columns": [
         {"name": "id", "type": "bigint"}, {"name": "customer", "type": "bigint", "distinct": 1e7}, {"name": "total", "type": "int"}]},
       {"name": "report", "rows": 1e9, "placement": {"type": "hash", "columns": ["id"]}, "columns": [
         {"name": "id", "type": "bigint"}, {"name": "total", "type": "int"},
         {"name": "name", "type": "text", "avgWidth": 200}, {"name": "country", "type": "int", "distinct": 200}]}]}""";
  static final Cluster CLUSTER = Cluster.parse(JSON);

  private Shop() {}

  static Scan scan(String table) {
    return Scan.of(CLUSTER.table(table).orElseThrow(), table);
  }

  static Column column(LogicalNode node, String name) {
    return Iterables.find(node.columns(), column -> column.name().equals(name));
  }

  static <T extends Operator> List<T> all(Plan plan, Class<T> kind) {
    return ImmutableList.copyOf(
        Iterables.filter(mapAll(plan.nodes(), PhysicalNode::operator), kind));
  }

  /** The input of the first operator of a kind. */
  static Operator below(Plan plan, Class<? extends Operator> kind) {
    return Iterables.find(plan.nodes(), node -> kind.isInstance(node.operator()))
        .input()
        .operator();
  }

  /** The joins as nested pairs of tables, each pair in alphabetical order. */
  static String joinTree(Plan plan) {
    return joinTree(plan.result().root(), Origins.of(plan));
  }

  private static String joinTree(PhysicalNode node, Origins origins) {
    if (node.operator() instanceof Operator.Scan scan) {
      return scan.table().name();
    }
    List<String> inputs = mapAll(origins.inputsOf(node), input -> joinTree(input, origins));
    return inputs.size() == 1
        ? inputs.get(0)
        : inputs.stream().sorted().collect(joining(" ", "(", ")"));
  }
}
