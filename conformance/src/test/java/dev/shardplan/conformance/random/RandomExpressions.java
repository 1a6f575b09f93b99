package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;

import java.util.List;
import java.util.function.Supplier;

/** Draws well-typed expressions that cannot fail where they are written. */
final class RandomExpressions {
  private final Dice dice;
  private final RandomQueries queries;

  RandomExpressions(Dice dice, RandomQueries queries) {
    this.dice = dice;
    this.queries = queries;
  }

  /** A bare column keeps what is known of it. */
  Value item(Kind kind, Scope scope) {
    List<Value> columns = ofKind(kind, scope.own());
    return columns.isEmpty() || dice.oneIn(3)
        ? new Value(value(kind, scope, 2), kind)
        : dice.pick(columns);
  }

  String value(Kind kind, Scope scope, int depth) {
    if (depth <= 0 || dice.oneIn(3)) {
      return leaf(kind, scope);
    }
    Supplier<String> operand = () -> value(kind, scope, depth - 1);
    return switch (dice.below(9)) {
      case 0 -> "COALESCE(%s, %s)".formatted(operand.get(), operand.get());
      case 1 -> "NULLIF(%s, %s)".formatted(operand.get(), operand.get());
      case 2 ->
          "CASE WHEN %s THEN %s%s END"
              .formatted(
                  condition(scope, depth - 1),
                  operand.get(),
                  dice.oneIn(3) ? "" : " ELSE " + operand.get());
      case 3, 4 -> queries.hasRoom() ? queries.scalar(kind, scope.forSubquery()) : operand.get();
      default -> operation(kind, scope, depth - 1);
    };
  }

  private String operation(Kind kind, Scope scope, int depth) {
    String operand = value(kind, scope, depth);
    return switch (kind) {
      case WHOLE -> whole(operand, scope, depth);
      case DECIMAL, DOUBLE ->
          "(%s %s %s)"
              .formatted(
                  operand, dice.oneOf("+", "-"), value(dice.oneOf(kind, Kind.WHOLE), scope, depth));
      case TEXT ->
          dice.oneOf("(%s || %s)", "lower(%s)", "substring(%s, 1, 1)", "concat(%s, %s)")
              .formatted(operand, leaf(kind, scope));
      case DATE -> "(" + operand + " + 1)";
      case BOOLEAN -> "(" + condition(scope, depth) + ")";
    };
  }

  private String whole(String operand, Scope scope, int depth) {
    List<Value> nonZero = keepIf(concat(scope.own(), scope.outer()), Value::isNonZero);
    if (!nonZero.isEmpty() && !dice.oneIn(3)) {
      return "(%s %s %s)".formatted(operand, dice.oneOf("/", "%"), dice.pick(nonZero).sql());
    }
    String other = leaf(Kind.WHOLE, scope);
    return switch (dice.below(9)) {
      case 0 -> "CASE WHEN %s <> 0 THEN %s / %1$s END".formatted(other, operand);
      case 1 -> "(%s %s NULLIF(%s, 0))".formatted(operand, dice.oneOf("/", "%"), other);
      case 2 -> dice.oneOf("abs(%s)", "(- (%s))", "(%s * 2)", "(%s %% 2)").formatted(operand);
      case 3 -> "%s(%s, %s)".formatted(dice.oneOf("greatest", "least"), operand, other);
      case 4 -> "length(" + value(Kind.TEXT, scope, depth) + ")";
      case 5 ->
          "CASE %s WHEN 1 THEN %s WHEN %s THEN 2 END"
              .formatted(operand, other, leaf(Kind.WHOLE, scope));
      default -> "(%s %s %s)".formatted(operand, dice.oneOf("+", "-"), other);
    };
  }

  String condition(Scope scope, int depth) {
    if (depth > 0 && queries.hasRoom() && dice.oneIn(3)) {
      return subqueryTest(scope);
    }
    Value subject = subject(scope, depth);
    Supplier<String> other = () -> value(comparableWith(subject.kind()), scope, depth - 1);
    String not = dice.maybe(3, "NOT ");
    return switch (dice.below(depth > 0 ? 14 : 9)) {
      case 0 -> subject.sql() + " IS " + dice.maybe(2, "NOT ") + "NULL";
      case 1 ->
          "%s IS %sDISTINCT FROM %s".formatted(subject.sql(), dice.maybe(2, "NOT "), other.get());
      case 2 ->
          "%s %sIN (%s)"
              .formatted(
                  subject.sql(),
                  not,
                  String.join(
                      ", ",
                      dice.repeat(
                          1, 3, () -> dice.oneIn(5) ? other.get() : literal(subject.kind()))));
      case 3 -> "%s %sBETWEEN %s AND %s".formatted(subject.sql(), not, other.get(), other.get());
      case 4 ->
          subject.kind() == Kind.TEXT
              ? subject.sql()
                  + " "
                  + not
                  + "LIKE "
                  + dice.oneOf("'a%'", "'%b'", "'_'", "'%'", "'a'")
              : subject.kind() == Kind.BOOLEAN
                  ? subject.sql()
                  : subject.sql() + " = " + literal(subject.kind());
      case 5, 6 ->
          subject.sql() + " " + comparator() + " " + literal(comparableWith(subject.kind()));
      case 7, 8 -> subject.sql() + " " + comparator() + " " + other.get();
      case 9, 10, 11 ->
          "(%s OR %s)".formatted(condition(scope, depth - 1), condition(scope, depth - 1));
      case 12 -> "(%s AND %s)".formatted(condition(scope, depth - 1), condition(scope, depth - 1));
      default ->
          dice.oneOf("NOT (%s)", "NOT (%s)", "(%s) IS NOT TRUE", "(%s) IS FALSE", "(%s) IS NULL")
              .formatted(condition(scope, depth - 1));
    };
  }

