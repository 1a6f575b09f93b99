package dev.shardplan.substrait;

import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.List;

/** Brings values to the types that a plan declares, which are often not the ones that SQL gives. */
final class Conversions {
  private Conversions() {}

  static Value cast(Value value, Type to) {
    Type from = value.type();
    if (from.isText() && to.isText()) {
      boolean fits = from.fitsIn(to);
      Term term = fits ? value.term() : value.term().cast(to);
      return new Value(term, to, term, value.mayEndInSpace() || !fits);
    }
    // Every digit of the declared scale shows in text.
    Term term =
        (to.isText() && from.kind() == Type.Kind.DECIMAL ? value.term().cast(from) : value.term())
            .cast(to);
    return isWidening(from, to)
        ? new Value(from.equals(to) ? value.term() : term, to, value.uncast(), false)
        : new Value(term, to);
  }

  /** Whether the cast changes no value, though a decimal may be too large for it. */
  private static boolean isWidening(Type from, Type to) {
    return from.isInteger()
        ? from.fitsIn(to) || (to.kind() == Type.Kind.DECIMAL && !Casts.canFail(from, to))
        : from.kind() == Type.Kind.DECIMAL
            && to.kind() == Type.Kind.DECIMAL
            && from.scale() <= to.scale()
            && !Casts.canFail(from, to);
  }

  /** A function's result under its declared type, which a whole number has as it stands. */
  static Value whole(Term term, Type declared) {
    return new Value(declared.isNumber() ? term.cast(declared) : term, declared, term, false);
  }

  /**
   * A function's result under its declared type, given the most digits that it has after the point.
   */
  static Value result(Term term, int scale, Type declared) {
    return switch (declared.kind()) {
      case DECIMAL ->
          new Value(
              scale > declared.scale() ? round(term, declared.scale()) : term.cast(Type.DECIMAL),
              declared);
      case SMALLINT, INTEGER, BIGINT ->
          scale == 0 ? whole(term, declared) : new Value(term.cast(declared), declared);
      case REAL, DOUBLE, DATE, TIMESTAMP -> new Value(term.cast(declared), declared);
      // A function's text can be longer than its declared type.
      case CHAR, VARCHAR -> new Value(term, new Type(declared.kind(), 0, 0));
      default -> new Value(term, declared);
    };
  }

  static Value result(Term term, Type declared) {
    return result(term, Type.MOST_DIGITS, declared);
  }

  private static Term round(Term number, int scale) {
    return Terms.call("round", number.cast(Type.DECIMAL), scale);
  }

  /** A quotient that is right to the last digit of its declared type. An integer's is truncated. */
  static Value quotient(Term dividend, Term divisor, Type declared) {
    if (declared.isInteger()) {
      return whole(Terms.call("div", dividend, divisor), declared);
    }
    // One digit more than is kept decides the rounding.
    int digits = declared.scale() + 1;
    Term shifted = Terms.call("div", dividend.times(BigDecimal.TEN.pow(digits)), divisor);
    return new Value(
        round(shifted.times(BigDecimal.ONE.movePointLeft(digits)), declared.scale()), declared);
  }

  /** One of several values, as a CASE or a union gives. */
  static Value oneOf(Term term, List<Value> values) {
    Type type = values.get(0).type();
    for (Value value : values) {
      type =
          value.type().equals(type)
              ? type
              : type.isText() && value.type().kind() == type.kind()
                  ? new Type(type.kind(), 0, 0)
                  : Type.NULL;
    }
    return new Value(term, type, term, values.stream().anyMatch(Value::mayEndInSpace));
  }
}
