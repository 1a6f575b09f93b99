package dev.shardplan.optimizer.planner;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.distribution.ExchangeTargets;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a query reads.
 *
 * @param reads by the scan, or by the filter that stands on it
 * @param tempColumns for each shared subplan, what its readers take from it
 */
record QueryInputs(
    LogicalNode root,
    Map<LogicalNode, TableRead> reads,
    Map<LogicalNode, Set<Column>> tempColumns) {
  static QueryInputs of(LogicalNode root, Topology topology) {
    return new QueryInputs(root, Map.of(), Map.of()).ofVariant(root, topology);
  }

  /** That of a variant of this query, which reads most of its tables alike. */
  QueryInputs ofVariant(LogicalNode variant, Topology topology) {
    QueryInputs inputs = new QueryInputs(variant, new LinkedHashMap<>(), new HashMap<>());
    inputs.visit(
        variant, node -> reads.containsKey(node) ? reads.get(node) : TableRead.of(node, topology));
    return inputs;
  }

  private void visit(LogicalNode node, Function<LogicalNode, @Nullable TableRead> readOf) {
    TableRead read = readOf.apply(node);
    if (read != null) {
      reads.put(node, read);
      return;
    }
    if (node instanceof CteReference reader) {
      boolean isKnown = tempColumns.containsKey(reader.input());
      tempColumns
          .computeIfAbsent(reader.input(), unused -> new HashSet<>())
          .addAll(reader.sources());
      if (isKnown) {
        return;
      }
    }
    for (LogicalNode input : node.inputs()) {
      visit(input, readOf);
    }
  }

  ExchangeTargets targets(Topology topology) {
    List<Partitioning> homes = new ArrayList<>();
    for (TableRead read :
        ImmutableList.sortedCopyOf(
            Comparator.comparingDouble(TableRead::rows).reversed(), reads.values())) {
      read.readings().forEach(reading -> homes.add(reading.stored()));
    }
    return topology.targetsAround(homes);
  }
}
