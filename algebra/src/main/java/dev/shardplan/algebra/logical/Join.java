package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.NullAnalysis;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A join of two inputs whose roles differ. Unless it is a full join, the right input may read the
 * left row's columns, as a correlated subquery or a LATERAL table does.
 */
public final class Join extends LogicalNode {
  private final JoinKind kind;
  private final Expression condition;
  private final Expression test;
  private final @Nullable Column mark;

  public Join(
      JoinKind kind,
      LogicalNode left,
      LogicalNode right,
      Expression condition,
      Expression test,
      @Nullable Column mark) {
    super(ImmutableList.of(left, right));
    checkArgument((mark != null) == (kind == JoinKind.MARK), "only a mark join has a mark");
    checkArgument(kind.hasTest() || test.equals(Literal.TRUE), "a %s join has no test", kind);
    this.kind = kind;
    this.condition = condition;
    this.test = test;
    this.mark = mark;
  }

  public Join(JoinKind kind, LogicalNode left, LogicalNode right, Expression condition) {
    this(kind, left, right, condition, Literal.TRUE, null);
  }

  public JoinKind kind() {
    return kind;
  }

  public LogicalNode left() {
    return inputs().get(0);
  }

  public LogicalNode right() {
    return inputs().get(1);
  }

  public Expression condition() {
    return condition;
  }

  /** The three-valued test of a mark or null-aware anti join; TRUE for the other kinds. */
  public Expression test() {
    return test;
  }

  public @Nullable Column mark() {
    return mark;
  }

  /** Whether the right input reads the left row. */
  public boolean isDependent() {
    return !Collections.disjoint(left().columns(), right().freeColumns());
  }

  /** Whether no left row can have two matches. */
  public boolean matchesAtMostOnce() {
    LogicalProperties matches = right().properties();
    return matches
        .dependencies()
        .isKey(
            left().columns(),
            left().columns(),
            concat(Junction.conjuncts(condition), matches.conjuncts()));
  }

  /**
   * Whether {@code a LEFT (b LEFT c ON q) ON p} equals {@code (a LEFT b ON p) LEFT c ON q}: it does
   * if {@code p} reads nothing of {@code c}, and {@code q} rejects NULLs from {@code b}.
   */
  public static boolean areAssociative(Expression p, Expression q, Set<Column> b, Set<Column> c) {
    return p.isMovable() && q.isMovable() && !p.readsAny(c) && NullAnalysis.rejectsNulls(q, b);
  }

  /** This join of other inputs on another condition. */
  public Join with(LogicalNode newLeft, LogicalNode newRight, Expression newCondition) {
    return new Join(kind, newLeft, newRight, newCondition, test, mark);
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Join(
        kind,
        newInputs.get(0),
        newInputs.get(1),
        mapping.expression(condition),
        mapping.expression(test),
        mark == null ? null : mapping.column(mark));
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of(condition, test);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.join(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return kind == JoinKind.FULL ? List.of() : List.of(left());
  }

  @Override
  List<?> definition() {
    return Arrays.asList(kind, condition, test, mark);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    if (kind.keepsRight()) {
      return inputColumnsAnd(right().columns().asList());
    }
    return mark == null ? left().columns() : inputColumnsAnd(ImmutableList.of(mark));
  }
}
