package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;

/** Restates Substrait's scalar functions through ours. */
final class ScalarReader {
  private ScalarReader() {}

  static Value read(FunctionCall in) {
    if (in.isUsers()) {
      return Conversions.result(in.call(in.function()), in.result());
    }
    Comparator comparator = Vocabulary.COMPARISONS.inverse().get(in.function());
    if (comparator != null) {
      return Value.condition(ExpressionReader.compare(comparator, in.values(2)));
    }
    if (Vocabulary.ON_DOUBLES.contains(in.function())) {
      return Conversions.result(onAll(in, in.function(), Type.DOUBLE), in.result());
    }
    return switch (in.function()) {
      case "add", "add_intervals", "subtract", "multiply", "divide", "modulus" -> arithmetic(in);
      case "negate" ->
          Conversions.result(Terms.call("-", in.only()), in.value(0).scale(), in.result());
      case "abs", "sign", "ceil", "floor" ->
          Conversions.result(exactOnIntegers(in, in.function()), in.value(0).scale(), in.result());
      case "power" ->
          Conversions.result(
              in.result().isInteger()
                  ? Terms.call("trunc", onAll(in, "power", Type.DECIMAL))
                  : onAll(in, "power", Type.DOUBLE),
              in.result());
      case "local_timestamp" -> new Value(in.call(in.function()), Type.TIMESTAMP);
      case "assume_timezone" -> new Value(in.call(in.function()), Type.TIMESTAMPTZ);
      case "round" -> round(in);
      case "extract" ->
          Conversions.whole(extract(in), in.result().isNumber() ? in.result() : Type.BIGINT);
      case "char_length", "octet_length", "bit_length", "strpos" ->
          Conversions.whole(in.call(in.function()), in.result());
      case "coalesce" -> oneOf(in, Terms.coalesce(in.terms().toArray()));
      case "nullif" ->
          oneOf(
              in,
              Terms.when(ExpressionReader.compare(Comparator.EQ, in.values(2)), null, in.term(0)));
      case "least_skip_null" -> oneOf(in, in.call("least"));
      case "greatest_skip_null" -> oneOf(in, in.call("greatest"));
      case "least", "greatest" -> oneOf(in, unlessNull(in.terms(), in.call(in.function())));
      case "upper",
          "lower",
          "reverse",
          "replace",
          "repeat",
          "substring",
          "left",
          "right",
          "lpad",
          "rpad",
          "trim",
          "ltrim",
          "rtrim" ->
          Conversions.result(in.call(in.function()), in.result());
      case "concat" -> Conversions.result(concatenation(in), in.result());
      default -> Value.condition(predicate(in));
    };
  }

  private static Term predicate(FunctionCall in) {
    return switch (in.function()) {
      case "and" -> Terms.and(in.terms());
      case "or" -> Terms.or(in.terms());
      case "not" -> Terms.not(in.only());
      case "xor" -> ExpressionReader.compare(Comparator.NEQ, in.values(2));
      case "and_not" -> in.values(2).get(0).term().and(Terms.not(in.term(1)));
      case "is_null" -> in.values(1).get(0).uncast().isNull();
      case "is_not_null" -> in.values(1).get(0).uncast().isNotNull();
      case "is_true" -> in.only().isNotDistinctFrom(true);
      case "is_not_true" -> in.only().isDistinctFrom(true);
      case "is_false" -> in.only().isNotDistinctFrom(false);
      case "is_not_false" -> in.only().isDistinctFrom(false);
      case "is_nan" -> in.only().eq(Double.NaN);
      case "is_finite" -> Terms.call("abs", in.only()).lt(Double.POSITIVE_INFINITY);
      case "is_infinite" -> Terms.call("abs", in.only()).eq(Double.POSITIVE_INFINITY);
      case "between" -> between(Value.comparable(in.values(3)));
      case "like" -> like(in);
      case "starts_with" -> in.call("starts_with");
      case "ends_with" ->
          Terms.call(
              "starts_with", mapAll(in.terms(), text -> Terms.call("reverse", text)).toArray());
      case "contains" -> in.call("strpos").gt(0);
      default -> throw in.refusal("");
    };
  }

  private static Value arithmetic(FunctionCall in) {
    if (in.result().equals(Type.TIMESTAMPTZ)
        || in.value(0).type().kind() == Type.Kind.TIMESTAMPTZ) {
      return shiftedInstant(in);
    }
    Value left = in.values(2).get(0);
    Value right = in.value(1);
    Type result = in.result();
    if (result.kind() == Type.Kind.DECIMAL && in.function().equals("divide")) {
      return Conversions.quotient(left.uncast(), right.uncast(), result);
    }
    // An operand of the result's type makes the operation one of that type.
    boolean widens =
        result.isInteger()
            ? left.type().isInteger() && left.type().fitsIn(result)
            : result.isNumber() && left.type().kind() != result.kind();
    Term first = widens ? left.term().cast(result.unlimited()) : left.term();
    int scale =
        in.function().equals("multiply")
            ? left.scale() + right.scale()
            : Math.max(left.scale(), right.scale());
    String operator = Vocabulary.OPERATORS.inverse().getOrDefault(in.function(), "+");
    return Conversions.result(Terms.call(operator, first, right.term()), scale, result);
  }

