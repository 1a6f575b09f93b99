package dev.shardplan.optimizer.join;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The equalities that a block's joins can hash and shuffle on. Each key is known by the number of
 * its <em>class</em>: a set of columns that inner joins make equal, or one other expression.
 */
final class JoinKeys {
  /** An equality between two classes that does not make them one, such as an outer join's. */
  record Edge(
      Comparison equality,
      Operator.JoinKey key,
      long leftMembers,
      long rightMembers,
      int leftClass,
      int rightClass) {}

  static final int CLASSES_WITH_A_BIT = Long.SIZE - 1;

  private final JoinBlock block;
  private final Set<Column> needed;
  private final BitSet neededAbove = new BitSet();
  private final Map<Expression, Integer> classOf = new HashMap<>();
  private final List<List<? extends Expression>> classes = new ArrayList<>();

  /** For each class, the members of all joins that have it as a key. */
  private long[] users;

  /** The members of each class of equal columns; those classes are numbered first. */
  final long[] equalMembers;

  final Edge[] innerEdges;

  /** For each attached member, the keys of its join. */
  final Edge[][] attachedEdges;

  JoinKeys(JoinBlock block, Set<Column> needed) {
    this.block = block;
    this.needed = needed;
    equalMembers = new long[block.equalColumns().size()];
    for (List<Column> equal : block.equalColumns()) {
      equalMembers[classes.size()] = block.membersOf(equal);
      equal.forEach(column -> classOf.put(column, classes.size()));
      add(equal);
    }
    users = equalMembers.clone();
    innerEdges = edges(block.predicates(), 0);
    attachedEdges = new Edge[block.members().size()][];
    for (int member = 0; member < attachedEdges.length; member++) {
      Join attachment = block.members().get(member).attachment();
      attachedEdges[member] =
          edges(
              attachment == null ? List.of() : Junction.conjuncts(attachment.condition()),
              1L << member);
    }
  }

  /** The edges among the conjuncts; for an attached member, those with it alone on the right. */
  private Edge[] edges(List<Expression> conjuncts, long attached) {
    List<Edge> edges = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      Comparison oriented = oriented(conjunct, attached);
      if (oriented != null) {
        long left = block.membersOf(oriented.left());
        long right = block.membersOf(oriented.right());
        Operator.JoinKey key =
            new Operator.JoinKey(
                oriented.left(), oriented.right(), oriented.comparator().isNullSafe());
        edges.add(
            new Edge(
                (Comparison) conjunct,
                key,
                left,
                right,
                use(key.left(), left | right),
                use(key.right(), left | right)));
      }
    }
    return edges.toArray(new Edge[0]);
  }

  /** The conjunct as a key, with the attached member, if there is one, on its right. */
  @Nullable Comparison oriented(Expression conjunct, long attached) {
    if (!(conjunct instanceof Comparison equality)
        || !equality.isEquality()
        || equality.isVolatile()) {
      return null;
    }
    long left = block.membersOf(equality.left());
    long right = block.membersOf(equality.right());
    if (left == 0 || right == 0 || (left & right) != 0) {
      return null;
    }
    return left == attached
        ? equality.mirrored()
        : attached == 0 || right == attached ? equality : null;
  }

  private int use(Expression key, long members) {
    int number = classOf(key);
    users[number] |= members;
    return number;
  }

  /** The class of an expression, which is a new one if no join has it as a key. */
  int classOf(Expression expression) {
    return classOf.computeIfAbsent(
        expression,
        unused -> {
          add(List.of(expression));
          users = Arrays.copyOf(users, classes.size());
          return classes.size() - 1;
        });
  }

  private void add(List<? extends Expression> members) {
    neededAbove.set(classes.size(), !Collections.disjoint(needed, members));
    classes.add(members);
  }

  /** Whether the block's reader gets a column of the class. */
  boolean isNeededAbove(int number) {
    return neededAbove.get(number);
  }

  boolean isAnyNeededAbove() {
    return !neededAbove.isEmpty();
  }

  /** Those of inner joins and of attached members. */
  List<Edge> allEdges() {
    return Stream.concat(Stream.of(innerEdges), Stream.of(attachedEdges).flatMap(Stream::of))
        .toList();
  }

  int count() {
    return classes.size();
  }

  List<? extends Expression> expressions(int number) {
    return classes.get(number);
  }

  /** A class in a set of classes. All but the first {@link #CLASSES_WITH_A_BIT} share one bit. */
  static long bitOf(int number) {
    return 1L << Math.min(number, CLASSES_WITH_A_BIT);
  }

  /** The classes of equal columns that have a bit, and members both in the set and outside it. */
  long openClasses(long set) {
    long open = 0;
    for (int number = Math.min(equalMembers.length, CLASSES_WITH_A_BIT) - 1;
        number >= 0;
        number--) {
      open =
          open << 1
              | ((equalMembers[number] & set) != 0 && (equalMembers[number] & ~set) != 0 ? 1 : 0);
    }
    return open;
  }

  long users(int number) {
    return users[number];
  }

  /** The column that stands for a class of equal columns within a set: its first member's. */
  Column representative(int number, long set) {
    long before = Long.lowestOneBit(equalMembers[number] & set) - 1;
    return block.equalColumns().get(number).get(Long.bitCount(equalMembers[number] & before));
  }
}
