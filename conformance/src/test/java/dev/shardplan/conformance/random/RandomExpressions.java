package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws well-typed expressions that cannot fail where they are written. */
final class RandomExpressions {
  private final Dice dice;
  private final RandomQueries queries;
  private final RandomGuards guards;

  /** The kinds that the tables may have. */
  private final List<Kind> kinds;

  RandomExpressions(Dice dice, RandomQueries queries, List<Kind> featured) {
    this.dice = dice;
    this.queries = queries;
    this.guards = new RandomGuards(dice, this, queries);
    this.kinds = concat(Kind.COMMON, featured);
  }

  /** A bare column keeps what is known of it. */
  Value item(Kind kind, Scope scope) {
    if (kind == Kind.TEXT && dice.oneIn(2)) {
      return textOfAny(scope, 2);
    }
    if (kind == Kind.WHOLE && hasDivisor(scope) && dice.oneIn(3)) {
      return new Value(quotient(leaf(kind, scope).sql(), scope), kind);
    }
    List<Value> columns = ofKind(kind, scope.own());
    return columns.isEmpty() || dice.oneIn(3) ? value(kind, scope, 2) : dice.pick(columns);
  }

  Value value(Kind kind, Scope scope, int depth) {
    if (depth <= 0 || dice.oneIn(3)) {
      return leaf(kind, scope);
    }
    Supplier<Value> operand = () -> value(kind, scope, depth - 1);
    Supplier<Value> second = () -> dice.oneIn(6) ? new Value(untyped(kind), kind) : operand.get();
    return switch (dice.below(10)) {
      case 0 -> Value.of(kind, "COALESCE(%s, %s)", operand.get(), second.get());
      case 1 -> Value.of(kind, "NULLIF(%s, %s)", operand.get(), second.get());
      case 2 -> {
        Value test = new Value(condition(scope, depth - 1), Kind.BOOLEAN);
        yield dice.oneIn(3)
            ? Value.of(kind, "CASE WHEN %s THEN %s END", test, operand.get())
            : Value.of(kind, "CASE WHEN %s THEN %s ELSE %s END", test, operand.get(), second.get());
      }
      case 3, 4 -> queries.hasRoom() ? queries.scalar(kind, scope.forSubquery()) : operand.get();
      case 5 -> guards.value(kind, scope);
      default -> operation(kind, scope, depth - 1);
    };
  }

  Value operation(Kind kind, Scope scope, int depth) {
    if (kind == Kind.TEXT && dice.oneIn(3)) {
      return textOfAny(scope, depth);
    }
    if (Kind.FEATURED.contains(kind) && dice.oneIn(6)) {
      String function = dice.oneOf("greatest(%s, %s)", "least(%s, %s)");
      return Value.of(kind, function, value(kind, scope, depth), leaf(kind, scope)).anyOfEquals();
    }
    List<Operation> fitting =
        keepIf(
            Operation.ALL,
            operation ->
                operation.result() == kind
                    && (operation.operands().get(0) == kind
                        || kinds.contains(operation.operands().get(0))));
    if (kind == Kind.WHOLE && (fitting.isEmpty() || !dice.oneIn(5))) {
      return new Value(whole(value(kind, scope, depth).sql(), scope, depth), kind);
    }
    if (kind == Kind.BOOLEAN && (fitting.isEmpty() || dice.oneIn(2))) {
      return new Value("(" + condition(scope, depth) + ")", kind);
    }
    return apply(dice.pick(fitting), scope, depth);
  }

  /** Mostly of a kind whose equal values show in different ways. */
  private Value textOfAny(Scope scope, int depth) {
    List<Value> columns = concat(scope.exact().own(), scope.exact().outer());
    List<Value> telling = keepIf(columns, column -> column.kind().hasTwins() || isFeatured(column));
    Kind kind = telling.isEmpty() ? dice.pick(kinds) : dice.pick(telling).kind();
    return telling.isEmpty() || dice.oneIn(2)
        ? apply(Operation.textOf(kind), scope, depth)
        : Value.of(Kind.TEXT, Kind.TEXT.cast("%s"), dice.pick(telling));
  }

