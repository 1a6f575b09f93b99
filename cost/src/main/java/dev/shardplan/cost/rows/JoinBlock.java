package dev.shardplan.cost.rows;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Up to 64 relations whose joins the search may order freely. Sets of members are the bits of a
 * {@code long}.
 *
 * <p>A member is free, or attached: the right input of an outer, semi, anti or mark join. In a set
 * with no free member, the first member's own join is still to come.
 */
public final class JoinBlock {
  public static final int MOST_MEMBERS = Long.SIZE;

  /**
   * One relation.
   *
   * @param attachment the join whose right input it is, or null if it is free
   */
  public record Member(LogicalNode node, RelationEstimate estimate, @Nullable Join attachment) {}

  private final ImmutableList<Member> members;
  private final ImmutableList<ImmutableList<Column>> equalColumns;
  private final ImmutableList<Expression> predicates;
  private final Map<Column, Integer> owners = new HashMap<>();
  private final EquivalenceClasses<Column> classes = new EquivalenceClasses<>();
  private final long free;

  /** The conjuncts are those of the inner joins, and hold of the block's result. */
  public JoinBlock(List<Member> members, List<Expression> conjuncts) {
    checkArgument(members.size() <= MOST_MEMBERS, "too many members");
    this.members = ImmutableList.copyOf(members);
    long freeMembers = 0;
    for (int i = 0; i < members.size(); i++) {
      for (Column column : members.get(i).node.columns()) {
        owners.put(column, i);
      }
      Join attachment = members.get(i).attachment;
      if (attachment == null) {
        freeMembers |= 1L << i;
      } else if (attachment.mark() != null) {
        owners.put(attachment.mark(), i);
      }
    }
    this.free = freeMembers;
    this.predicates = keepIf(conjuncts, conjunct -> !merge(conjunct));
    this.equalColumns =
        mapAll(
            classes.all(),
            equal -> ImmutableList.sortedCopyOf(Comparator.comparingInt(this::ownerOf), equal));
  }

  /**
   * Takes an equality of two free members' columns into the classes, if each keeps one column a
   * member.
   */
  private boolean merge(Expression conjunct) {
    List<Column> ends = EquivalenceClasses.equatedBy(conjunct);
    if (ends.isEmpty()) {
      return false;
    }
    if ((membersOf(classOf(ends.get(0))) & membersOf(classOf(ends.get(1)))) == 0
        && (membersOf(conjunct) & ~free) == 0) {
      classes.merge(ends.get(0), ends.get(1));
    }
    return classes.areEqual(ends.get(0), ends.get(1));
  }

  /** The column's class among the {@link #equalColumns}, in any order; or else itself alone. */
  public List<Column> classOf(Column column) {
    return classes.classOf(column);
  }

  public ImmutableList<Member> members() {
    return members;
  }

  public long all() {
    return -1L >>> (Long.SIZE - members.size());
  }

  /** The members that are not attached. */
  public long free() {
    return free;
  }

  /**
   * Classes of columns that are all equal, each of a different free member, in the members' order.
   */
  public ImmutableList<ImmutableList<Column>> equalColumns() {
    return equalColumns;
  }

  /** The other conjuncts. Each applies once all its members, and a free one, are joined. */
  public ImmutableList<Expression> predicates() {
    return predicates;
  }

  public int ownerOf(Column column) {
    return requireNonNull(owners.get(column));
  }

  /** The members whose columns the expression reads. */
  public long membersOf(Expression expression) {
    return expression instanceof Column column
        ? 1L << ownerOf(column)
        : membersOf(expression.operands());
  }

  public long membersOf(List<? extends Expression> expressions) {
    long set = 0;
    for (int i = 0; i < expressions.size(); i++) {
      set |= membersOf(expressions.get(i));
    }
    return set;
  }
}