  /** Unless a zone is named, a day has 24 hours, as it has in UTC. */
  private static Value shiftedInstant(FunctionCall in) {
    Term zone = in.values().size() == 2 ? Terms.of("UTC") : in.values(3).get(2).term();
    if (!in.value(1).type().equals(Type.INTERVAL) && !in.value(1).type().equals(Type.NULL)) {
      throw in.refusal(" of an instant and " + in.value(1).type());
    }
    Term local =
        Terms.call(
            Vocabulary.OPERATORS.inverse().getOrDefault(in.function(), "+"),
            toLocal(in.term(0), zone),
            in.term(1));
    return new Value(Terms.call("assume_timezone", local, zone), Type.TIMESTAMPTZ);
  }

  private static Term toLocal(Term instant, Term zone) {
    return Terms.call("local_timestamp", instant, zone);
  }

  private static Term concatenation(FunctionCall in) {
    if (in.choice("null_handling").equals("ignore_nulls")) {
      return in.call("concat");
    }
    return in.terms().stream()
        .reduce((left, right) -> Terms.call("||", left, right))
        .orElseThrow(() -> in.refusal(" of nothing"));
  }

  private static Term onAll(FunctionCall in, String ours, Type type) {
    return Terms.call(ours, mapAll(in.terms(), term -> term.cast(type)).toArray());
  }

  /** SQL rounds an integer as a double, which loses the last digits of a large one. */
  private static Term exactOnIntegers(FunctionCall in, String ours) {
    return in.result().isInteger() && !ours.equals("abs")
        ? onAll(in, ours, Type.DECIMAL)
        : in.call(ours);
  }

  private static Value round(FunctionCall in) {
    Term places = in.values().size() == 1 ? Terms.of(0) : in.values(2).get(1).term();
    String ours = in.choice("rounding").equals("truncate") ? "trunc" : "round";
    if (in.isOnDoubles()) {
      if (!constant(places).map(Literal::value).equals(Optional.of(0L))) {
        throw in.refusal(" of a double to a number of places");
      }
      return Conversions.result(
          Terms.call(ours, in.term(0)), in.result().equals(Type.REAL) ? Type.REAL : Type.DOUBLE);
    }
    return Conversions.result(
        Terms.call(ours, in.term(0), places), in.value(0).scale(), in.result());
  }

  private static Term extract(FunctionCall in) {
    String component = in.words().isEmpty() ? "nothing" : in.words().get(0);
    boolean fromZero = in.words().contains("zero");
    String field =
        switch (component) {
          case "second" -> "second";
          case "unix_time" -> "epoch";
          default -> Vocabulary.DATE_FIELDS.inverse().get(component);
        };
    if (field == null) {
      throw in.refusal(" of " + component);
    }
    Term time =
        in.values().size() != 2
            ? in.only()
            : field.equals("epoch") ? in.term(0) : toLocal(in.term(0), in.term(1));
    Term value = Terms.call("extract", field, time);
    return switch (field) {
      case "second", "epoch" -> Terms.call("floor", value);
      case "dow" -> fromZero ? value : value.plus(1);
      default -> fromZero ? value.minus(1) : value;
    };
  }

  private static Value oneOf(FunctionCall in, Term term) {
    return Conversions.oneOf(term, concat(List.of(in.value(0)), in.values()));
  }

  private static Term unlessNull(List<Term> arguments, Term value) {
    List<Term> doubtful =
        keepIf(arguments, term -> constant(term).filter(literal -> !literal.isNull()).isEmpty());
    return doubtful.isEmpty()
        ? value
        : Terms.when(Terms.or(mapAll(doubtful, Term::isNull)), null, value);
  }

  /** Unlike SQL's, it is NULL whenever a bound is. */
  private static Term between(List<Term> terms) {
    return unlessNull(terms.subList(1, 3), terms.get(0).between(terms.get(1), terms.get(2)));
  }

  /** No character escapes, unless a third argument names one. */
  private static Term like(FunctionCall in) {
    Term escape =
        in.values().size() == 2 ? Terms.of("") : Terms.coalesce(in.values(3).get(2).term(), "");
    return in.term(0).like(Terms.call("like_escape", in.term(1), escape));
  }

  private static Optional<Literal> constant(Term term) {
    try {
      return term.constant();
    } catch (InvalidQueryException e) {
      // It has a subquery, or a fault that is reported when it is resolved in its place.
      return Optional.empty();
    }
  }
}
