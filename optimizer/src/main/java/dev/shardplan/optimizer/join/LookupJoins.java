package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cost.Meter;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Lookup;
import dev.shardplan.optimizer.physical.ScanPrice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The step of the dynamic program in which one input is a table with indexes. That table is not
 * read; it stays where it is, and is asked for the other input's keys. The other input is hashed to
 * its shards, is copied to each of its machines, or is on machines that each have a copy of it.
 */
final class LookupJoins {
  private final SearchSpace space;
  private final JoinStep step;

  /** By a table's own plan, and the columns that a join equates. */
  private final Map<List<Object>, List<Lookup>> known = new HashMap<>();

  LookupJoins(SearchSpace space) {
    this.space = space;
    this.step = space.step;
  }

  /** The members that can be looked up. */
  static long among(List<SubJoin> leaves) {
    long members = 0;
    for (SubJoin leaf : leaves) {
      AccessPaths paths = ScanPrice.indexesOf(requireNonNull(leaf.entries[0].plan));
      members |= paths != null && paths.looksUp() ? leaf.members : 0;
    }
    return members;
  }

  /** Tries to look up one side of the join that the step points at. */
  void tryAll(Side side, JoinDistributions joins, PlanSink result) {
    SubJoin table = side == Side.LEFT ? step.left : step.right;
    SubJoin keys = side == Side.LEFT ? step.right : step.left;
    if ((table.members & space.lookedUp) == 0
        || Long.bitCount(table.members) > 1
        || !side.canBeLookedUpIn(step.kind)
        || space.hints.mustBroadcast(table)) {
      return;
    }
    List<Column> joined = joinedColumns(side);
    for (int i = 0; i < table.size && !joined.isEmpty(); i++) {
      MemoDistribution at = table.distributions[i];
      List<Lookup> lookups = lookupsOf(table.entries[i], joined);
      for (MemoDistribution keysAt :
          lookups.isEmpty() ? List.<MemoDistribution>of() : placesFor(keys, at, side, joins)) {
        double inputs =
            staysBesideCopy(at, keysAt) ? keys.toBeat(keysAt) : keys.costAt(keysAt, space.model);
        if (inputs < Double.POSITIVE_INFINITY) {
          joins.offerLookup(
              side,
              at,
              keysAt,
              inputs + price(cheapest(lookups, side, at, keysAt), side, at, keysAt),
              result);
        }
      }
    }
  }

  /** Whether the keys are wherever a plan of their own leaves them, as the table is everywhere. */
  static boolean staysBesideCopy(MemoDistribution table, MemoDistribution keys) {
    return table.isReplicated && !keys.isReplicated;
  }

  private List<MemoDistribution> placesFor(
      SubJoin keys, MemoDistribution table, Side side, JoinDistributions joins) {
    List<MemoDistribution> places = new ArrayList<>(4);
    if (joins.mayCopy(keys, side, table)) {
      places.add(table.onEach());
    }
    if (space.hints.mustBroadcast(keys)) {
      return places;
    }
    MemoDistribution beside = table.classBits == 0 ? null : step.beside(table, side);
    if (beside != null) {
      places.add(beside);
    }
    if (table.isReplicated
        && (side == Side.RIGHT || step.kind == JoinKind.INNER)
        && !space.hints.mustNotBroadcast(side == Side.LEFT ? step.left : step.right)) {
      for (int i = 0; i < keys.size; i++) {
        if (keys.distributions[i] != table && keys.distributions[i].onEach() == table) {
          places.add(keys.distributions[i]);
        }
      }
    }
    return places;
  }

  /** The table's columns among the join's keys. */
  private List<Column> joinedColumns(Side side) {
    List<Column> columns = new ArrayList<>(step.keyCount);
    for (int index = 0; index < step.keyCount; index++) {
      Operator.JoinKey key = step.key(index);
      if (key.on(side) instanceof Column column && key.asComparison().isTransitiveEquality()) {
        columns.add(column);
      }
    }
    return columns;
  }

  private List<Lookup> lookupsOf(MemoEntry table, List<Column> joined) {
    Candidate scan = requireNonNull(table.plan);
    return known.computeIfAbsent(List.of(scan, joined), unused -> Lookup.of(scan, joined));
  }

  private double price(Lookup lookup, Side side, MemoDistribution at, MemoDistribution keysAt) {
    return lookup.seconds(
        (at.isReplicated ? keysAt : at).partitioning.spread(),
        (side == Side.LEFT ? step.right : step.left).rows,
        Lookup.matchesOf(step.kind, side, step.outputRows),
        step.outputRows,
        keysAt.isReplicated && !at.isReplicated,
        Meter.NONE);
  }

  private Lookup cheapest(
      List<Lookup> lookups, Side side, MemoDistribution at, MemoDistribution keysAt) {
    return Collections.min(
        lookups, Comparator.comparingDouble(lookup -> price(lookup, side, at, keysAt)));
  }

  /** The scan of a lookup join that has won, and that the step points at. */
  Candidate scanOf(JoinImplementation join, Side side) {
    boolean isLeft = side == Side.LEFT;
    return cheapest(
            lookupsOf(isLeft ? join.leftFrom() : join.rightFrom(), joinedColumns(side)),
            side,
            isLeft ? join.leftAt() : join.rightAt(),
            isLeft ? join.rightAt() : join.leftAt())
        .asInput();
  }
}