  private Value apply(Operation operation, Scope scope, int depth) {
    Value[] operands = new Value[operation.operands().size()];
    for (int i = 0; i < operands.length; i++) {
      Kind kind = operation.operands().get(i);
      operands[i] = value(kind, scope, depth);
      if (operation.tellsApart() && !operands[i].isExact()) {
        operands[i] = leaf(kind, scope.exact());
      }
    }
    return Value.of(operation.result(), operation.template(), operands);
  }

  private static boolean hasDivisor(Scope scope) {
    return !scope.divisors().isEmpty();
  }

  private String quotient(String dividend, Scope scope) {
    return "(%s %s %s)"
        .formatted(dividend, dice.oneOf("/", "%"), dice.pick(scope.divisors()).sql());
  }

  private String whole(String operand, Scope scope, int depth) {
    if (hasDivisor(scope) && !dice.oneIn(3)) {
      return quotient(operand, scope);
    }
    String other = leaf(Kind.WHOLE, scope).sql();
    return switch (dice.below(9)) {
      case 0 -> "CASE WHEN %s <> 0 THEN %s / %1$s END".formatted(other, operand);
      case 1 -> "(%s %s NULLIF(%s, 0))".formatted(operand, dice.oneOf("/", "%"), other);
      case 2 -> dice.oneOf("abs(%s)", "(- (%s))", "(%s * 2)", "(%s %% 2)").formatted(operand);
      case 3 -> "%s(%s, %s)".formatted(dice.oneOf("greatest", "least"), operand, other);
      case 4 -> "length(" + value(Kind.TEXT, scope, depth).sql() + ")";
      case 5 ->
          "CASE %s WHEN 1 THEN %s WHEN %s THEN 2 END"
              .formatted(operand, other, leaf(Kind.WHOLE, scope).sql());
      default -> "(%s %s %s)".formatted(operand, dice.oneOf("+", "-"), other);
    };
  }

