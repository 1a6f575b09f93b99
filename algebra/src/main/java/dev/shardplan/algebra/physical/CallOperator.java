package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.logical.ForeignOperator;
import java.util.List;

/** The operators that call what a query names: a table function, or an engine's own operator. */
public sealed interface CallOperator extends Operator {
  /** Gives each row of its input once beside each row of a table function, in their order. */
  record Generate(TableCall call) implements CallOperator {
    @Override
    public List<Expression> expressions() {
      return call.arguments();
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.generate(this);
    }
  }

  /**
   * The engine's own operator, on rows that its scope has brought together.
   *
   * @param results the new columns; beside them it gives its input's if it works row by row, and
   *     else its keys
   */
  record Foreign(
      ForeignOperator operator,
      ImmutableList<Column> keys,
      ImmutableList<Column> arguments,
      ImmutableList<Column> results)
      implements CallOperator {
    public boolean isPerRow() {
      return operator.scope() == ForeignOperator.Scope.ROW;
    }

    @Override
    public List<Column> expressions() {
      return concat(keys, arguments);
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.foreign(this);
    }
  }
}
