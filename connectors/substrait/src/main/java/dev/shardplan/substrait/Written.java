package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An expression that has been written. Substrait converts nothing by itself, so each knows its
 * type.
 *
 * @param constant its value, if it is a literal
 */
record Written(Expression message, Type type, boolean nullable, @Nullable Literal constant) {
  Written(Expression.Builder message, Type type, boolean nullable) {
    this(message.build(), type, nullable, null);
  }

  static Written of(@Nullable Object value) {
    return of(Literal.of(value));
  }

  static Written of(Literal literal) {
    return literal(literal.value(), LiteralWriter.typeOf(literal));
  }

  static Written months(int months) {
    Expression.Builder interval = Expression.newBuilder();
    interval
        .getLiteralBuilder()
        .getIntervalYearToMonthBuilder()
        .setYears(months / 12)
        .setMonths(months % 12);
    return new Written(interval, Type.INTERVAL, false);
  }

  private static Written literal(@Nullable Object value, Type type) {
    return new Written(
        Expression.newBuilder().setLiteral(LiteralWriter.literal(value, type)).build(),
        type,
        value == null,
        new Literal(value, type));
  }

  @Nullable Object value() {
    return constant == null ? null : constant.value();
  }

  /** This under a written type. The conversion must need no rounding. */
  Written as(Type other) {
    if (type.equals(other)) {
      return this;
    }
    if (type.equals(Type.NULL) || (constant != null && constant.isNull())) {
      return literal(null, other);
    }
    if (type.contains(Type.TIMESTAMPTZ::equals) != other.contains(Type.TIMESTAMPTZ::equals)) {
      throw TypeWriter.refusal("a conversion from " + type + " to " + other + " without a zone");
    }
    Literal converted =
        constant == null ? null : Evaluator.constant(new Cast(constant, other)).orElse(null);
    if (converted != null) {
      return literal(converted.value(), other);
    }
    // A cast of a bare text would fail when it is read, though no row may ever reach it.
    Written input = value() instanceof String ? when(List.of(of(true), this, this), type) : this;
    return new Written(
        Expression.newBuilder()
            .setCast(
                Expression.Cast.newBuilder()
                    .setInput(input.message)
                    .setType(TypeWriter.type(other, nullable))
                    .setFailureBehavior(
                        Expression.Cast.FailureBehavior.FAILURE_BEHAVIOR_THROW_EXCEPTION)),
        other,
        nullable);
  }

  /** The narrowest decimal type that holds this exact number. */
  Type decimalType() {
    return value() instanceof Long whole
        ? TypeWriter.exactly(BigDecimal.valueOf(whole))
        : type.equals(Type.NULL)
            ? TypeWriter.decimal(1, 0)
            : TypeWriter.decimal(type.wholeDigits(), type.scale());
  }

  Written asDecimal() {
    return as(decimalType());
  }

  /** The written type that all these values can take. */
  static Type commonType(List<Written> values) {
    Type common = Type.NULL;
    for (Written value : values) {
      common =
          common
              .commonWith(value.type)
              .orElseThrow(
                  () -> TypeWriter.refusal("a mixture of " + mapAll(values, Written::type)));
    }
    return commonType(values, common);
  }

  /** The written type that these values take where ours is the given one. */
  static Type commonType(List<Written> values, Type ours) {
    return TypeWriter.common(
        mapAll(values, ours.kind() == Type.Kind.DECIMAL ? Written::decimalType : Written::type),
        ours);
  }

  /** The values in a type in which they compare as ours do: a real would round an integer. */
  static List<Written> alike(List<Written> values) {
    Type common = commonType(values);
    boolean rounds =
        common.equals(Type.REAL) && values.stream().anyMatch(value -> !value.type.fitsIn(common));
    return allAs(values, rounds ? Type.DOUBLE : common);
  }

  static List<Written> allAs(List<Written> values, Type type) {
    return mapAll(values, value -> value.as(type));
  }

  static boolean anyNullable(List<Written> values) {
    return values.stream().anyMatch(Written::nullable);
  }

  /** A CASE, from each branch's condition and result in turn, and last the ELSE result. */
  static Written when(List<Written> operands, Type ours) {
    int last = operands.size() - 1;
    List<Written> results =
        IntStream.rangeClosed(0, last)
            .filter(i -> i % 2 == 1 || i == last)
            .mapToObj(operands::get)
            .toList();
    Type type = commonType(results, ours);
    Expression.IfThen.Builder branches =
        Expression.IfThen.newBuilder().setElse(operands.get(last).as(type).message);
    for (int i = 0; i < last; i += 2) {
      branches.addIfs(
          Expression.IfThen.IfClause.newBuilder()
              .setIf(operands.get(i).as(Type.BOOLEAN).message)
              .setThen(operands.get(i + 1).as(type).message));
    }
    return new Written(Expression.newBuilder().setIfThen(branches), type, anyNullable(results));
  }
}
