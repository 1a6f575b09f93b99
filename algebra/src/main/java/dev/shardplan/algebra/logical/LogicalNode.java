package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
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
        Rename,
        InnerJoin,
        Join,
        Aggregate,
        Window,
        SetOperation,
        Division,
        Sort {
  private final ImmutableList<LogicalNode> inputs;
  // Racy but safe: every thread computes the same immutable values.
  private @Nullable ImmutableSet<Column> columns;
  private @Nullable ImmutableSet<Column> freeColumns;

  /** Does something with each kind of operator. */
  public interface Visitor<R> {
    R scan(Scan scan);

    R inlineRows(InlineRows rows);

    R filter(Filter filter);

    R project(Project project);

    R rename(Rename rename);

    R innerJoin(InnerJoin join);

    R join(Join join);

    R aggregate(Aggregate aggregate);

    R window(Window window);

    R setOperation(SetOperation operation);

    R division(Division division);

    R sort(Sort sort);
  }

  LogicalNode(List<? extends LogicalNode> inputs) {
    this.inputs = ImmutableList.copyOf(inputs);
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
      inputs.forEach(input -> free.addAll(input.freeColumns()));
      expressions().forEach(expression -> expression.forEachColumn(free::add));
      if (!free.isEmpty()) {
        inputs.forEach(input -> free.removeIf(input.columns()::contains));
      }
      known = ImmutableSet.copyOf(free);
      freeColumns = known;
    }
    return known;
  }

  /** This operator over rewritten inputs, or this very object if none changed. */
  public final LogicalNode mapInputs(UnaryOperator<LogicalNode> rewrite) {
    return withInputs(mapAll(inputs, rewrite));
  }

  public final LogicalNode withInputs(List<LogicalNode> replacements) {
    return replacements.equals(inputs) ? this : rebuild(replacements, Mapping.IDENTITY);
  }

  /** This operator over other inputs, with every column and expression that it holds mapped. */
  public abstract LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping);

  /** Everything that this operator evaluates or reads on its inputs' rows. */
  public abstract List<? extends Expression> expressions();

  public abstract <R> R accept(Visitor<R> visitor);

  abstract ImmutableSet<Column> deriveColumns();

  final ImmutableSet<Column> inputColumnsAnd(List<Column> more) {
    return ImmutableSet.<Column>builder().addAll(input().columns()).addAll(more).build();
  }
}
