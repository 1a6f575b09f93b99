package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;

import java.util.List;

/** Draws expressions that can fail, under a test that keeps away the rows for which they would. */
final class RandomGuards {
  /** A value that may be computed only where the condition is true. */
  record Risk(String isSafe, Value value, boolean isCheap) {
    Risk(String isSafe, Value value) {
      this(isSafe, value, false);
    }
  }

  private final Dice dice;
  private final RandomExpressions expressions;
  private final RandomQueries queries;

  RandomGuards(Dice dice, RandomExpressions expressions, RandomQueries queries) {
    this.dice = dice;
    this.expressions = expressions;
    this.queries = queries;
  }

  Value value(Kind kind, Scope scope) {
    Risk risk = risk(kind, scope);
    String other = kind.literal(dice.pick(kind.values));
    return new Value(
            dice.oneOf(
                    "CASE WHEN %1$s THEN %2$s END",
                    "CASE WHEN %1$s THEN %2$s ELSE %3$s END",
                    "CASE WHEN (%1$s) IS NOT TRUE THEN %3$s ELSE %2$s END",
                    "COALESCE(CASE WHEN (%1$s) IS NOT TRUE THEN %3$s END, %2$s)")
                .formatted(risk.isSafe, risk.value.sql(), other),
            kind)
        .exactIf(risk.value.isExact());
  }

  /**
   * PostgreSQL takes the ANDs and ORs inside an expression from left to right. Those that make up a
   * filter it reorders, but cheapest first, and that is the test of a divisor.
   */
  String condition(Kind kind, Scope scope) {
    Risk risk = risk(kind, scope);
    String test =
        kind == Kind.BOOLEAN
            ? risk.value.sql()
            : "%s %s %s"
                .formatted(risk.value.sql(), expressions.comparator(), expressions.literal(kind));
    if (risk.isCheap && dice.oneIn(2)) {
      return dice.oneOf("(%s AND %s)", "(NOT (%s) OR %s)").formatted(risk.isSafe, test);
    }
    return dice.oneOf("((%s) IS TRUE AND %s)", "((%s) IS NOT TRUE OR %s)")
            .formatted(risk.isSafe, test)
        + dice.oneOf(" IS TRUE", " IS TRUE", " IS NOT FALSE", " IS FALSE");
  }

  Risk risk(Kind kind, Scope scope) {
    if (queries.hasRoom() && dice.oneIn(5)) {
      return divisionByTable(kind, scope);
    }
    if (!kind.isCastTarget() || (queries.hasRoom() && dice.oneIn(3))) {
      RandomQueries.Query rows = queries.query(List.of(kind), scope.forSubquery());
      return new Risk(
          "(SELECT count(*) FROM (%s) AS counted) < 2".formatted(rows.sql()), rows.asScalar());
    }
    List<Value> divisors = RandomExpressions.ofKind(Kind.WHOLE, concat(scope.own(), scope.outer()));
    if (!divisors.isEmpty() && (kind == Kind.WHOLE ? !dice.oneIn(4) : dice.oneIn(2))) {
      return division(kind, dice.pick(divisors), scope);
    }
    Value original = expressions.leaf(kind == Kind.WHOLE ? Kind.TEXT : kind, scope);
    if (kind == Kind.WHOLE) {
      return new Risk(
          original.sql() + dice.oneOf(" = '1'", " ~ '^[0-9]$'"),
          Value.of(kind, kind.cast(Referee.unfolded("lower(%s)")), original));
    }
    String text = "COALESCE(CAST(%s AS varchar), '?')";
    return new Risk(
        text.formatted(original.sql()) + " <> '?'",
        Value.of(kind, kind.cast(Referee.unfolded(text)), original));
  }

  /** The division may lie anywhere in a subquery. */
  private Risk division(Kind kind, Value divisor, Scope scope) {
    Scope guarded = scope.replacing(divisor, divisor.nonZero());
    return new Risk(
        divisor.sql() + dice.oneOf(" <> 0", " > 0"),
        queries.hasRoom() && !dice.oneIn(3)
            ? subquery(kind, guarded)
            : expressions.operation(kind, guarded, 1),
        true);
  }

  /** The subquery need not read the outer row, and then fails for all rows or for none. */
  private Risk divisionByTable(Kind kind, Scope scope) {
    RandomTable table = queries.anyTable();
    String divisor = dice.oneOf("k", "a");
    return new Risk(
        "NOT EXISTS (SELECT 1 FROM %s WHERE %s = 0)".formatted(table.name(), divisor),
        queries.assumingNonZero(
            table, divisor, () -> subquery(kind, dice.oneIn(2) ? scope : Scope.EMPTY)));
  }

  private Value subquery(Kind kind, Scope scope) {
    return kind == Kind.BOOLEAN
        ? new Value("(" + expressions.subqueryTest(scope) + ")", kind)
        : queries.scalar(kind, scope.forSubquery());
  }
}
