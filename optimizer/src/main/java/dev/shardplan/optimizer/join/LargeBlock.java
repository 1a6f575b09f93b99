package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.physical.Candidates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a block of more relations than a {@code long} has bits into blocks that fit. It follows a
 * {@link GreedyTree} as it grows. Whenever a join would have too many relations under it, its
 * larger input is planned as a block, which may find a better order, and is one relation from then
 * on.
 */
final class LargeBlock {
  /** Plans a block that fits, from its relations' plans. */
  @FunctionalInterface
  interface Planner {
    Candidates plan(FlatJoins block, List<Candidates> members, Set<Column> needed);
  }

  /** A group's relations in the order of their joins, and the conjuncts that still read any. */
  private record Group(List<FlatJoins.Part> parts, Set<Integer> conjuncts) {}

  /**
   * Under {@code SELECT *} any key may be of use above, and each block would pass on those of all
   * below.
   */
  private static final int MOST_DISTRIBUTIONS = 8;

  private final FlatJoins flat;
  private final PlanningContext planning;
  private final Planner planner;
  private final GreedyTree tree;
  private final Map<Column, Integer> owners = new HashMap<>();
  private final Map<LogicalNode, Candidates> planned = new HashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private final List<ImmutableList<Integer>> relationsOfConjuncts;

  /** Each column, once for the block's reader and for each use by what is still to be planned. */
  private final Multiset<Column> uses;

  private LargeBlock(
      FlatJoins flat,
      List<Candidates> members,
      Set<Column> needed,
      PlanningContext planning,
      Planner planner) {
    this.flat = flat;
    this.planning = planning;
    this.planner = planner;
    tree =
        new GreedyTree(
            members.stream().mapToDouble(member -> member.estimate().rows()).toArray(),
            planning.settings().keepsWrittenOrder());
    uses = HashMultiset.create(needed);
    flat.forEachColumnRead(uses::add);
    for (int i = 0; i < members.size(); i++) {
      FlatJoins.Part part = flat.parts().get(i);
      for (Column column : part.node().columns()) {
        owners.put(column, i);
      }
      if (part.attachment() != null && part.attachment().mark() != null) {
        owners.put(part.attachment().mark(), i);
      }
      planned.put(part.node(), members.get(i));
      groups.add(new Group(new ArrayList<>(List.of(part.startingAt(0))), new HashSet<>()));
    }
    relationsOfConjuncts = mapAll(flat.conjuncts(), conjunct -> relationsOf(List.of(conjunct)));
  }

  static Candidates plan(
      FlatJoins flat,
      List<Candidates> members,
      Set<Column> needed,
      PlanningContext planning,
      Planner planner) {
    LargeBlock block = new LargeBlock(flat, members, needed, planning, planner);
    block.addConjuncts();
    block.addAttachments();
    block.tree.grow(block::join);
    return block.seal(block.tree.groupOf(0));
  }

  private ImmutableList<Integer> relationsOf(List<? extends Expression> expressions) {
    Set<Integer> relations = new TreeSet<>();
    expressions.forEach(
        expression ->
            expression.forEachColumn(column -> relations.add(requireNonNull(owners.get(column)))));
    return ImmutableList.copyOf(relations);
  }

  private void addConjuncts() {
    Map<List<Integer>, List<Expression>> ofPairs = new LinkedHashMap<>();
    for (int i = 0; i < relationsOfConjuncts.size(); i++) {
      List<Integer> relations = relationsOfConjuncts.get(i);
      // It can apply only once its first relation is in the group, so that one stands for all.
      groups.get(relations.isEmpty() ? 0 : relations.get(0)).conjuncts.add(i);
      if (relations.size() == 2 && canEstimate(relations)) {
        ofPairs
            .computeIfAbsent(relations, unused -> new ArrayList<>())
            .add(flat.conjuncts().get(i));
      }
    }
    ofPairs.forEach(
        (pair, conjuncts) -> {
          JoinEstimates estimates =
              planning.estimate(
                  new JoinBlock(
                      mapAll(pair, relation -> member(relation, null, conjuncts)), conjuncts));
          tree.link(
              pair.get(0),
              pair.get(1),
              estimates.rows(0b11) / estimates.rows(0b01) / estimates.rows(0b10));
        });
  }

