package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.search.Hint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The user's hints, as they bear on the members of one block. */
final class JoinHints {
  private final List<FlatJoins.Part> parts;
  private final List<Hint> followed = new ArrayList<>();
  private final List<List<Integer>> orders = new ArrayList<>();
  private boolean keepsWrittenOrder;
  private long broadcast;
  private long notBroadcast;

  JoinHints(List<FlatJoins.Part> parts, Planning planning) {
    this.parts = parts;
    for (Hint hint : planning.settings().hints()) {
      if (follow(hint)) {
        followed.add(hint);
        planning.progress().follow(hint);
      }
    }
  }

  private boolean follow(Hint hint) {
    if (hint instanceof Hint.Broadcast forced) {
      broadcast |= named(forced.table());
      return named(forced.table()) != 0;
    }
    if (hint instanceof Hint.NoBroadcast forbidden) {
      notBroadcast |= named(forbidden.table());
      return named(forbidden.table()) != 0;
    }
    if (!(hint instanceof Hint.JoinOrder order)) {
      keepsWrittenOrder = true;
      return true;
    }
    List<Long> members = mapAll(order.tables(), this::named);
    if (members.contains(0L)) {
      return false;
    }
    if (members.stream().anyMatch(named -> Long.bitCount(named) > 1)
        || Set.copyOf(members).size() < members.size()) {
      throw new InvalidQueryException(
          "the hint \""
              + hint
              + "\" must name each table once; tell the readings of one table apart by their aliases");
    }
    orders.add(mapAll(members, Long::numberOfTrailingZeros));
    return true;
  }

  private long named(String name) {
    long byAlias = 0;
    long byTable = 0;
    for (int member = 0; member < parts.size(); member++) {
      LogicalNode node = parts.get(member).node();
      while (node.inputs().size() == 1 && !(node instanceof Rename)) {
        node = node.input();
      }
      if (node instanceof Scan scan) {
        byAlias |= isNamed(scan.alias(), name) ? 1L << member : 0;
        byTable |= isNamed(scan.table().name(), name) ? 1L << member : 0;
      } else if (node instanceof Rename reader) {
        byAlias |= isNamed(reader.name(), name) ? 1L << member : 0;
      }
    }
    return byAlias != 0 ? byAlias : byTable;
  }

  private static boolean isNamed(String own, String name) {
    return Names.fold(own).equals(Names.fold(name));
  }

  /** Leaves the graph only the hinted orders. */
  void restrict(JoinGraph graph) {
    orders.forEach(graph::force);
    if (keepsWrittenOrder) {
      graph.force(graph.legalOrder(IntStream.range(0, parts.size()).boxed().toList()));
    }
  }

  boolean mustBroadcast(SubJoin input) {
    return isOneOf(input, broadcast);
  }

  boolean mustNotBroadcast(SubJoin input) {
    return isOneOf(input, notBroadcast);
  }

  private static boolean isOneOf(SubJoin input, long members) {
    return (input.members & members) != 0 && Long.bitCount(input.members) == 1;
  }

  /** The hints that name members of this block. */
  List<Hint> followed() {
    return followed;
  }
}
