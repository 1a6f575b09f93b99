package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.substrait.Extensions.Family;
import java.util.List;
import java.util.Locale;

/** Writes one call of a scalar function through Substrait's, with the options that make it ours. */
final class CallWriter {
  private static final int SECONDS_PER_DAY = 86_400;

  private final Call call;
  private final String name;
  private final ExpressionWriter writer;
  private final Extensions extensions;

  CallWriter(Call call, ExpressionWriter writer) {
    this.call = call;
    this.name = call.function().name();
    this.writer = writer;
    this.extensions = writer.extensions();
  }

  Written write() {
    if (!Functions.standard().contains(call.function())) {
      throw refusal();
    }
    if (call.type().equals(Type.DOUBLE) && Vocabulary.ON_DOUBLES.contains(name)) {
      return onDoubles(name);
    }
    return switch (name) {
      case "+", "-", "*", "/", "%", "mod" ->
          call.operands().stream().allMatch(operand -> operand.type().isNumber())
              ? arithmetic()
              : calendar();
      case "abs" -> operation("abs", arguments(), call.type());
      case "power", "pow", "^" -> onDoubles("power");
      case "log" -> onDoubles("log10");
      case "sign" -> sign();
      case "round", "trunc", "floor", "ceil", "ceiling" -> rounding();
      case "least", "greatest" -> writer.choice(name + "_skip_null:any", arguments(), call.type());
      case "nullif" -> nullIf();
      case "local_timestamp", "assume_timezone" -> inNamedZone(0, 1);
      case "timezone" -> {
        // An offset or an abbreviation is read otherwise here than in Substrait.
        if (!(call.operands().get(0) instanceof Literal zone
            && zone.value() instanceof String written
            && (written.equals("UTC") || (written.contains("/") && !call.canFail())))) {
          throw refusal();
        }
        yield inNamedZone(1, 0);
      }
      case "extract", "date_part" -> extract();
      case "date" -> writer.write(new Cast(call.operands().get(0), Type.DATE));
      default -> {
        if (!isOnText()) {
          throw refusal();
        }
        yield text();
      }
    };
  }

  private List<Written> arguments() {
    return writer.write(call.operands());
  }

  private Written argument(int index) {
    return writer.write(call.operands().get(index));
  }

  private Written onDoubles(String function) {
    if (!call.type().equals(Type.DOUBLE)) {
      throw refusal();
    }
    boolean isLogarithm = function.equals("ln") || function.equals("log10");
    Extensions.Call written =
        extensions.call(
            isLogarithm ? Family.LOGARITHMIC : Family.ARITHMETIC,
            function,
            Written.allAs(arguments(), Type.DOUBLE));
    if (isLogarithm) {
      written.option("on_log_zero", "ERROR");
    }
    if (isLogarithm || List.of("sqrt", "asin", "acos").contains(function)) {
      written.option("on_domain_error", "ERROR");
    }
    return written.giving(Type.DOUBLE);
  }

  private Written arithmetic() {
    boolean isDecimal = call.type().kind() == Type.Kind.DECIMAL;
    List<Written> operands = arguments();
    if (operands.size() == 2) {
      return operation(Vocabulary.OPERATORS.getOrDefault(name, "modulus"), operands, call.type());
    }
    if (name.equals("+")) {
      return operands.get(0);
    }
    return isDecimal
        ? operation("subtract", List.of(Written.of(0), operands.get(0)), call.type())
        : operation("negate", operands, call.type());
  }

  private Written operation(String function, List<Written> operands, Type ours) {
    boolean isDecimal = ours.kind() == Type.Kind.DECIMAL;
    List<Written> converted =
        isDecimal ? mapAll(operands, Written::asDecimal) : Written.allAs(operands, ours);
    Extensions.Call written = extensions.call(Family.arithmeticOn(ours), function, converted);
    if (!ours.isFloatingPoint()) {
      written.option("overflow", "ERROR");
    }
    if (!isDecimal && function.equals("divide")) {
      written.option("on_division_by_zero", "ERROR");
    }
    if (!isDecimal && function.equals("modulus")) {
      written.option("division_type", "TRUNCATE").option("on_domain_error", "ERROR");
    }
    return written.giving(
        isDecimal
            ? decimalResult(
                function, converted.get(0).type(), converted.get(converted.size() - 1).type())
            : ours);
  }