  private void addAttachments() {
    for (int i = 0; i < groups.size(); i++) {
      int relation = i;
      Join join = flat.parts().get(relation).attachment();
      if (join != null) {
        List<Integer> read = keepIf(relationsOf(join.expressions()), other -> other != relation);
        double growth = 1;
        if (!read.isEmpty() && canEstimate(read)) {
          JoinBlock block =
              new JoinBlock(
                  concat(
                      mapAll(read, other -> member(other, null, join.expressions())),
                      List.of(member(relation, join, join.expressions()))),
                  List.of());
          JoinEstimates estimates = planning.estimate(block);
          growth = estimates.rows(block.all()) / estimates.rows(block.free());
        }
        boolean isPinned =
            join.kind() == JoinKind.SINGLE
                || !join.condition().isMovable()
                || !join.test().isMovable();
        tree.attach(
            relation,
            isPinned
                ? ContiguousSet.closedOpen(flat.parts().get(relation).leftStart(), relation)
                : read,
            growth);
      }
    }
  }

  /**
   * Whether the relations make a block when all are taken as free. A mark is no column of its
   * relation.
   */
  private boolean canEstimate(List<Integer> relations) {
    return relations.size() < JoinBlock.MOST_MEMBERS
        && relations.stream()
            .map(relation -> flat.parts().get(relation).attachment())
            .allMatch(join -> join == null || join.mark() == null);
  }

  /** A hub can have a column for each other relation, so it shows only those that are read. */
  private JoinBlock.Member member(
      int relation, @Nullable Join attachment, List<? extends Expression> readers) {
    LogicalNode node = flat.parts().get(relation).node();
    RelationEstimate estimate = requireNonNull(planned.get(node)).estimate();
    if (node.columns().size() <= JoinBlock.MOST_MEMBERS) {
      return new JoinBlock.Member(node, estimate, attachment);
    }
    Set<Column> read = new LinkedHashSet<>();
    readers.forEach(reader -> read.addAll(keepIf(reader.columns(), node.columns()::contains)));
    return new JoinBlock.Member(
        narrowed(node, ImmutableList.copyOf(read)),
        new RelationEstimate(
            estimate.rows(), Maps.toMap(read, estimate::column), estimate.isGuess()),
        attachment);
  }

  private static LogicalNode narrowed(LogicalNode node, ImmutableList<Column> columns) {
    return new CteReference(node, "", columns, columns);
  }

  private void join(int left, int right, int joined) {
    List<FlatJoins.Part> parts = groups.get(left).parts;
    List<FlatJoins.Part> added = groups.get(right).parts;
    while (parts.size() + added.size() > JoinBlock.MOST_MEMBERS) {
      seal(parts.size() >= added.size() ? left : right);
    }
    // An attached relation stays above all that was joined before it.
    int shift = added.get(0).attachment() == null ? parts.size() : 0;
    added.forEach(part -> parts.add(part.startingAt(part.leftStart() + shift)));
    Set<Integer> conjuncts = groups.get(joined).conjuncts;
    conjuncts.addAll(groups.get(left + right - joined).conjuncts);
    groups.set(joined, new Group(parts, conjuncts));
  }

  @CanIgnoreReturnValue
  private Candidates seal(int leader) {
    Group group = groups.get(leader);
    List<Integer> inside =
        ImmutableList.sortedCopyOf(
            keepIf(
                group.conjuncts,
                conjunct ->
                    Iterables.all(
                        relationsOfConjuncts.get(conjunct),
                        relation -> tree.groupOf(relation) == leader)));
    inside.forEach(group.conjuncts::remove);
    FlatJoins block =
        new FlatJoins(ImmutableList.copyOf(group.parts), mapAll(inside, flat.conjuncts()::get));
    block.forEachColumnRead(uses::remove);
    Candidates plans =
        planner.plan(
            block,
            mapAll(block.parts(), part -> requireNonNull(planned.remove(part.node()))),
            uses.elementSet());
    LogicalNode whole = narrowed(block.asOperator(), plans.all().get(0).output().columns());
    planned.put(whole, plans.trimmedTo(MOST_DISTRIBUTIONS));
    group.parts.clear();
    group.parts.add(new FlatJoins.Part(whole, null, 0));
    return plans;
  }
}
