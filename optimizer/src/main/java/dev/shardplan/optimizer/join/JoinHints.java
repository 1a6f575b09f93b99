package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.search.Hint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The user's hints, as they bear on the members of one block. */
public final class JoinHints {
  private final List<Hint> followed = new ArrayList<>();
  private final List<List<Integer>> orders = new ArrayList<>();
  private boolean keepsWrittenOrder;
  private long broadcast;
  private long notBroadcast;

  JoinHints(List<FlatJoins.Part> parts, List<Hint> hints) {
    for (Hint hint : hints) {
      List<Integer> named = membersOf(hint, parts);
      long members = named.stream().mapToLong(member -> 1L << member).sum();
      keepsWrittenOrder |= hint instanceof Hint.WrittenOrder;
      broadcast |= hint instanceof Hint.Broadcast ? members : 0;
      notBroadcast |= hint instanceof Hint.NoBroadcast ? members : 0;
      if (!named.isEmpty()) {
        followed.add(hint);
        if (hint instanceof Hint.JoinOrder) {
          orders.add(named);
        }
      }
    }
  }

  /**
   * Refuses a form of the query that would evade a hint, because it does not join the hint's
   * tables.
   *
   * @throws InvalidQueryException naming the hint
   */
  public static void checkFit(List<Hint> hints, LogicalNode root) {
    if (hints.isEmpty()) {
      return;
    }
    List<FlatJoins> blocks =
        mapAll(keepIf(Subplans.nodes(root), JoinPlanner::takes), FlatJoins::of);
    for (Hint hint : keepIf(hints, any -> !(any instanceof Hint.Index))) {
      List<FlatJoins> fitting = keepIf(blocks, block -> !membersOf(hint, block.parts()).isEmpty());
      if (fitting.isEmpty() && !(hint instanceof Hint.WrittenOrder)) {
        throw refusal(
            hint,
            "fits no join of the query: its tables must be inputs of one tree of joins, which the query needs");
      }
      if (hint instanceof Hint.JoinOrder
          && Iterables.any(fitting, block -> block.parts().size() > JoinBlock.MOST_MEMBERS)) {
        throw refusal(
            hint,
            "cannot be followed in a join of more than "
                + JoinBlock.MOST_MEMBERS
                + " tables; write them in that order, and ask for the written order");
      }
    }
  }

  /** The members that the hint names, in its order; none unless it finds all of its tables. */
  private static List<Integer> membersOf(Hint hint, List<FlatJoins.Part> parts) {
    if (hint instanceof Hint.Broadcast forced) {
      return named(forced.table(), parts);
    }
    if (hint instanceof Hint.NoBroadcast forbidden) {
      return named(forbidden.table(), parts);
    }
    List<List<Integer>> tables =
        hint instanceof Hint.JoinOrder order
            ? mapAll(order.tables(), table -> named(table, parts))
            : List.of();
    if (tables.contains(List.<Integer>of())) {
      return List.of();
    }
    List<Integer> members = ImmutableList.copyOf(Iterables.concat(tables));
    if (members.size() > tables.size() || Set.copyOf(members).size() < members.size()) {
      throw refusal(
          hint,
          "names a table that the join reads more than once; tell the readings apart by their aliases");
    }
    return members;
  }

  private static List<Integer> named(String name, List<FlatJoins.Part> parts) {
    List<Integer> byAlias = new ArrayList<>();
    List<Integer> byTable = new ArrayList<>();
    for (int member = 0; member < parts.size(); member++) {
      LogicalNode node = parts.get(member).node();
      while (node.inputs().size() == 1
          && !(node instanceof CteReference)
          && !isForeign(node, name)) {
        node = node.input();
      }
      if (isForeign(node, name)
          || (node instanceof Scan scan && isNamed(scan.alias(), name))
          || (node instanceof CteReference reader && isNamed(reader.name(), name))) {
        byAlias.add(member);
      } else if (node instanceof Scan scan && isNamed(scan.table().name(), name)) {
        byTable.add(member);
      }
    }
    return byAlias.isEmpty() ? byTable : byAlias;
  }

  private static boolean isForeign(LogicalNode node, String name) {
    return node instanceof Foreign foreign && isNamed(foreign.operator().name(), name);
  }

  private static boolean isNamed(String own, String name) {
    return Names.fold(own).equals(Names.fold(name));
  }

  private static InvalidQueryException refusal(Hint hint, String reason) {
    return new InvalidQueryException("the hint \"" + hint + "\" " + reason);
  }

  /** Leaves the graph only the hinted orders. */
  void restrict(JoinGraph graph) {
    orders.forEach(graph::force);
    if (keepsWrittenOrder) {
      graph.force(graph.legalOrder(IntStream.range(0, graph.size()).boxed().toList()));
    }
  }

  boolean mustBroadcast(SubJoin input) {
    return (input.members & broadcast) != 0 && Long.bitCount(input.members) == 1;
  }

  /** A join of the table would copy its rows just the same. */
  boolean mustNotBroadcast(SubJoin input) {
    return (input.members & notBroadcast) != 0;
  }

  /** The hints that name members of this block. */
  List<Hint> followed() {
    return followed;
  }
}