  /** Substrait's rules, except that no place is given up for the sake of whole digits. */
  private static Type decimalResult(String function, Type left, Type right) {
    int scale = Math.max(left.scale(), right.scale());
    return switch (function) {
      case "abs" -> left;
      case "divide" ->
          TypeWriter.decimal(TypeReader.MOST_DIGITS, Math.max(TypeWriter.QUOTIENT.scale(), scale));
      case "multiply" ->
          left.equals(TypeWriter.QUOTIENT) || right.equals(TypeWriter.QUOTIENT)
              ? TypeWriter.decimal(TypeReader.MOST_DIGITS, scale)
              : TypeWriter.decimal(
                  left.wholeDigits() + right.wholeDigits() + 1, left.scale() + right.scale());
      case "modulus" ->
          TypeWriter.decimal(Math.min(left.wholeDigits(), right.wholeDigits()), scale);
      default -> TypeWriter.decimal(Math.max(left.wholeDigits(), right.wholeDigits()) + 1, scale);
    };
  }

  private Written sign() {
    Written sign =
        extensions.call(Family.ARITHMETIC, "sign", argument(0).as(Type.DOUBLE)).giving(Type.DOUBLE);
    return call.type().equals(Type.DOUBLE) ? sign : sign.as(Type.SMALLINT).asDecimal();
  }

  private Written rounding() {
    boolean isDouble = call.type().equals(Type.DOUBLE);
    Written number = isDouble ? argument(0).as(Type.DOUBLE) : argument(0).asDecimal();
    if (name.equals("round") || name.equals("trunc")) {
      return writer.round(
          number, call.operands().size() == 2 ? argument(1) : Written.of(0), name.equals("trunc"));
    }
    return extensions
        .call(
            isDouble ? Family.ROUNDING : Family.ROUNDING_DECIMAL,
            name.equals("floor") ? name : "ceil",
            number)
        .giving(isDouble ? Type.DOUBLE : TypeWriter.decimal(number.type().wholeDigits() + 1, 0));
  }

  private Written nullIf() {
    List<Written> pair = Written.alike(arguments());
    Written result =
        extensions.call(Family.COMPARISON, "nullif:any_any", pair).giving(pair.get(0).type(), true);
    return call.type().isInteger() || call.type().equals(Type.REAL)
        ? result.as(call.type())
        : result;
  }

  /** Adds days or a constant interval to a date or a timestamp, or subtracts two dates. */
  private Written calendar() {
    List<Expression> operands =
        call.operands().get(0).type().isPointInTime() ? call.operands() : call.operands().reverse();
    Type type = operands.get(0).type();
    if (!type.isPointInTime()) {
      throw refusal();
    }
    Written time = writer.write(operands.get(0));
    Expression distance = operands.get(1);
    if (distance.type().equals(Type.DATE)) {
      Written seconds =
          operation(
              "subtract",
              List.of(
                  field(time, List.of("UNIX_TIME")),
                  field(writer.write(distance), List.of("UNIX_TIME"))),
              Type.BIGINT);
      return operation("divide", List.of(seconds, Written.of(SECONDS_PER_DAY)), Type.BIGINT)
          .as(Type.INTEGER);
    }
    String function = name.equals("+") ? "add" : "subtract";
    if (distance.type().isInteger()) {
      Written days =
          extensions
              .call(
                  Family.DATETIME,
                  "multiply",
                  writer.write(distance).as(Type.BIGINT),
                  Written.of(new Interval(0, 1, 0)))
              .giving(Type.INTERVAL);
      return extensions
          .call(Family.DATETIME, function, time.as(Type.TIMESTAMP), days)
          .giving(Type.TIMESTAMP)
          .as(Type.DATE);
    }
    if (!(Evaluator.constant(distance).map(Literal::value).orElse(null)
        instanceof Interval interval)) {
      throw refusal();
    }
    if (type.kind() == Type.Kind.TIMESTAMPTZ) {
      return new InstantWriter(extensions, call.type()).shift(function, time, interval);
    }
    if (interval.months() != 0) {
      time =
          extensions
              .call(
                  Family.DATETIME, function + ":pts_iyear", time, Written.months(interval.months()))
              .giving(Type.TIMESTAMP);
    }
    return interval.days() == 0 && interval.micros() == 0
        ? time
        : extensions
            .call(
                Family.DATETIME,
                function,
                time,
                Written.of(new Interval(0, interval.days(), interval.micros())))
            .giving(Type.TIMESTAMP);
  }

  private Written inNamedZone(int time, int named) {
    if (!(argument(named).value() instanceof String zone)) {
      throw TypeWriter.refusal("a time zone that is not constant");
    }
    InstantWriter instants = new InstantWriter(extensions, Type.timestamptz(TimeZones.parse(zone)));
    return call.type().equals(Type.TIMESTAMP)
        ? instants.toLocal(argument(time))
        : instants.fromLocal(argument(time));
  }

