package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Writes the built-in functions that have an exact counterpart. Those that depend on a database's
 * locale, regular expressions or mathematical library have none.
 */
final class CallWriter {
  private static final ImmutableSet<String> UNITS =
      ImmutableSet.of("year", "quarter", "month", "week", "day", "hour", "minute");
  private static final ImmutableSet<String> FIELDS =
      Sets.union(UNITS, ImmutableSet.of("dow", "isodow", "doy")).immutableCopy();
  private static final int YEAR_DIGITS = 7;

  /** Constants up to this size take no position or date out of a database's range. */
  private static final int MODEST = 100_000;

  private final Dialect dialect;
  private final ExpressionWriter expressions;

  CallWriter(Dialect dialect, ExpressionWriter expressions) {
    this.dialect = dialect;
    this.expressions = expressions;
  }

  Term write(Call call) {
    Optional<Declaration> declared = Declaration.of(call.function());
    if (declared.isPresent()) {
      return new DeclaredWriter(dialect, expressions).write(declared.get(), call.operands());
    }
    Declined.unless(Functions.standard().contains(call.function()));
    String name = call.function().name();
    // A database may compute on reals as reals or as doubles.
    Declined.unless(!call.type().equals(Type.REAL));
    return switch (name) {
      case "+", "-" ->
          call.operands().stream().allMatch(operand -> operand.type().isNumber())
              ? arithmetic(call, name)
              : shift(call, name);
      case "*", "/", "%", "abs" -> arithmetic(call, name);
      case "mod" -> arithmetic(call, "%");
      case "round", "trunc", "floor", "ceil", "ceiling" -> rounding(call, name);
      case "greatest", "least", "nullif" -> choice(call, name);
      case "length", "char_length", "character_length" -> onTexts(call, "length(%s)");
      case "strpos", "starts_with" -> onTexts(call, name + "(%s, %s)");
      case "replace" -> onTexts(call, "replace(%s, %s, %s)");
      case "||" -> onTexts(call, "(%s || %s)");
      case "ltrim", "rtrim" -> trim(call, name);
      case "btrim", "trim" -> trim(call, dialect == Dialect.DUCKDB ? "trim" : "btrim");
      case "left", "right" -> slice(call, name, -MODEST);
      case "substring", "substr" -> slice(call, "substr", 1);
      case "extract", "date_part" ->
          byField(
              call,
              "extract(FIELD FROM %s)",
              FIELDS,
              call.type().equals(Type.DOUBLE) ? Type.DOUBLE : expressions.decimal(YEAR_DIGITS, 0));
      case "date" -> expressions.write(new Cast(call.operands().get(0), Type.DATE));
      case "date_trunc" ->
          asResult(call, byField(call, "date_trunc('FIELD', %s)", UNITS, Type.TIMESTAMP));
      case "&", "|", "#", "~" -> bits(call, name);
      case "<<", ">>" ->
          call.type().isInteger()
              ? shiftBits(call, name)
              : new ContainerWriter(dialect, expressions).write(call);
      case "timezone" -> inUtc(call);
      default -> new ContainerWriter(dialect, expressions).write(call);
    };
  }

  private Term bits(Call call, String symbol) {
    List<Term> operands = mapAll(call.operands(), operand -> number(operand, call.type()));
    if (operands.size() == 1) {
      return new Term(SqlText.of("(~ %s)", operands.get(0).sql()), call.type());
    }
    return symbol.equals("#") && dialect == Dialect.DUCKDB
        ? new Term(SqlText.of("xor(%s)", Term.list(operands)), call.type())
        : infix(operands, symbol, call.type());
  }

  /** DuckDB refuses to shift bits out, and a count beyond the width is left to the processor. */
  private Term shiftBits(Call call, String symbol) {
    int count = modest(call.operands().get(1), 0);
    Declined.unless(dialect == Dialect.POSTGRESQL && count < call.type().fixedBytes() * Byte.SIZE);
    return infix(
        List.of(
            number(call.operands().get(0), call.type()), new Term(integer(count), Type.INTEGER)),
        symbol,
        call.type());
  }

