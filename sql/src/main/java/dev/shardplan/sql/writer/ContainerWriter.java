package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Writes the operators on arrays, jsonb and networks, which only PostgreSQL has as we do. */
final class ContainerWriter {
  private static final ImmutableSet<String> COMPARATORS =
      ImmutableSet.of("=", "<>", "<", "<=", ">", ">=");

  private final Dialect dialect;
  private final ExpressionWriter expressions;

  ContainerWriter(Dialect dialect, ExpressionWriter expressions) {
    this.dialect = dialect;
    this.expressions = expressions;
  }

  Term write(Call call) {
    Declined.unless(dialect == Dialect.POSTGRESQL);
    String name = call.function().name();
    List<Expression> operands = call.operands();
    SqlText sql =
        switch (name) {
          case "->", "->>", "#>", "#>>" -> infix(name, typed(operands));
          case "?", "?|", "?&" -> infix(name.replace("?", SqlText.PLAIN_MARK), typed(operands));
          case "@>", "<@", "&&", "<<", "<<=", ">>", ">>=" -> infix(name, alike(operands));
          case "jsonb_typeof", "cardinality", "masklen" -> applied(name, operands);
          case "array" ->
              dialect.cast(
                  SqlText.of("ARRAY[%s]", SqlText.join(", ", typed(operands))), call.type());
          case "compare_any" -> quantified("ANY", operands);
          case "compare_all" -> quantified("ALL", operands);
          default -> throw new Declined();
        };
    return new Term(sql, call.type());
  }

  /** Each in the type that picks the operator: an array of varchar is none of text. */
  private List<SqlText> typed(List<Expression> operands) {
    return mapAll(
        operands,
        operand -> dialect.cast(expressions.write(operand).sql(), operand.type().unlimited()));
  }

  private List<SqlText> alike(List<Expression> operands) {
    Type common =
        operands
            .get(0)
            .type()
            .commonWith(operands.get(1).type())
            .orElseThrow(Declined::new)
            .unlimited();
    return mapAll(operands, operand -> dialect.cast(expressions.write(operand).sql(), common));
  }

  private SqlText applied(String function, List<Expression> operands) {
    return SqlText.of(function + "(%s)", SqlText.join(", ", typed(operands)));
  }

  private static SqlText infix(String symbol, List<SqlText> sides) {
    return SqlText.of("(%s " + symbol + " %s)", sides.get(0), sides.get(1));
  }

  private SqlText quantified(String quantifier, List<Expression> operands) {
    String symbol =
        operands.get(0) instanceof Literal literal ? String.valueOf(literal.value()) : "";
    Declined.unless(COMPARATORS.contains(symbol));
    Term value = expressions.write(operands.get(1));
    return SqlText.of(
        "(%s " + symbol + " " + quantifier + " (%s))",
        symbol.equals("=") || symbol.equals("<>") ? value.sql() : expressions.ordered(value),
        expressions.write(operands.get(2)).sql());
  }
}
