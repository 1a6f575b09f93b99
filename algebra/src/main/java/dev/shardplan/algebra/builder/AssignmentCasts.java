package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.StoredText;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Converts a value for the column that it is stored in, as PostgreSQL does. That is more than an
 * operator converts and less than a cast: numbers are rounded, but text is neither cut nor parsed.
 */
final class AssignmentCasts {
  private AssignmentCasts() {}

  /** The term in the column's type. No column has a default other than NULL. */
  static Term to(Table.Attribute column, Term value) {
    if (value.form() instanceof Term.Default) {
      return value.locating(
          () -> {
            if (!column.nullable()) {
              throw new InvalidQueryException(
                  "the column \"" + column.name() + "\" is NOT NULL and has no default");
            }
            return to(column, Terms.of(null));
          });
    }
    return value.map(expression -> convert(expression, column));
  }

  private static Expression convert(Expression value, Table.Attribute column) {
    Type type = column.type();
    if (!Typing.isUntyped(value) && !isAssignable(value.type(), type)) {
      throw new TypeMismatchException(
          "the column \"%s\" is %s, but %s is %s%s"
              .formatted(
                  column.name(),
                  type,
                  value,
                  value.type(),
                  Casts.exists(value.type(), type) ? "; cast it" : ""));
    }
    Optional<Literal> constant =
        value.type().equals(type) ? Optional.empty() : Evaluator.constant(value);
    Expression converted =
        Typing.cast(withinLength(constant.isPresent() ? constant.get() : value, column), type);
    if (constant.isEmpty()) {
      return converted;
    }
    // A constant that does not fit is refused even if no row is written.
    try {
      return new Literal(Evaluator.of(converted, unused -> 0).evaluate(new Object[0]), type);
    } catch (EvaluationException e) {
      throw new TypeMismatchException(String.valueOf(e.getMessage()));
    }
  }

  private static Expression withinLength(Expression value, Table.Attribute column) {
    Type type = column.type();
    if (value.type().fitsIn(type)
        || !type.contains(part -> part.isText() && part.precision() > 0)) {
      return value;
    }
    Type text = type;
    while (text.kind() == Type.Kind.ARRAY) {
      text = text.element();
    }
    if (!text.isText()) {
      throw new UnsupportedQueryException(
          "storing text of any length in a part of " + type + " (cast it)");
    }
    return new Call(
        StoredText.WITHIN_LENGTH,
        List.of(Typing.convert(value, type.unlimited()), Literal.of(text.precision())));
  }

  private static boolean isAssignable(Type from, Type to) {
    if (from.fitsIn(to)) {
      return true;
    }
    if (!Casts.exists(from, to)) {
      return false;
    }
    if (from.isNested() && to.isNested()) {
      return IntStream.range(0, to.fields().size())
          .allMatch(i -> isAssignable(from.fields().get(i).type(), to.fields().get(i).type()));
    }
    if (to.isText() || to.equals(Type.CITEXT)) {
      // Only its source knows an opaque value's text.
      return from.isOrdered() || from.equals(Type.JSON);
    }
    return from.commonWith(to).isPresent()
        || (from.isPointInTime() && to.equals(Type.TIME))
        || (from.equals(Type.TIME) && to.equals(Type.INTERVAL))
        || (isDocument(from) && isDocument(to));
  }

  private static boolean isDocument(Type type) {
    return type.equals(Type.JSON) || type.equals(Type.JSONB);
  }
}