  String condition(Scope scope, int depth) {
    if (depth > 0 && queries.hasRoom() && dice.oneIn(3)) {
      return subqueryTest(scope);
    }
    if (hasDivisor(scope) && dice.oneIn(3)) {
      return quotient(leaf(Kind.WHOLE, scope).sql(), scope)
          + " "
          + comparator()
          + " "
          + leaf(Kind.WHOLE, scope).sql();
    }
    Value subject = subject(scope, depth);
    Supplier<String> other = () -> value(comparableWith(subject.kind()), scope, depth - 1).sql();
    String not = dice.maybe(3, "NOT ");
    return switch (dice.below(depth > 0 ? 16 : 9)) {
      case 0 -> Referee.nullTested(subject) + " IS " + dice.maybe(2, "NOT ") + "NULL";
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
                          1, 3, () -> dice.oneIn(5) ? other.get() : constant(subject.kind()))));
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
                  : subject.sql() + " = " + constant(subject.kind());
      case 5, 6 ->
          subject.sql()
              + " "
              + comparator()
              + " "
              + (dice.oneIn(2)
                  ? constant(subject.kind())
                  : literal(comparableWith(subject.kind())));
      case 7, 8 -> subject.sql() + " " + comparator() + " " + other.get();
      case 9, 10, 11 ->
          "(%s OR %s)".formatted(condition(scope, depth - 1), condition(scope, depth - 1));
      case 12 -> "(%s AND %s)".formatted(condition(scope, depth - 1), condition(scope, depth - 1));
      case 13, 14 -> guards.condition(dice.oneIn(2) ? Kind.BOOLEAN : subject.kind(), scope);
      default ->
          dice.oneOf("NOT (%s)", "NOT (%s)", "(%s) IS NOT TRUE", "(%s) IS FALSE", "(%s) IS NULL")
              .formatted(condition(scope, depth - 1));
    };
  }

  String subqueryTest(Scope scope) {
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
        dice.oneIn(2)
            ? dice.pick(left)
            : preferring(
                left,
                dice.oneIn(2)
                    ? RandomExpressions::isFeatured
                    : column -> column.kind() == Kind.WHOLE);
    Kind kind = comparableWith(first.kind());
    Value second =
        dice.oneIn(6) ? value(kind, new Scope(right, List.of()), 1) : column(kind, right);
    return first.sql()
        + " "
        + (dice.oneIn(4) ? dice.oneOf(comparator(), "IS NOT DISTINCT FROM") : "=")
        + " "
        + second.sql();
  }

  /** One that passes the test, or else a whole number, or else any. */
  private Value preferring(List<Value> columns, Predicate<Value> test) {
    return dice.pick(
        Stream.of(keepIf(columns, test), ofKind(Kind.WHOLE, columns), columns)
            .filter(some -> !some.isEmpty())
            .findFirst()
            .orElseThrow());
  }

  private static boolean isFeatured(Value value) {
    return Kind.FEATURED.contains(value.kind());
  }

  /** Its arguments read no enclosing query, whose aggregate it would otherwise become. */
  Value aggregate(Kind kind, Scope scope, boolean allowsDistinct, String over) {
    Scope rows = scope.withoutOuter();
    String distinct = allowsDistinct ? dice.maybe(4, "DISTINCT ") : "";
    RandomGuards.Risk risk = dice.oneIn(12) ? guards.risk(kind, rows) : null;
    String filter = risk != null ? risk.isSafe() : dice.oneIn(6) ? condition(rows, 0) : "";
    String suffix = (filter.isEmpty() ? "" : " FILTER (WHERE " + filter + ")") + over;
    if (kind == Kind.WHOLE && risk == null && dice.oneIn(2)) {
      return new Value(
          "count(" + (dice.oneIn(2) ? "*" : distinct + subject(rows, 1).sql()) + ")" + suffix,
          kind);
    }
    String function =
        kind == Kind.BOOLEAN
            ? dice.oneOf("bool_and", "bool_or")
            : kind.hasExactSum()
                ? dice.oneOf("sum", "sum", "min", "max")
                : dice.oneOf("min", "max");
    boolean isSum = function.equals("sum");
    Value call =
        Value.of(
                kind,
                function + "(" + distinct + "%s)",
                risk == null ? item(kind, rows) : risk.value())
            .followedBy(suffix)
            .exactIf(isSum && distinct.isEmpty());
    // A sum of bigints is a decimal, whose quotients are not whole.
    return isSum && kind == Kind.WHOLE ? call.named(kind.cast(call.sql())) : call;
  }

  String literal(Kind kind) {
    return kind.literal(dice.oneIn(12) ? null : spelling(kind));
  }

  /** What may stand beside a value of this kind. */
  private String constant(Kind kind) {
    return dice.oneIn(Kind.FEATURED.contains(kind) ? 2 : 10) ? untyped(kind) : literal(kind);
  }

  private String untyped(Kind kind) {
    return Referee.untyped(spelling(kind), kind);
  }

  private String spelling(Kind kind) {
    return dice.pick(dice.oneIn(4) ? kind.otherSpellings() : kind.values);
  }

  private Value subject(Scope scope, int depth) {
    Kind kind = scope.own().isEmpty() ? Kind.WHOLE : dice.pick(scope.own()).kind();
    if (dice.oneIn(10)) {
      return textOfAny(scope, depth);
    }
    return dice.oneIn(3) ? value(kind, scope, depth) : column(kind, scope.own());
  }

  Value leaf(Kind kind, Scope scope) {
    return dice.oneIn(5)
        ? new Value(literal(kind), kind)
        : column(kind, !scope.outer().isEmpty() && dice.oneIn(4) ? scope.outer() : scope.own());
  }

  private Value column(Kind kind, List<Value> columns) {
    List<Value> fitting = ofKind(kind, columns);
    return fitting.isEmpty() ? new Value(literal(kind), kind) : dice.pick(fitting);
  }

  private Kind comparableWith(Kind kind) {
    if (kind.type.isNumber() && dice.oneIn(6)) {
      return dice.pick(keepIf(kinds, other -> other.type.isNumber()));
    }
    return kind.type.isPointInTime() && dice.oneIn(3)
        ? dice.pick(keepIf(kinds, other -> other.type.isPointInTime()))
        : kind;
  }

  String comparator() {
    return dice.oneOf("=", "=", "<>", "<", "<=", ">", ">=");
  }

  static List<Value> ofKind(Kind kind, List<Value> columns) {
    return keepIf(columns, column -> column.kind() == kind);
  }
}