  private Term inUtc(Call call) {
    Declined.unless(
        call.operands().get(0) instanceof Literal zone
            && Names.same(String.valueOf(zone.value()), "UTC"));
    return new Term(
        ExpressionWriter.acrossZone(
            expressions.write(call.operands().get(1)).sql(), Type.TIMESTAMPTZ),
        call.type());
  }

  private Term arithmetic(Call call, String symbol) {
    Type type = call.type();
    Declined.unless(type.isNumber());
    List<Term> operands = mapAll(call.operands(), operand -> number(operand, type));
    if (operands.size() == 1) {
      return new Term(
          SqlText.of(
              symbol.equals("abs") ? "abs(%s)" : "(" + symbol + " %s)", operands.get(0).sql()),
          operands.get(0).type());
    }
    boolean divides = symbol.equals("/") || symbol.equals("%");
    if (dialect == Dialect.POSTGRESQL || (!divides && dialect.has(type))) {
      return infix(operands, symbol, type);
    }
    if (divides) {
      // DuckDB need not fail on a zero divisor, and divides decimals as doubles.
      Declined.unless(dialect.has(type) && !call.function().canFailOn(call.operands()));
      return infix(operands, symbol.equals("/") && type.isInteger() ? "//" : symbol, type);
    }
    return limitedDecimals(operands, symbol);
  }

  /** DuckDB computes in the operands' width, so they are widened to that of the result. */
  private Term limitedDecimals(List<Term> operands, String symbol) {
    Term left = operands.get(0);
    Term right = operands.get(1);
    Type result =
        symbol.equals("*")
            ? expressions.decimal(
                left.wholeDigits() + right.wholeDigits(),
                left.type().scale() + right.type().scale())
            : expressions.decimal(
                Math.max(left.wholeDigits(), right.wholeDigits()) + 1,
                Math.max(left.type().scale(), right.type().scale()));
    List<Term> widened =
        mapAll(
            operands,
            operand ->
                expressions.convert(
                    operand,
                    Type.decimal(
                        result.precision(),
                        symbol.equals("*") ? operand.type().scale() : result.scale())));
    return typed(infix(widened, symbol, result).sql(), result);
  }

  /** A constant is converted here, where its few digits are known. */
  private Term number(Expression operand, Type type) {
    return operand instanceof Literal
        ? expressions.write(Evaluator.constant(new Cast(operand, type)).orElseThrow(Declined::new))
        : expressions.convert(expressions.write(operand), type);
  }

  private Term rounding(Call call, String name) {
    Term value = number(call.operands().get(0), call.type());
    if (call.type().equals(Type.DOUBLE)) {
      // DuckDB rounds a double's half away from zero, not to the even neighbour.
      Declined.unless(!name.equals("round") || dialect == Dialect.POSTGRESQL);
      return new Term(SqlText.of(name + "(%s)", value.sql()), Type.DOUBLE);
    }
    if (call.operands().size() == 1) {
      return typed(
          SqlText.of(name + "(%s)", value.sql()), expressions.decimal(value.wholeDigits() + 1, 0));
    }
    int scale = modest(call.operands().get(1), 0);
    Declined.unless(scale <= Type.MOST_DIGITS);
    return typed(
        SqlText.of(name + "(%s, %s)", value.sql(), integer(scale)),
        expressions.decimal(value.wholeDigits() + 1, scale));
  }

  private Term choice(Call call, String name) {
    List<Term> terms = mapAll(call.operands(), expressions::write);
    if (name.equals("nullif")) {
      return new Term(
          SqlText.of("NULLIF(%s)", Term.list(terms)), expressions.oneOf(call.operands(), terms));
    }
    return new Term(
        SqlText.of(name + "(%s)", SqlText.join(", ", mapAll(terms, expressions::ordered))),
        expressions.oneOf(call.operands(), terms));
  }

