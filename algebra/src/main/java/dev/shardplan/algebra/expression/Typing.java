package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Type.Kind;
import dev.shardplan.algebra.type.Values;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The typing rules that every front end shares: each method checks its operands and adds the
 * conversions that PostgreSQL would. A text constant takes the type of what it meets.
 */
public final class Typing {
  /** {@code lower(text)}, by which a citext compares. */
  public static final ScalarFunction LOWER =
      new ScalarFunction(
              "lower",
              Signature.of(Type.VARCHAR, Signature.Parameter.TEXT),
              in -> new Citext(in.text(0)).folded())
          .neverFailing();

  private Typing() {}

  public static Expression condition(Expression expression) {
    if (expression.type().kind() != Kind.BOOLEAN && !isUntyped(expression)) {
      throw new TypeMismatchException(
          "expected a condition, but " + expression + " is " + expression.type());
    }
    return convert(expression, Type.BOOLEAN);
  }

  public static Expression text(Expression expression) {
    if (!expression.type().isText()
        && !expression.type().equals(Type.CITEXT)
        && !isUntyped(expression)) {
      throw new TypeMismatchException(
          "expected text, but " + expression + " is " + expression.type());
    }
    return convert(expression, Type.VARCHAR);
  }

  /** A citext is matched without regard to case. */
  public static Like like(Expression operand, Expression pattern) {
    UnaryOperator<Expression> fold =
        operand.type().equals(Type.CITEXT)
                || (isUntyped(operand) && pattern.type().equals(Type.CITEXT))
            ? text -> new Call(LOWER, List.of(text))
            : UnaryOperator.identity();
    Expression written = fold.apply(text(pattern));
    return new Like(
        fold.apply(text(operand)),
        Evaluator.constant(written).map(Expression.class::cast).orElse(written));
  }

  public static Comparison compare(Comparator comparator, Expression left, Expression right) {
    Type common = comparedType(ImmutableList.of(left, right));
    if (comparator.needsOrder() && !common.isOrdered()) {
      throw new TypeMismatchException(
          "opaque values have no order, so " + comparator.symbol() + " does not apply");
    }
    if (common.kind() == Kind.TIMESTAMPTZ) {
      Literal local = asLocalTime(left.type().isDateOrTimestamp() ? right : left);
      if (local != null && left.type().isDateOrTimestamp()) {
        return compare(comparator, left, local);
      }
      if (local != null && right.type().isDateOrTimestamp()) {
        return compare(comparator, local, right);
      }
    }
    return new Comparison(
        comparator,
        comparable(unpadded(left, right), common),
        comparable(unpadded(right, left), common));
  }

  /**
   * A constant instant as the local time that compares alike, which spares the other side a cast
   * and so keeps it visible to pruning, estimates and indexes.
   */
  private static @Nullable Literal asLocalTime(Expression instant) {
    return Evaluator.constant(instant)
        .filter(constant -> constant.type().kind() == Kind.TIMESTAMPTZ)
        .map(Literal::value)
        .filter(value -> !Values.hasNanoseconds(value))
        .flatMap(value -> TimeZones.unambiguousLocalTime((Instant) value, instant.type().zone()))
        .map(Literal::of)
        .orElse(null);
  }

  /**
   * Trailing blanks do not count in a text constant or a {@code varchar(n)} that is compared with a
   * char. In a {@code text} they do.
   */
  private static Expression unpadded(Expression operand, Expression other) {
    boolean isVarchar = operand.type().kind() == Kind.VARCHAR && operand.type().precision() > 0;
    if (other.type().kind() == Kind.CHAR
        && (isVarchar || (operand instanceof Parameter && isUntyped(operand)))) {
      return cast(operand, new Type(Kind.CHAR, 0, 0));
    }
    return other.type().kind() == Kind.CHAR
            && operand.type().equals(Type.VARCHAR)
            && operand instanceof Literal literal
            && literal.value() instanceof String text
        ? Literal.of(other.type().fromText(text))
        : operand;
  }

  /** Refuses a value that can only be carried; the purpose completes "cannot ...". */
  public static void checkEquality(Expression value, String purpose) {
    if (!value.type().hasEquality()) {
      throw new TypeMismatchException(
          "cannot "
              + purpose
              + " "
              + value
              + ": values of the type "
              + value.type()
              + " can only be carried");
    }
  }

