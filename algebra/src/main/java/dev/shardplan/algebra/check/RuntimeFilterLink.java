package dev.shardplan.algebra.check;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where one runtime filter of a plan takes its keys, and whose rows it drops. A column is made in
 * one place, so the column that is collected says which rows are its source.
 *
 * @param path from an input of the join that it serves, down to its semi join
 * @param source the scan, inline rows or temp reader that gives the keys to that join's other input
 * @param key the column that is collected
 * @param target the column that is tested
 * @param depth how far the join that it serves is from the result
 */
public record RuntimeFilterLink(
    ImmutableList<PhysicalNode> path, PhysicalNode source, Column key, Column target, int depth) {
  public PhysicalNode test() {
    return path.get(path.size() - 1);
  }

  /** Those of the upper joins first, which is the order in which they are made. */
  public static List<RuntimeFilterLink> allOf(Plan plan, Origins origins) {
    List<RuntimeFilterLink> links = new ArrayList<>();
    find(
        plan.result().root(),
        new ArrayList<>(),
        Sets.newIdentityHashSet(),
        plan,
        path -> links.add(of(path, plan, origins)));
    links.sort(Comparator.comparingInt(RuntimeFilterLink::depth));
    return links;
  }

  private static void find(
      PhysicalNode node,
      List<PhysicalNode> path,
      Set<PhysicalNode> visited,
      Plan plan,
      Consumer<List<PhysicalNode>> onTest) {
    if (visited.add(node)) {
      path.add(node);
      if (node.isRuntimeFilter()) {
        onTest.accept(path);
      }
      ownSources(node, plan).forEach(input -> find(input, path, visited, plan, onTest));
      path.remove(path.size() - 1);
    }
  }

  /** Leaves out the collecting of keys. */
  private static List<PhysicalNode> ownSources(PhysicalNode node, Plan plan) {
    return node.isRuntimeFilter() ? List.of(node.input()) : plan.sourcesOf(node);
  }

  @SuppressWarnings("ReferenceEquality") // Two operators may look alike.
  private static RuntimeFilterLink of(List<PhysicalNode> path, Plan plan, Origins origins) {
    PhysicalNode test = path.get(path.size() - 1);
    Operator.Join join = (Operator.Join) test.operator();
    PhysicalNode collector = plan.collectorOf(test);
    List<Column> tested = keepIf(test.input().columns(), join.condition().columns()::contains);
    boolean isWellFormed =
        join.kind() == JoinKind.SEMI && tested.size() == 1 && collector.columns().size() == 1;
    for (int depth = path.size() - 2; isWellFormed && depth >= 0; depth--) {
      PhysicalNode served = path.get(depth);
      PhysicalNode source =
          origins.originOf(served) instanceof Origin.Join
              ? sourceOf(
                  collector,
                  served.inputs().get(served.input() == path.get(depth + 1) ? 1 : 0),
                  plan,
                  origins)
              : null;
      if (source != null) {
        return new RuntimeFilterLink(
            ImmutableList.copyOf(path.subList(depth + 1, path.size())),
            source,
            collector.columns().get(0),
            tested.get(0),
            depth);
      }
    }
    throw new Rules(
            keepIf(
                    plan.fragments(),
                    fragment -> Iterables.any(fragment.nodes(), node -> node == test))
                .get(0),
            test)
        .broken(
            "a reduction is a semi join of one column with keys that are collected from the other input of a join above it");
  }

  private static @Nullable PhysicalNode sourceOf(
      PhysicalNode collector, PhysicalNode node, Plan plan, Origins origins) {
    boolean readsTheSame =
        collector.operator() instanceof Operator.TempScan keys
            ? node.operator() instanceof Operator.TempScan rows
                && rows.fragment() == keys.fragment()
            : (collector.operator() instanceof Operator.Scan
                    || collector.operator() instanceof Operator.InlineRows)
                && node.operator().getClass() == collector.operator().getClass();
    if (readsTheSame && node.columns().containsAll(collector.columns())) {
      return node;
    }
    if (!(node.operator() instanceof Operator.TempScan)
        || origins.originOf(node) == Origin.Step.KEPT_FOR_KEYS) {
      for (PhysicalNode input : ownSources(node, plan)) {
        PhysicalNode source = sourceOf(collector, input, plan, origins);
        if (source != null) {
          return source;
        }
      }
    }
    return null;
  }
}
