package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A logical operator with its inputs. Immutable, and equal only to itself. */
public abstract sealed class LogicalNode
    permits Scan,
        InlineRows,
        Filter,
        Project,
        CteReference,
        InnerJoin,
        Join,
        Aggregate,
        Window,
        SetOperation,
        Division,
        Sort,
        GroupLimit,
        GenericLimit,
        Generate,
        Recursion,
        WorkingTable,
        Barrier,
        Foreign {
  private final ImmutableList<LogicalNode> inputs;
  private final int depth;
  // Racy but safe: every thread computes the same immutable values.
  private @Nullable ImmutableSet<Column> columns;
  private @Nullable ImmutableSet<Column> freeColumns;
  private @Nullable LogicalProperties properties;

  /** Does something with each kind of operator. */
  public interface Visitor<R> {
    R scan(Scan scan);

    R inlineRows(InlineRows rows);

    R filter(Filter filter);

    R project(Project project);

    R cteReference(CteReference reference);

    R innerJoin(InnerJoin join);

    R join(Join join);

    R aggregate(Aggregate aggregate);

    R window(Window window);

    R setOperation(SetOperation operation);

    R division(Division division);

    R sort(Sort sort);

    R groupLimit(GroupLimit limit);

    R genericLimit(GenericLimit limit);

    R generate(Generate generate);

    R recursion(Recursion recursion);

    R workingTable(WorkingTable table);

    R barrier(Barrier barrier);

    R foreign(Foreign foreign);
  }

  LogicalNode(List<? extends LogicalNode> inputs) {
    this.inputs = ImmutableList.copyOf(inputs);
    int deepest = 0;
    for (int i = 0; i < this.inputs.size(); i++) {
      deepest = Math.max(deepest, this.inputs.get(i).depth);
    }
    this.depth = deepest + 1;
    Limits.PLAN_DEPTH.check(depth);
  }

  public final ImmutableList<LogicalNode> inputs() {
    return inputs;
  }

  /** The first input. */
  public final LogicalNode input() {
    return inputs.get(0);
  }

  /** The columns of each output row. */
  public final ImmutableSet<Column> columns() {
    ImmutableSet<Column> known = columns;
    if (known == null) {
      known = deriveColumns();
      columns = known;
    }
    return known;
  }

  /** The columns that this subplan reads but does not produce: those of an enclosing query. */
  public final ImmutableSet<Column> freeColumns() {
    ImmutableSet<Column> known = freeColumns;
    if (known == null) {
      Set<Column> free = new LinkedHashSet<>();
      for (LogicalNode input : inputs) {
        free.addAll(input.freeColumns());
      }
      expressions().forEach(expression -> expression.forEachColumn(free::add));
      for (int i = 0; i < inputs.size() && !free.isEmpty(); i++) {
        // A set walks the smaller of the two, which keeps a join of many inputs linear.
        free.removeAll(inputs.get(i).columns());
      }
      known = ImmutableSet.copyOf(free);
      freeColumns = known;
    }
    return known;
  }

  /** What the schema says of this operator's rows. */
  public final LogicalProperties properties() {
    LogicalProperties known = properties;
    if (known == null) {
      known = new LogicalProperties(this);
      properties = known;
    }
    return known;
  }

  /** Whether this operator may give other rows from the same ones. */
  public boolean isVolatile() {
    return Iterables.any(expressions(), Expression::isVolatile);
  }

  /** This operator over rewritten inputs, or this very object if none changed. */
  public final LogicalNode mapInputs(UnaryOperator<LogicalNode> rewrite) {
    LogicalNode[] changed = null;
    for (int i = 0; i < inputs.size(); i++) {
      LogicalNode input = rewrite.apply(inputs.get(i));
      if (changed == null && input != inputs.get(i)) {
        changed = inputs.toArray(new LogicalNode[0]);
      }
      if (changed != null) {
        changed[i] = input;
      }
    }
    return changed == null ? this : rebuild(ImmutableList.copyOf(changed), Mapping.IDENTITY);
  }

  public final LogicalNode withInputs(List<LogicalNode> replacements) {
    return replacements.equals(inputs) ? this : rebuild(replacements, Mapping.IDENTITY);
  }

  /** This operator with another first input. */
  public final LogicalNode withInput(LogicalNode first) {
    return withInputs(concat(List.of(first), inputs.subList(1, inputs.size())));
  }

  /** This operator over other inputs, with every column and expression that it holds mapped. */
  public abstract LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping);

  /** Everything that this operator evaluates or reads on its inputs' rows. */
  public abstract List<? extends Expression> expressions();

  public abstract <R> R accept(Visitor<R> visitor);

  abstract ImmutableSet<Column> deriveColumns();

  /** All that the operator holds beside its inputs. */
  abstract List<?> definition();

  /**
   * The inputs of which each output row shows one row, unpadded, so that what holds of them holds
   * here.
   */
  List<LogicalNode> shownInputs() {
    return ImmutableList.of();
  }

  final ImmutableSet<Column> inputColumnsAnd(List<Column> more) {
    return ImmutableSet.<Column>builder().addAll(input().columns()).addAll(more).build();
  }
}