  /** The type in which values are compared. A real meets one other number as a double. */
  public static Type comparedType(List<Expression> operands) {
    for (Expression operand : operands) {
      checkEquality(operand, "compare");
    }
    Type common = commonType(operands, "compare");
    return common.equals(Type.REAL)
            && operands.size() == 2
            && !operands.stream()
                .allMatch(operand -> isUntyped(operand) || operand.type().equals(common))
        ? Type.DOUBLE
        : common;
  }

  /**
   * An IN test. As in PostgreSQL, its constants take one type with the operand, and each other item
   * is compared on its own. Those, and NULLs, become equalities beside the list.
   */
  public static Expression in(Expression operand, List<Expression> items) {
    List<Expression> constants = keepIf(items, item -> item.columns().isEmpty());
    List<Expression> tests = new ArrayList<>();
    if (!constants.isEmpty()) {
      tests.add(inConstants(operand, constants));
    }
    for (Expression item : keepIf(items, item -> !item.columns().isEmpty())) {
      tests.add(compare(Comparator.EQ, operand, item));
    }
    return Junction.or(tests);
  }

  /**
   * {@code x = ANY (array)} as a list, if its elements are known, since a list is what prunes
   * shards and what estimates know. Any other expression stays.
   */
  public static Expression asList(Expression expression) {
    if (expression instanceof Call call && isEqualToAny(call)) {
      Literal array = Evaluator.constant(call.operands().get(2)).orElse(null);
      Expression value = call.operands().get(1);
      if (array != null
          && array.value() instanceof List<?> elements
          && !elements.isEmpty()
          && array.type().element().kind() != Kind.ARRAY
          && !value.isVolatile()
          && !hasBlanksThatCount(elements, value)) {
        return in(
            value,
            elements.stream()
                .<Expression>map(item -> new Literal(item, array.type().element()))
                .toList());
      }
    }
    return expression;
  }

  /** A list of constants would lose them beside a char, as an array of text does not. */
  private static boolean hasBlanksThatCount(List<?> elements, Expression value) {
    return value.type().kind() == Kind.CHAR
        && elements.stream().anyMatch(item -> item instanceof String text && text.endsWith(" "));
  }

  /** Whether this is {@code x = ANY (array)}, whose operands are the operator, x and the array. */
  public static boolean isEqualToAny(Call call) {
    return call.function().name().equals("compare_any")
        && call.operands().size() == 3
        && call.operands().get(0).equals(Literal.of("="));
  }

  private static Expression inConstants(Expression operand, List<Expression> items) {
    Type common = comparedType(concat(ImmutableList.of(operand), items));
    Expression value = comparable(operand, common);
    List<Literal> constants = new ArrayList<>();
    List<Expression> tests = new ArrayList<>();
    for (Expression item : items) {
      Expression converted = comparable(unpadded(item, operand), common);
      Literal constant = Evaluator.constant(converted).orElse(null);
      if (constant != null && !constant.isNull()) {
        constants.add(constant);
      } else {
        tests.add(Comparison.equal(value, converted));
      }
    }
    if (!constants.isEmpty()) {
      tests.add(0, new InList(value, constants));
    }
    return Junction.or(tests);
  }

  /**
   * Integers and decimals compare exactly as they are, which keeps a column visible as a key. Only
   * what a double would round, or a type that must change, is converted.
   */
  private static Expression comparable(Expression operand, Type common) {
    return isExactBeside(operand.type(), common) ? operand : convert(operand, common.unlimited());
  }

  private static boolean isExactBeside(Type type, Type common) {
    return switch (common.kind()) {
      case REAL -> false;
      case DOUBLE ->
          type.kind() == Kind.REAL || type.kind() == Kind.INTEGER || type.kind() == Kind.SMALLINT;
      default -> type.isInteger();
    };
  }

  /** Whether values of these types meet as they are, so that {@link #compare} converts neither. */
  public static boolean areComparable(Type left, Type right) {
    return left.commonWith(right)
        .map(common -> common.equals(Type.REAL) && !left.equals(right) ? Type.DOUBLE : common)
        .filter(
            common ->
                Stream.of(left, right)
                    .allMatch(
                        type -> isExactBeside(type, common) || type.fitsIn(common.unlimited())))
        .isPresent();
  }

  /** A CASE from each branch's condition and result in turn, and last the ELSE result. */
  public static Case caseWhen(List<Expression> operands) {
    int last = operands.size() - 1;
    IntPredicate isResult = i -> i % 2 == 1 || i == last;
    Type common =
        commonType(
            IntStream.rangeClosed(0, last).filter(isResult).mapToObj(operands::get).toList(),
            "combine in a CASE");
    return new Case(
        common,
        IntStream.rangeClosed(0, last)
            .mapToObj(
                i ->
                    isResult.test(i)
                        ? convert(operands.get(i), common)
                        : condition(operands.get(i)))
            .toList());
  }

