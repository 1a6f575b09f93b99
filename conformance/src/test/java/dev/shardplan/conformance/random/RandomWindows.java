package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import java.util.List;

/** Draws window calls whose values do not depend on the order in which rows arrive. */
final class RandomWindows {
  private static final List<String> BOUNDS =
      List.of(
          "UNBOUNDED PRECEDING",
          "2 PRECEDING",
          "1 PRECEDING",
          "CURRENT ROW",
          "1 FOLLOWING",
          "2 FOLLOWING",
          "UNBOUNDED FOLLOWING");

  private final Dice dice;
  private final RandomExpressions expressions;

  RandomWindows(Dice dice, RandomExpressions expressions) {
    this.dice = dice;
    this.expressions = expressions;
  }

  /** A call that gives rows with equal keys equal values. */
  Value byPeers(Kind kind, Scope scope) {
    List<Value> order = dice.some(scope.own(), 0, 2);
    if (kind == Kind.WHOLE && dice.oneIn(3)) {
      return new Value(dice.oneOf("rank()", "dense_rank()") + over(scope, order, ""), kind);
    }
    boolean hasDistance = order.size() == 1 && order.get(0).kind().type.isNumber();
    String frame =
        order.isEmpty() || dice.oneIn(2)
            ? ""
            : frame(hasDistance ? dice.oneOf("RANGE", "RANGE", "GROUPS") : "GROUPS")
                + dice.maybe(4, " EXCLUDE " + dice.oneOf("CURRENT ROW", "GROUP", "TIES"));
    return expressions.aggregate(kind, scope, false, over(scope, order, frame));
  }

  /**
   * A call that counts rows. It orders by all of the scope's columns, so only equal rows are tied,
   * which the query must not tell apart. Two such calls in one SELECT could break a tie in
   * different ways.
   */
  Value byRows(Kind kind, Scope scope) {
    List<Value> order = dice.some(scope.own(), scope.own().size(), scope.own().size());
    Value argument = Referee.typed(expressions.item(kind, scope.withoutOuter()));
    if (kind == Kind.WHOLE && dice.oneIn(3)) {
      return new Value(
          dice.oneOf("row_number()", "row_number()", "ntile(3)") + over(scope, order, ""), kind);
    }
    return switch (dice.below(3)) {
      case 0 ->
          Value.of(kind, dice.oneOf("lag(%s)", "lead(%s)", "lag(%s, 2)"), argument)
              .followedBy(over(scope, order, ""));
      case 1 ->
          Value.of(
                  kind,
                  dice.oneOf("first_value(%s)", "last_value(%s)", "nth_value(%s, 2)"),
                  argument)
              .followedBy(over(scope, order, frame("ROWS")));
      default -> expressions.aggregate(kind, scope, false, over(scope, order, frame("ROWS")));
    };
  }

  private String over(Scope scope, List<Value> order, String frame) {
    List<Value> partition = dice.some(scope.own(), 0, 2);
    return " OVER ("
        + (partition.isEmpty() ? "" : "PARTITION BY " + Value.list(partition))
        + orderBy(mapAll(order, Value::sql))
        + frame
        + ")";
  }

  private String frame(String unit) {
    int start = dice.below(BOUNDS.size() - 1);
    return " %s BETWEEN %s AND %s"
        .formatted(
            unit,
            BOUNDS.get(start),
            BOUNDS.get(dice.between(Math.max(1, start), BOUNDS.size() - 1)));
  }

  String orderBy(List<String> keys) {
    return keys.isEmpty()
        ? ""
        : keys.stream()
            .map(
                key ->
                    key
                        + dice.maybe(3, " DESC")
                        + dice.maybe(4, dice.oneOf(" NULLS FIRST", " NULLS LAST")))
            .collect(joining(", ", " ORDER BY ", ""));
  }
}
