package dev.shardplan.optimizer.join;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.ArrayList;
import java.util.List;

/**
 * Which sets of a block's members may be joined: the hypergraph, and the conflict rules.
 *
 * <p>An attached member joins, as the right input, any set that has all the members it requires.
 * One more reordering is sound: {@code (a LEFT b) LEFT c} equals {@code a LEFT (b LEFT c)} if the
 * second condition reads nothing of {@code a} and rejects NULLs from {@code b}. Without that, as in
 * {@code ON coalesce(b.x, 0) = c.x}, a padded row could match in the first form and not in the
 * second.
 *
 * <p>Products are not searched, except for the edges that are added to connect the graph.
 */
final class JoinGraph {
  /** What {@link #joinOf} gives for an inner join. */
  static final int INNER = -1;

  /** What {@link #joinOf} gives if the sets cannot be joined with the first on the left. */
  static final int ILLEGAL = -2;

  private final long free;
  private final long[] adjacent;

  /** Each hyperedge as two neighbouring entries, one for each of its ends. */
  private long[] hyperedges = new long[0];

  private final long[] required;
  private long keyless;
  private long leftJoined;
  private long associative;

  /** Sets that a hint makes part of every plan. */
  private long[] forced = new long[0];

  private boolean hasOneOrder;

  JoinGraph(JoinBlock block, JoinKeys keys, List<FlatJoins.Part> parts) {
    free = block.free();
    adjacent = new long[parts.size()];
    required = new long[parts.size()];
    for (long equal : keys.equalMembers) {
      for (long rest = equal; rest != 0; rest &= rest - 1) {
        adjacent[Long.numberOfTrailingZeros(rest)] |= equal & ~Long.lowestOneBit(rest);
      }
    }
    for (JoinKeys.Edge edge : keys.innerEdges) {
      connect(edge.leftMembers(), edge.rightMembers());
    }
    for (Expression predicate : block.predicates()) {
      long members = block.membersOf(predicate);
      if (Long.bitCount(members) == 2) {
        connectWithoutKey(Long.lowestOneBit(members), Long.highestOneBit(members));
      }
    }
    for (int member = 0; member < parts.size(); member++) {
      Join attachment = parts.get(member).attachment();
      if (attachment != null) {
        attach(block, keys, member, attachment, parts.get(member).leftStart());
      }
    }
    connectComponents(block);
  }

  private void attach(JoinBlock block, JoinKeys keys, int member, Join join, int leftStart) {
    long bit = 1L << member;
    // What can fail, other than a key, must see only the rows that it was written for.
    boolean isPinned =
        join.kind() == JoinKind.SINGLE
            || !join.test().isMovable()
            || Iterables.any(
                Junction.conjuncts(join.condition()),
                conjunct -> !conjunct.isMovable() && keys.oriented(conjunct, bit) == null);
    required[member] =
        isPinned ? bit - (1L << leftStart) : block.membersOf(join.expressions()) & ~bit;
    if (required[member] != 0) {
      connect(required[member], bit);
    }
    if (keys.attachedEdges[member].length == 0) {
      keyless |= required[member] == 0 ? block.all() : required[member] | bit;
    }
    if (join.kind() == JoinKind.LEFT) {
      leftJoined |= bit;
      if (required[member] != 0
          && (required[member] & free) == 0
          && NullAnalysis.rejectsNulls(join.condition(), join.left().columns())) {
        associative |= bit;
      }
    }
  }

  private void connectWithoutKey(long one, long other) {
    if ((adjacentTo(one) & other) == 0) {
      keyless |= one | other;
      connect(one, other);
    }
  }

  private void connect(long one, long other) {
    if (Long.bitCount(one | other) == 2) {
      adjacent[Long.numberOfTrailingZeros(one)] |= other;
      adjacent[Long.numberOfTrailingZeros(other)] |= one;
    } else {
      hyperedges = Longs.concat(hyperedges, new long[] {one, other});
    }
  }

  /** Joins whatever can be joined; while parts remain, links the two with the smallest members. */
  private void connectComponents(JoinBlock block) {
    List<Long> components = new ArrayList<>();
    for (int member = 0; member < size(); member++) {
      absorb(components, 1L << member);
    }
    while (components.size() > 1) {
      long anchor = smallest(block, free);
      long home =
          components.stream()
              .filter(component -> (component & anchor) != 0)
              .findFirst()
              .orElseThrow();
      long reachable = free & ~home;
      // With all free members in one part, what is left are attachments that read nothing of it.
      long other =
          reachable != 0 ? smallest(block, reachable) : Long.lowestOneBit(block.all() & ~home);
      connectWithoutKey(anchor, other);
      components.remove(Long.valueOf(home));
      absorb(components, home);
    }
  }