  public static Coalesce coalesce(List<Expression> operands) {
    Type common = commonType(operands, "combine in a COALESCE");
    return new Coalesce(common, mapAll(operands, operand -> convert(operand, common)));
  }

  /** An explicit cast. One of a text constant is done at once, so that a typo is found early. */
  public static Expression cast(Expression operand, Type type) {
    if (!Casts.exists(operand.type(), type)) {
      throw new TypeMismatchException(
          "cannot cast " + operand + " from " + operand.type() + " to " + type);
    }
    if (!isUntyped(operand)) {
      return operand.type().equals(type) ? operand : new Cast(operand, type);
    }
    if (operand instanceof Parameter parameter) {
      return new Parameter(parameter.name(), type);
    }
    Object value = ((Literal) operand).value();
    try {
      if (value != null && !type.isOrdered() && !type.equals(Type.JSON)) {
        throw new TypeMismatchException(
            "the text "
                + operand
                + " cannot be read as "
                + type
                + ", of whose values nothing is known;"
                + " declare the column's type, or let analyze find it");
      }
      return new Literal(value == null ? null : Casts.cast(value, operand.type(), type), type);
    } catch (EvaluationException e) {
      throw new TypeMismatchException(String.valueOf(e.getMessage()));
    }
  }

  /** Converts to a type that {@link #commonType} gave, unless the values already fit it. */
  public static Expression convert(Expression operand, Type type) {
    if (operand.type().fitsIn(type)
        && !(operand instanceof Literal && operand.type().kind() == Kind.NULL)) {
      return operand;
    }
    Expression cast = cast(operand, type);
    return operand instanceof Literal
        ? Evaluator.constant(cast).map(Expression.class::cast).orElse(cast)
        : cast;
  }

  /** The expression, with the zone given to its instants unless they have one of their own. */
  public static Expression inZone(Expression expression, ZoneId zone) {
    Type type = expression.type();
    return type.kind() == Kind.TIMESTAMPTZ || type.isNested()
        ? convert(expression, type.inZone(zone))
        : expression;
  }

  /**
   * A replacement for an operand, widened if it is a narrower integer. A call takes its type from
   * its operands when a plan is read back, and would then overflow where the query does not.
   */
  public static Expression asWideAs(Expression operand, Expression replacement) {
    Type type = operand.type();
    return type.isInteger() && replacement.type().isInteger() && !type.fitsIn(replacement.type())
        ? new Cast(replacement, type)
        : replacement;
  }

  /** The type that all the expressions can take; the purpose completes "cannot ...". */
  public static Type commonType(List<? extends Expression> expressions, String purpose) {
    Type common = Type.NULL;
    Expression first = null;
    boolean hasTextConstant = false;
    for (Expression expression : expressions) {
      if (isUntyped(expression)) {
        hasTextConstant |= expression.type().isText();
        continue;
      }
      if (takesLabelsOfOthers(expression, expressions)) {
        continue;
      }
      Optional<Type> widened = common.commonWith(expression.type());
      if (widened.isEmpty()) {
        throw new TypeMismatchException(
            "cannot "
                + purpose
                + " "
                + first
                + " ("
                + common
                + ") and "
                + expression
                + " ("
                + expression.type()
                + ")");
      }
      common = widened.get();
      first = first == null ? expression : first;
    }
    if (!hasTextConstant) {
      return common;
    }
    return common.kind() == Kind.NULL ? Type.VARCHAR : common.unlimited();
  }

  /** A Java enum's constant is matched by its name with the labels of a column's enum. */
  private static boolean takesLabelsOfOthers(
      Expression expression, List<? extends Expression> others) {
    return expression.type().kind() == Kind.ENUM
        && expression instanceof Literal
        && others.stream()
            .anyMatch(other -> other.type().kind() == Kind.ENUM && !(other instanceof Literal));
  }

  /**
   * Whether this is a bare NULL, a text constant or a parameter, whose type its context decides.
   */
  public static boolean isUntyped(Expression expression) {
    return (expression instanceof Literal || expression instanceof Parameter)
        && (expression.type().kind() == Kind.NULL || expression.type().equals(Type.VARCHAR));
  }
}
