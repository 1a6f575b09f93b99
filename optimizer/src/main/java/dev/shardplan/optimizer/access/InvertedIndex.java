package dev.shardplan.optimizer.access;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.optimizer.search.AccessMethod;
import java.util.List;

/** PostgreSQL's GIN, on arrays and jsonb. */
public final class InvertedIndex implements AccessMethod {
  private static final ImmutableSet<String> OPERATORS =
      ImmutableSet.of("@>", "&&", "?", "?|", "?&");

  @Override
  public String name() {
    return "gin";
  }

  @Override
  public boolean finds(Expression conjunct, List<Column> indexed) {
    return conjunct instanceof Call call
        && OPERATORS.contains(call.function().name())
        && call.operands().get(0) instanceof Column column
        && indexed.contains(column)
        && call.operands().get(1).isConstant();
  }
}
