package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which columns a sub-join must still carry, and so how wide its rows are. */
final class CarriedColumns {
  private final long free;
  private final Column[] columns;
  private final double[] widths;
  private final long[] owners;

  /** The members of the joins and predicates that read each column. */
  private final long[] readers;

  private final boolean[] neededAbove;

  /** The members of each column's class of equal columns, of which only the first is carried. */
  private final long[] classMembers;

  /** Marks come last, and exist only once their join is done. */
  private final int firstMark;

  CarriedColumns(JoinBlock block, List<? extends List<Column>> available, Set<Column> needed) {
    free = block.free();
    List<Column> all = new ArrayList<>();
    available.forEach(all::addAll);
    firstMark = all.size();
    for (JoinBlock.Member member : block.members()) {
      if (member.attachment() != null && member.attachment().mark() != null) {
        all.add(member.attachment().mark());
      }
    }
    columns = all.toArray(new Column[0]);
    widths = new double[columns.length];
    owners = new long[columns.length];
    readers = new long[columns.length];
    neededAbove = new boolean[columns.length];
    classMembers = new long[columns.length];
    Map<Column, Integer> positions = Maps.newHashMapWithExpectedSize(columns.length);
    for (int i = 0; i < columns.length; i++) {
      int owner = block.ownerOf(columns[i]);
      widths[i] = block.members().get(owner).estimate().column(columns[i]).width();
      owners[i] = 1L << owner;
      neededAbove[i] = needed.contains(columns[i]);
      positions.put(columns[i], i);
    }
    for (Expression predicate : block.predicates()) {
      mark(readers, predicate, block.membersOf(predicate), positions);
    }
    for (int member = 0; member < block.members().size(); member++) {
      Join attachment = block.members().get(member).attachment();
      if (attachment != null) {
        mark(readers, attachment.condition(), 1L << member, positions);
        mark(readers, attachment.test(), 1L << member, positions);
      }
    }
    for (List<Column> equal : block.equalColumns()) {
      long members = block.membersOf(equal);
      for (Column column : equal) {
        mark(classMembers, column, members, positions);
      }
    }
  }

  private static void mark(
      long[] sets, Expression read, long members, Map<Column, Integer> positions) {
    if (read instanceof Column column) {
      sets[requireNonNull(positions.get(column))] |= members;
    }
    for (int i = 0; i < read.operands().size(); i++) {
      mark(sets, read.operands().get(i), members, positions);
    }
  }

  private boolean carries(long set, int column) {
    long owner = owners[column];
    if ((owner & set) == 0) {
      return false;
    }
    // Until a set has been joined to a free member, predicates within it are still to come.
    if (set == owner || (set & free) == 0) {
      return column < firstMark;
    }
    long equal = classMembers[column];
    return neededAbove[column]
        || (readers[column] & ~set) != 0
        || ((equal & ~set) != 0 && Long.lowestOneBit(equal & set) == owner);
  }

  double width(long set) {
    double width = 0;
    for (int i = 0; i < widths.length; i++) {
      if (carries(set, i)) {
        width += widths[i];
      }
    }
    return width;
  }

  ImmutableList<Column> columns(long set) {
    ImmutableList.Builder<Column> carried = ImmutableList.builder();
    for (int i = 0; i < columns.length; i++) {
      if (carries(set, i)) {
        carried.add(columns[i]);
      }
    }
    return carried.build();
  }
}