  private Term onTexts(Call call, String template) {
    Declined.unless(call.operands().stream().allMatch(operand -> operand.type().isText()));
    return new Term(
        SqlText.of(
            template,
            call.operands().stream()
                .map(operand -> expressions.write(operand).sql())
                .toArray(SqlText[]::new)),
        call.type());
  }

  /** Left to itself DuckDB trims every kind of space. */
  private Term trim(Call call, String name) {
    return onTexts(call, name + (call.operands().size() == 1 ? "(%s, ' ')" : "(%s, %s)"));
  }

  private Term slice(Call call, String name, int least) {
    Declined.unless(call.operands().get(0).type().isText());
    List<SqlText> numbers =
        mapAll(
            call.operands().subList(1, call.operands().size()),
            operand -> integer(modest(operand, least)));
    return new Term(
        SqlText.of(
            name + "(%s, %s)",
            expressions.write(call.operands().get(0)).sql(),
            SqlText.join(", ", numbers)),
        call.type());
  }

  private Term shift(Call call, String symbol) {
    Declined.unless(
        call.operands().size() == 2
            && !call.type().equals(Type.INTERVAL)
            && !call.type().equals(Type.JSONB));
    Type local = call.type().kind() == Type.Kind.TIMESTAMPTZ ? Type.TIMESTAMP : call.type();
    return asResult(
        call,
        typed(infix(mapAll(call.operands(), this::timeOrDistance), symbol, local).sql(), local));
  }

  /** Instants are computed on as local times. */
  private static Term asResult(Call call, Term local) {
    return call.type().kind() == Type.Kind.TIMESTAMPTZ
        ? new Term(ExpressionWriter.acrossZone(local.sql(), call.type()), call.type())
        : local;
  }

  private Term timeOrDistance(Expression operand) {
    if (operand instanceof Literal literal && literal.value() instanceof Interval span) {
      Declined.unless(
          Math.abs((long) span.months()) * Interval.DAYS_PER_MONTH
                  + Math.abs((long) span.days())
                  + Math.abs(span.micros() / Interval.MICROS_PER_DAY)
              <= MODEST);
      return new Term(expressions.span(span), Type.INTERVAL);
    }
    if (operand.type().kind() == Type.Kind.TIMESTAMPTZ) {
      return expressions.write(new Cast(operand, Type.TIMESTAMP));
    }
    return operand.type().isDateOrTimestamp()
        ? expressions.write(operand)
        : new Term(integer(modest(operand, -MODEST)), Type.INTEGER);
  }

  private Term byField(Call call, String template, Set<String> known, Type type) {
    String field =
        call.operands().get(0) instanceof Literal literal
            ? Names.fold(String.valueOf(literal.value()))
            : "";
    Expression time = call.operands().get(1);
    Declined.unless(
        known.contains(field) && call.operands().size() == 2 && time.type().isPointInTime());
    return typed(
        SqlText.of(
            template.replace("FIELD", field),
            expressions.write(new Cast(time, Type.TIMESTAMP)).sql()),
        type);
  }

  private static int modest(Expression operand, int least) {
    if (operand instanceof Literal literal
        && literal.value() instanceof Long value
        && value >= least
        && value <= MODEST) {
      return value.intValue();
    }
    throw new Declined();
  }

  private SqlText integer(int value) {
    return expressions.write(Literal.of(value)).sql();
  }

  private static Term infix(List<Term> operands, String symbol, Type type) {
    return new Term(
        SqlText.of("(%s " + symbol + " %s)", operands.get(0).sql(), operands.get(1).sql()), type);
  }

  private Term typed(SqlText sql, Type type) {
    return new Term(dialect.cast(sql, type), type);
  }
}