  private String subqueryTest(Scope scope) {
    if (dice.oneIn(3)) {
      return dice.maybe(2, "NOT ")
          + "EXISTS ("
          + queries.query(List.of(Kind.WHOLE), scope.forSubquery()).sql()
          + ")";
    }
    Value subject = subject(scope, 1);
    String test = dice.oneOf("IN", "NOT IN", comparator() + dice.oneOf(" ANY", " ALL"));
    return "%s %s (%s)"
        .formatted(
            subject.sql(),
            test,
            queries.query(List.of(comparableWith(subject.kind())), scope.forSubquery()).sql());
  }

  /** A condition between two lists of columns, mostly an equality. */
  String link(List<Value> left, List<Value> right) {
    if (left.isEmpty() || right.isEmpty()) {
      return "true";
    }
    Value first =
        dice.pick(
            dice.oneIn(2) || ofKind(Kind.WHOLE, left).isEmpty() ? left : ofKind(Kind.WHOLE, left));
    Kind kind = comparableWith(first.kind());
    String second =
        dice.oneIn(6) ? value(kind, new Scope(right, List.of()), 1) : column(kind, right);
    return first.sql()
        + " "
        + (dice.oneIn(4) ? dice.oneOf(comparator(), "IS NOT DISTINCT FROM") : "=")
        + " "
        + second;
  }

  /** Its arguments read no enclosing query, whose aggregate it would otherwise become. */
  String aggregate(Kind kind, Scope scope, boolean allowsDistinct, String over) {
    Scope rows = scope.withoutOuter();
    String distinct = allowsDistinct ? dice.maybe(4, "DISTINCT ") : "";
    String suffix = (dice.oneIn(6) ? " FILTER (WHERE " + condition(rows, 0) + ")" : "") + over;
    if (kind == Kind.WHOLE && dice.oneIn(2)) {
      return "count(" + (dice.oneIn(2) ? "*" : distinct + subject(rows, 1).sql()) + ")" + suffix;
    }
    String function =
        kind == Kind.BOOLEAN
            ? dice.oneOf("bool_and", "bool_or")
            : kind.isNumber() ? dice.oneOf("sum", "sum", "min", "max") : dice.oneOf("min", "max");
    String call = function + "(" + distinct + item(kind, rows).sql() + ")" + suffix;
    // A sum of bigints is a decimal here and a whole number in DuckDB, and so divides differently.
    return function.equals("sum") && kind == Kind.WHOLE ? kind.cast(call) : call;
  }

  String literal(Kind kind) {
    return kind.literal(dice.oneIn(12) ? null : dice.pick(kind.values));
  }

  private Value subject(Scope scope, int depth) {
    Kind kind = scope.own().isEmpty() ? Kind.WHOLE : dice.pick(scope.own()).kind();
    return new Value(dice.oneIn(3) ? value(kind, scope, depth) : column(kind, scope.own()), kind);
  }

  private String leaf(Kind kind, Scope scope) {
    return dice.oneIn(5)
        ? literal(kind)
        : column(kind, !scope.outer().isEmpty() && dice.oneIn(4) ? scope.outer() : scope.own());
  }

  private String column(Kind kind, List<Value> columns) {
    return ofKind(kind, columns).isEmpty() ? literal(kind) : dice.pick(ofKind(kind, columns)).sql();
  }

  private Kind comparableWith(Kind kind) {
    return kind.isNumber() && dice.oneIn(6)
        ? dice.oneOf(Kind.WHOLE, Kind.DECIMAL, Kind.DOUBLE)
        : kind;
  }

  private String comparator() {
    return dice.oneOf("=", "=", "<>", "<", "<=", ">", ">=");
  }

  static List<Value> ofKind(Kind kind, List<Value> columns) {
    return keepIf(columns, column -> column.kind() == kind);
  }
}