  private void absorb(List<Long> components, long component) {
    for (int i = 0; i < components.size(); i++) {
      if (canJoin(components.get(i), component)) {
        component |= components.remove(i);
        i = -1;
      }
    }
    components.add(component);
  }

  private static long smallest(JoinBlock block, long members) {
    int best = Long.numberOfTrailingZeros(members);
    for (long rest = members; rest != 0; rest &= rest - 1) {
      int member = Long.numberOfTrailingZeros(rest);
      if (block.members().get(member).estimate().rows()
          < block.members().get(best).estimate().rows()) {
        best = member;
      }
    }
    return 1L << best;
  }

  int size() {
    return adjacent.length;
  }

  /** {@link #INNER}, {@link #ILLEGAL}, or the attached member whose join this would be. */
  int joinOf(long left, long right) {
    if ((right & free) != 0) {
      return (left & free) != 0 ? INNER : ILLEGAL;
    }
    int member = Long.numberOfTrailingZeros(right);
    boolean leftIsReady =
        (left & free) != 0
            || ((associative & 1L << member) != 0 && (leftJoined & Long.lowestOneBit(left)) != 0);
    return leftIsReady && (required[member] & ~left) == 0 ? member : ILLEGAL;
  }

  /** The members that an attached one needs on its left. */
  long requiredBy(int member) {
    return required[member];
  }

  /** Whether an edge links the sets and they may be joined. */
  boolean canJoin(long one, long other) {
    return areLinked(one, other) && allows(one, other);
  }

  private boolean areLinked(long one, long other) {
    return (adjacentTo(one) & other) != 0 || hasHyperedge(one, other);
  }

  /** Whether one way round is legal, and the join cuts across no forced set. */
  boolean allows(long one, long other) {
    long both = one | other;
    for (long set : forced) {
      if ((set & both) != 0 && (set & both) != set && (set & both) != both) {
        return false;
      }
    }
    return joinOf(one, other) != ILLEGAL || joinOf(other, one) != ILLEGAL;
  }

  /** Leaves only the plans that join these members one at a time, by products if need be. */
  void force(List<Integer> order) {
    long joined = 1L << order.get(0);
    for (int member : order.subList(1, order.size())) {
      if (!areLinked(joined, 1L << member)) {
        connectWithoutKey(joined, 1L << member);
      }
      joined |= 1L << member;
      forced = Longs.concat(forced, new long[] {joined});
    }
    hasOneOrder |= order.size() == size();
  }

  /** A join that has no key has one of these members in each input. */
  long keyless() {
    return keyless;
  }

  boolean hasOneOrder() {
    return hasOneOrder;
  }

  /**
   * All members in the preferred order, but with each put off until it can join those before it.
   */
  List<Integer> legalOrder(List<Integer> preferred) {
    List<Integer> waiting = new ArrayList<>(preferred);
    List<Integer> order = new ArrayList<>(List.of(waiting.remove(0)));
    for (long joined = 1L << order.get(0);
        !waiting.isEmpty();
        joined |= 1L << order.get(order.size() - 1)) {
      long left = joined;
      int next = Iterables.indexOf(waiting, member -> canJoin(left, 1L << member));
      order.add(
          waiting.remove(
              next >= 0
                  ? next
                  : Iterables.indexOf(waiting, member -> joinOf(left, 1L << member) != ILLEGAL)));
    }
    return order;
  }

  /** The members that a simple edge links with the set. */
  long adjacentTo(long set) {
    long found = 0;
    for (long rest = set; rest != 0; rest &= rest - 1) {
      found |= adjacent[Long.numberOfTrailingZeros(rest)];
    }
    return found;
  }

  boolean hasHyperedge(long one, long other) {
    for (int end = 0; end < hyperedges.length; end++) {
      if ((hyperedges[end] & ~one) == 0 && (hyperedges[end ^ 1] & ~other) == 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * The members to grow a set by: its simple neighbours, and the first of each hyperedge's far end.
   */
  long neighbours(long set, long adjacentToSet, long excluded) {
    long simple = adjacentToSet & ~excluded;
    long found = simple;
    for (int end = 0; end < hyperedges.length; end++) {
      long far = hyperedges[end ^ 1];
      if ((hyperedges[end] & ~set) == 0 && (far & (excluded | simple)) == 0) {
        found |= Long.lowestOneBit(far);
      }
    }
    return found;
  }
}