  private Written extract() {
    String field =
        argument(0).value() instanceof String text
            ? Names.fold(text)
            : "a field that is not constant";
    String component = Vocabulary.DATE_FIELDS.get(field);
    Type type = call.operands().get(1).type();
    boolean isOfTheDay = field.equals("hour") || field.equals("minute");
    if (component == null || !(type.isPointInTime() || (isOfTheDay && type.equals(Type.TIME)))) {
      throw TypeWriter.refusal(name + " of " + field + " from " + type);
    }
    String word = component.toUpperCase(Locale.ROOT);
    List<String> words =
        isOfTheDay || field.equals("year") || field.equals("isoyear")
            ? List.of(word)
            : List.of(word, field.equals("dow") ? "ZERO" : "ONE");
    Written value =
        type.kind() == Type.Kind.TIMESTAMPTZ
            ? new InstantWriter(extensions, type).field(argument(1), words)
            : field(
                (isOfTheDay && type.equals(Type.DATE))
                    ? argument(1).as(Type.TIMESTAMP)
                    : argument(1),
                words);
    return call.type().equals(Type.DOUBLE) ? value.as(Type.DOUBLE) : value.asDecimal();
  }

  private Written field(Written time, List<String> words) {
    return extensions.call(Family.DATETIME, "extract", time).after(words).giving(Type.BIGINT);
  }

  /** Functions of these names also take bytes or lists. A concatenation casts what it is given. */
  private boolean isOnText() {
    return (name.equals("||") || name.equals("concat"))
        ? call.type().isText()
        : call.operands().stream()
            .map(Expression::type)
            .allMatch(type -> type.isText() || type.isInteger() || type.equals(Type.NULL));
  }

  private Written text() {
    return switch (name) {
      case "upper", "lower" -> onText(name).option("char_set", "UTF8").giving(Type.VARCHAR);
      case "reverse" -> onText(name).giving(Type.VARCHAR);
      case "replace", "starts_with" ->
          onText(name).option("case_sensitivity", "CASE_SENSITIVE").giving(call.type());
      case "strpos" ->
          onText(name)
              .option("case_sensitivity", "CASE_SENSITIVE")
              .giving(Type.BIGINT)
              .as(call.type());
      case "length", "char_length", "character_length" ->
          onText("char_length").giving(Type.BIGINT).as(call.type());
      case "octet_length", "bit_length" -> onText(name).giving(Type.BIGINT).as(call.type());
      case "substring", "substr" -> substring();
      case "left", "right" ->
          extensions
              .call(Family.STRING, name, argument(0), count(Type.INTEGER))
              .giving(Type.VARCHAR);
      case "repeat" ->
          extensions
              .call(Family.STRING, name, argument(0), count(Type.BIGINT))
              .giving(Type.VARCHAR);
      case "lpad", "rpad" ->
          extensions
              .call(Family.STRING, name, argument(0), count(Type.INTEGER), argumentOrSpace(2))
              .giving(Type.VARCHAR);
      case "trim", "btrim", "ltrim", "rtrim" ->
          extensions
              .call(
                  Family.STRING,
                  name.equals("btrim") ? "trim" : name,
                  argument(0),
                  argumentOrSpace(1))
              .giving(Type.VARCHAR);
      case "||", "concat" ->
          extensions
              .call(
                  Family.STRING,
                  "concat:str",
                  mapAll(call.operands(), operand -> writer.write(new Cast(operand, Type.VARCHAR))))
              .option("null_handling", name.equals("||") ? "ACCEPT_NULLS" : "IGNORE_NULLS")
              .giving(Type.VARCHAR);
      default -> throw refusal();
    };
  }

  private Extensions.Call onText(String function) {
    return extensions.call(Family.STRING, function, arguments());
  }

  private Written substring() {
    List<Written> arguments = arguments();
    if (!arguments.get(1).type().isInteger()) {
      throw refusal();
    }
    return extensions
        .call(
            Family.STRING,
            "substring",
            concat(
                arguments.subList(0, 1),
                Written.allAs(arguments.subList(1, arguments.size()), Type.INTEGER)))
        .option("negative_start", "LEFT_OF_BEGINNING")
        .giving(Type.VARCHAR);
  }

  /** Substrait gives a negative count no meaning. */
  private Written count(Type type) {
    Written count = argument(1);
    if (!(count.value() instanceof Long number && number >= 0)) {
      throw TypeWriter.refusal("\"" + name + "\" with a count that may be negative");
    }
    return count.as(type);
  }

  private Written argumentOrSpace(int index) {
    return index < call.operands().size() ? argument(index) : Written.of(" ");
  }

  private UnsupportedQueryException refusal() {
    return refusal(call.function(), call.operands());
  }

  static UnsupportedQueryException refusal(
      FunctionDefinition function, List<Expression> arguments) {
    return TypeWriter.refusal(
        function == KeyFilters.MIGHT_CONTAIN || function == KeyFilters.BUILD
            ? "a Bloom filter (turn off the engine's bloomFilters)"
            : "the function \""
                + function.name()
                + "\" of "
                + arguments.stream()
                    .map(argument -> argument.type().toString())
                    .collect(joining(", ", "(", ")")));
  }
}
