package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns an expression into a tree of closures. */
final class EvaluatorCompiler implements Expression.Visitor<Evaluator> {
  private static final int MOST_FRUGAL_CHARACTERS = 2_000;
  private static final int MOST_FRUGAL_DIGITS = 200;

  private final ToIntFunction<Column> positions;
  private final boolean isFrugal;

  EvaluatorCompiler(ToIntFunction<Column> positions, boolean isFrugal) {
    this.positions = positions;
    this.isFrugal = isFrugal;
  }

  private Evaluator[] operands(Expression expression) {
    Evaluator[] operands = new Evaluator[expression.operands().size()];
    for (int i = 0; i < operands.length; i++) {
      operands[i] = expression.operands().get(i).accept(this);
    }
    return operands;
  }

  /** A whole number counts as a length where the function builds text of that length. */
  private static void checkFrugal(boolean buildsText, @Nullable Object... values) {
    for (Object value : values) {
      if ((value instanceof String text && text.length() > MOST_FRUGAL_CHARACTERS)
          || (value instanceof Long count && buildsText && count > MOST_FRUGAL_CHARACTERS)
          || (value instanceof BigDecimal number
              && Math.max(number.precision(), Math.abs(number.scale())) > MOST_FRUGAL_DIGITS)) {
        throw new EvaluationException("the value is too long to work out while planning");
      }
    }
  }

  /** NULL in, NULL out. */
  private Evaluator strict(Expression operand, UnaryOperator<Object> operation) {
    Evaluator input = operand.accept(this);
    return row -> {
      Object value = input.evaluate(row);
      return value == null ? null : operation.apply(value);
    };
  }

  @Override
  public Evaluator column(Column column) {
    int position = positions.applyAsInt(column);
    return row -> row[position];
  }

  @Override
  public Evaluator literal(Literal literal) {
    Object value = literal.value();
    return row -> value;
  }

  @Override
  public Evaluator call(Call call) {
    Evaluator[] operands = operands(call);
    ScalarFunction function = call.function();
    Type type = call.type();
    return row -> {
      @Nullable Object[] values = new Object[operands.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = operands[i].evaluate(row);
        if (values[i] == null && function.isStrict()) {
          return null;
        }
      }
      if (isFrugal) {
        checkFrugal(function.buildsText(), values);
      }
      try {
        Object result = function.apply(new Arguments(values, call.operands()));
        if (isFrugal) {
          checkFrugal(false, result);
        }
        if (result instanceof Long whole) {
          Casts.checkRange(whole, type);
        }
        return result;
      } catch (ArithmeticException | DateTimeException e) {
        throw new EvaluationException("the result of " + call + " is out of range for " + type);
      } catch (RuntimeException e) {
        // While planning, a user's function may be given a constant that no row would bring it.
        throw isFrugal && !(e instanceof ShardplanException)
            ? new EvaluationException(e.toString())
            : e;
      }
    };
  }

  @Override
  public Evaluator comparison(Comparison comparison) {
    Evaluator left = comparison.left().accept(this);
    Evaluator right = comparison.right().accept(this);
    Comparison.Comparator comparator = comparison.comparator();
    Type type = comparison.left().type();
    return row -> {
      Object a = left.evaluate(row);
      Object b = right.evaluate(row);
      if (a != null && b != null) {
        return comparator.holds(type, a, b);
      }
      if (!comparator.isNullSafe()) {
        return null;
      }
      return (a == b) == (comparator == Comparison.Comparator.NOT_DISTINCT);
    };
  }

  @Override
  public Evaluator junction(Junction junction) {
    Evaluator[] operands = operands(junction);
    boolean decisive = junction.connective() == Junction.Connective.OR;
    return row -> {
      Boolean result = !decisive;
      for (Evaluator operand : operands) {
        Object value = operand.evaluate(row);
        if (value == null) {
          result = null;
        } else if ((Boolean) value == decisive) {
          return value;
        }
      }
      return result;
    };
  }

  @Override
  public Evaluator not(Not not) {
    return strict(not.operand(), value -> !(Boolean) value);
  }

  @Override
  public Evaluator isNull(IsNull isNull) {
    Evaluator operand = isNull.operand().accept(this);
    return row -> operand.evaluate(row) == null;
  }

  @Override
  public Evaluator inList(InList inList) {
    Set<Object> keys = new HashSet<>(mapAll(inList.values(), Values::key));
    return strict(inList.operand(), value -> keys.contains(Values.key(value)));
  }

  @Override
  public Evaluator like(Like like) {
    if (!like.canFail()
        && like.pattern() instanceof Literal literal
        && literal.value() instanceof String text) {
      LikePattern pattern = new LikePattern(text);
      return strict(like.operand(), value -> matches(pattern, (String) value));
    }
    Evaluator[] operands = operands(like);
    return row -> {
      if (operands[0].evaluate(row) instanceof String text
          && operands[1].evaluate(row) instanceof String pattern) {
        return matches(new LikePattern(pattern), text);
      }
      return null;
    };
  }

  private boolean matches(LikePattern pattern, String text) {
    if (isFrugal) {
      checkFrugal(false, text);
    }
    return pattern.matches(text);
  }

  @Override
  public Evaluator caseWhen(Case caseWhen) {
    Evaluator[] operands = operands(caseWhen);
    return row -> {
      for (int i = 0; i + 1 < operands.length; i += 2) {
        if (operands[i].evaluate(row) instanceof Boolean truth && truth) {
          return operands[i + 1].evaluate(row);
        }
      }
      return operands[operands.length - 1].evaluate(row);
    };
  }

  @Override
  public Evaluator coalesce(Coalesce coalesce) {
    Evaluator[] operands = operands(coalesce);
    return row -> {
      for (Evaluator operand : operands) {
        Object value = operand.evaluate(row);
        if (value != null) {
          return value;
        }
      }
      return null;
    };
  }

  @Override
  public Evaluator cast(Cast cast) {
    Type from = cast.operand().type();
    return strict(cast.operand(), value -> Casts.cast(value, from, cast.type()));
  }
}
