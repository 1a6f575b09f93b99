package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Draws one query that has exactly one right answer. */
final class RandomQueries {
  /** A query, with its output columns. */
  record Query(String sql, List<Value> columns, boolean isOrdered) {
    Value asScalar() {
      return columns.get(0).named("(" + sql + ")");
    }
  }

  /** Something that can follow FROM, with its columns as an expression names them. */
  private record Source(String sql, List<Value> columns) {}

  private final Dice dice;
  private final List<RandomTable> tables;
  private final List<Kind> featured;
  private final RandomExpressions expressions;
  private final RandomWindows windows;

  /** The common table expressions in scope, each with its name as its SQL. */
  private final List<Source> shared = new ArrayList<>();

  /** How many more tables and subqueries the query may have. */
  private int room;

  private int names;

  /** Subqueries that can stand anywhere, to be written a second time. */
  private final List<Query> repeatable = new ArrayList<>();

  private final List<String> assumedNonZero = new ArrayList<>();

  RandomQueries(List<RandomTable> tables, List<Kind> featured, Dice dice) {
    this.featured = featured;
    this.dice = dice;
    // Few tables give self-joins, which several rewrites look for.
    this.tables = dice.some(tables, 1, tables.size() + 1);
    this.expressions = new RandomExpressions(dice, this, featured);
    this.windows = new RandomWindows(dice, expressions);
    this.room = dice.between(2, 9);
  }

  boolean hasRoom() {
    return room > 0;
  }

  RandomTable anyTable() {
    return dice.pick(tables);
  }

  /** Draws something that may divide by a table's column, wherever it reads that table. */
  Value assumingNonZero(RandomTable table, String column, Supplier<Value> draw) {
    int repeatableBefore = repeatable.size();
    assumedNonZero.add(table.name() + "." + column);
    Value value = draw.get();
    assumedNonZero.remove(assumedNonZero.size() - 1);
    repeatable.subList(repeatableBefore, repeatable.size()).clear();
    return value;
  }

  Query query() {
    return query(kinds(), List.of());
  }

  Query query(List<Kind> kinds, List<Value> outer) {
    room--;
    if (hasRoom() && dice.oneIn(8)) {
      Query body = query(kinds(), dice.oneIn(3) ? outer : List.of());
      Source table = new Source("w" + names++, body.columns);
      shared.add(table);
      Query reader = ordered(body(kinds, outer));
      shared.remove(table);
      return new Query(
          "WITH %s AS (%s) %s".formatted(table.sql, Referee.fenced(body.sql), reader.sql),
          reader.columns,
          reader.isOrdered);
    }
    return ordered(body(kinds, outer));
  }

  /** A subquery that has at most one row. */
  Value scalar(Kind kind, List<Value> outer) {
    room--;
    RandomTable table = anyTable();
    if (!table.primaryKey().isEmpty() && dice.oneIn(3)) {
      Source source = aliased(source(table));
      String byKey =
          table.primaryKey().stream()
              .map(key -> source.columns.get(table.columnNames().indexOf(key)))
              .map(
                  key ->
                      key.sql()
                          + " = "
                          + expressions.value(key.kind(), new Scope(outer, List.of()), 0).sql())
              .collect(joining(" AND "));
      Value item = expressions.item(kind, new Scope(source.columns, outer));
      return item.named("(SELECT %s FROM %s WHERE %s)".formatted(item.sql(), source.sql, byKey));
    }
    if (dice.oneIn(4)) {
      String first =
          body(List.of(kind), outer).sql
              + windows.orderBy(List.of("1"))
              + " LIMIT 1"
              + dice.maybe(4, " OFFSET 1");
      return new Value("(" + first + ")", kind).anyOfEquals();
    }
    return grouped(List.of(kind), filtered(from(outer), outer), outer, List.of()).asScalar();
  }

  private List<Kind> kinds() {
    return concat(List.of(Kind.WHOLE), dice.repeat(0, featured.isEmpty() ? 2 : 3, this::kind));
  }

  /** Text shows which of several equal values a column has. */
  private Kind kind() {
    if (!featured.isEmpty() && !dice.oneIn(3)) {
      return dice.oneIn(3) ? Kind.TEXT : dice.pick(featured);
    }
    return dice.oneIn(2) ? Kind.WHOLE : dice.pick(Kind.COMMON);
  }

  /** Orders by every column, so that only equal rows tie at a limit. */
  private Query ordered(Query query) {
    if (!dice.oneIn(5)) {
      return query;
    }
    int width = query.columns.size();
    List<String> keys =
        dice.some(
            IntStream.rangeClosed(1, width).mapToObj(Integer::toString).toList(), width, width);
    if (dice.oneIn(8)) {
      // Rows that tie may come in any order, so only the whole of them is compared.
      return new Query(
          query.sql
              + windows.orderBy(keys.subList(0, 1))
              + " FETCH FIRST "
              + dice.below(4)
              + " ROWS WITH TIES",
          mapAll(query.columns, Value::anyOfEquals),
          false);
    }
    return new Query(
        query.sql
            + windows.orderBy(keys)
            + (dice.oneIn(4) ? "" : " LIMIT " + dice.below(6))
            + dice.maybe(3, " OFFSET " + dice.below(3)),
        mapAll(query.columns, Value::anyOfEquals),
        true);
  }

  private Query body(List<Kind> kinds, List<Value> outer) {
    if (hasRoom() && dice.oneIn(7)) {
      String operator = dice.oneOf("UNION", "UNION", "INTERSECT", "EXCEPT") + dice.maybe(2, " ALL");
      List<Query> operands = dice.repeat(2, dice.oneOf(2, 3), () -> query(kinds, outer));
      return new Query(
          operands.stream()
              .map(operand -> "(" + operand.sql + ")")
              .collect(joining(" " + operator + " ")),
          IntStream.range(0, kinds.size())
              .mapToObj(
                  i ->
                      new Value("c" + i, kinds.get(i))
                          .exactIf(
                              operator.equals("UNION ALL")
                                  && operands.stream()
                                      .allMatch(operand -> operand.columns.get(i).isExact())))
              .toList(),
          false);
    }
    Source rows = filtered(from(outer), outer);
    Scope scope = new Scope(rows.columns, outer);
    return switch (dice.below(8)) {
      case 0, 1 ->
          grouped(kinds, rows, outer, mapAll(dice.some(rows.columns, 0, 3), Value::anyOfEquals));
      case 2 -> windowed(kinds, rows.sql, scope.with(dice.some(rows.columns, 1, 3)));
      default -> select(mapAll(kinds, kind -> expressions.item(kind, scope)), rows.sql);
    };
  }

  private Query select(List<Value> items, String rest) {
    return select(items, rest, UnaryOperator.identity());
  }

  /** The last argument may change the text that follows SELECT and DISTINCT. */
  private Query select(List<Value> items, String rest, UnaryOperator<String> restate) {
    String distinct = dice.maybe(7, "DISTINCT ");
    List<Value> columns =
        IntStream.range(0, items.size())
            .mapToObj(i -> items.get(i).named("c" + i).exactIf(distinct.isEmpty()))
            .toList();
    String list =
        IntStream.range(0, items.size())
            .mapToObj(i -> items.get(i).sql() + " AS c" + i)
            .collect(joining(", "));
    return new Query("SELECT " + distinct + restate.apply(list + " FROM " + rest), columns, false);
  }

  private Query windowed(List<Kind> kinds, String rest, Scope input) {
    int counting = dice.below(kinds.size() * 2);
    Scope scope =
        counting < kinds.size() ? input.with(mapAll(input.own(), Value::anyOfEquals)) : input;
    List<Value> items = new ArrayList<>();
    for (Kind kind : kinds) {
      items.add(
          items.size() == counting
              ? windows.byRows(kind, scope)
              : dice.oneIn(2) ? windows.byPeers(kind, scope) : expressions.item(kind, scope));
    }
    return select(items, rest);
  }

  private Query grouped(List<Kind> kinds, Source rows, List<Value> outer, List<Value> keys) {
    Scope input = new Scope(rows.columns, outer);
    boolean hasSets = !keys.isEmpty() && dice.oneIn(3);
    Function<Kind, Value> aggregate = kind -> expressions.aggregate(kind, input, true, "");
    List<Value> results = new ArrayList<>(keys);
    results.addAll(mapAll(kinds, aggregate));
    if (hasSets && dice.oneIn(2)) {
      results.add(new Value("GROUPING(" + Value.list(dice.some(keys, 1, 2)) + ")", Kind.WHOLE));
    }
    Scope groups = input.with(results);
    // Without keys, only an aggregate or a HAVING makes it one group.
    List<Value> items =
        mapAll(
            kinds,
            kind ->
                keys.isEmpty() && dice.oneIn(2)
                    ? aggregate.apply(kind)
                    : expressions.item(kind, groups));
    boolean isGrouped =
        !keys.isEmpty()
            || items.stream()
                .anyMatch(item -> item.sql().matches("(count|sum|min|max|bool_\\w+)\\(.*"));
    String having =
        !isGrouped
            ? " HAVING count(*) >= " + dice.oneOf(0, 0, 1, 2)
            : dice.oneIn(4) ? " HAVING " + expressions.condition(groups, 1) : "";
    return select(
        items,
        rows.sql
            + (keys.isEmpty()
                ? ""
                : " GROUP BY " + (hasSets ? groupingSets(keys) : Value.list(keys)))
            + having,
        hasSets ? Referee::groupingSetsApart : UnaryOperator.identity());
  }

  private String groupingSets(List<Value> keys) {
    return switch (dice.below(4)) {
      case 0 -> "ROLLUP (" + Value.list(keys) + ")";
      case 1 -> "CUBE (" + Value.list(keys) + ")";
      case 2 -> dice.pick(keys).sql() + ", ROLLUP (" + Value.list(keys) + ")";
      default ->
          concat(List.of(keys), dice.repeat(1, 2, () -> dice.some(keys, 0, 2))).stream()
              .map(set -> "(" + Value.list(set) + ")")
              .collect(joining(", ", "GROUPING SETS (", ")"));
    };
  }

  private Source filtered(Source source, List<Value> outer) {
    List<String> conjuncts =
        new ArrayList<>(
            dice.repeat(
                0,
                dice.oneOf(1, 1, 2),
                () -> expressions.condition(new Scope(source.columns, outer), 2)));
    if (!outer.isEmpty() && !dice.oneIn(3)) {
      conjuncts.add(expressions.link(source.columns, outer));
    }
    List<Value> columns = new ArrayList<>(source.columns);
    int guarded = dice.below(columns.size());
    if (columns.get(guarded).kind() == Kind.WHOLE && dice.oneIn(5)) {
      conjuncts.add(
          columns.get(guarded).sql()
              + dice.oneOf(" <> 0", " > 0", " IN (SELECT k FROM t0 WHERE k <> 0)"));
      columns.set(guarded, columns.get(guarded).nonZero());
    }
    return new Source(
        source.sql + (conjuncts.isEmpty() ? "" : " WHERE " + String.join(" AND ", conjuncts)),
        columns);
  }

  private Source from(List<Value> outer) {
    if (hasRoom() && dice.oneIn(12)) {
      return joinedByName();
    }
    return joined(1 + dice.below(Math.max(1, Math.min(room + 1, dice.oneOf(2, 3, 6)))), outer);
  }

  private Source joined(int size, List<Value> outer) {
    if (size == 1) {
      return item(outer);
    }
    room--;
    int rightSize = dice.oneIn(3) ? dice.between(1, size - 1) : 1;
    Source left = joined(size - rightSize, outer);
    boolean isLateral = rightSize == 1 && hasRoom() && dice.oneIn(6);
    Source right =
        !isLateral
            ? joined(rightSize, outer)
            : dice.oneIn(3)
                ? generated(concat(outer, left.columns))
                : derived("LATERAL ", concat(outer, left.columns));
    List<Value> columns = concat(left.columns, right.columns);
    String type =
        isLateral
            ? dice.oneOf("CROSS", "INNER", "LEFT")
            : dice.oneIn(15)
                ? "CROSS"
                : dice.oneOf("INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
    String sql =
        left.sql + " " + type + " JOIN " + (rightSize == 1 ? right.sql : "(" + right.sql + ")");
    if (type.equals("CROSS")) {
      return new Source(sql, columns);
    }
    Supplier<String> link = () -> expressions.link(left.columns, right.columns);
    String condition = isLateral && dice.oneIn(2) ? "true" : link.get();
    if (dice.oneIn(3)) {
      condition +=
          dice.oneOf(" AND ", " AND ", " AND ", " OR ")
              + (dice.oneIn(3) ? link.get() : expressions.condition(new Scope(columns, outer), 1));
    }
    if (type.equals("FULL")) {
      condition = Referee.fullJoinCondition(condition, left.columns.get(0), right.columns.get(0));
    }
    return new Source(sql + " ON " + condition, columns);
  }

  /** A join with USING or NATURAL, whose merged columns have names without a table. */
  private Source joinedByName() {
    room--;
    RandomTable first = anyTable();
    RandomTable second = anyTable();
    Source left = aliased(source(first));
    Source right = aliased(source(second));
    List<RandomTable.Attribute> common =
        keepIf(first.columns(), column -> second.columnNames().contains(column.name()));
    boolean isNatural = dice.oneIn(3);
    List<Value> merged =
        mapAll(
            isNatural ? common : dice.some(common, 1, 2),
            column -> new Value(column.name(), column.kind()).anyOfEquals());
    String join = dice.oneOf(" INNER", " LEFT", " RIGHT", " FULL") + " JOIN " + right.sql;
    return new Source(
        left.sql + (isNatural ? " NATURAL" + join : join + " USING (" + Value.list(merged) + ")"),
        concat(merged, concat(left.columns, right.columns)));
  }

  private Source item(List<Value> outer) {
    if (!shared.isEmpty() && !dice.oneIn(3)) {
      return aliased(dice.pick(shared));
    }
    if ((hasRoom() || !repeatable.isEmpty()) && dice.oneIn(4)) {
      return derived("", outer);
    }
    if (hasRoom() && dice.oneIn(14)) {
      return recursive(outer);
    }
    return dice.oneIn(20)
        ? values()
        : dice.oneIn(25) ? generated(outer) : aliased(source(anyTable()));
  }

  private Source generated(List<Value> outer) {
    Scope scope = new Scope(outer, List.of());
    Supplier<String> number =
        () ->
            outer.isEmpty()
                ? expressions.literal(Kind.WHOLE)
                : expressions.value(Kind.WHOLE, scope, 0).sql();
    String call =
        dice.oneIn(2)
            ? "unnest(ARRAY[%s]::bigint[])".formatted(String.join(", ", dice.repeat(0, 3, number)))
            : "generate_series((%s)::bigint %% 4, (%s)::bigint %% 5%s)"
                .formatted(number.get(), number.get(), dice.maybe(3, dice.oneOf(", 2", ", -1")));
    boolean isNumbered = dice.oneIn(3);
    List<Value> columns =
        mapAll(
            isNumbered ? List.of("c0", "c1") : List.of("c0"), name -> new Value(name, Kind.WHOLE));
    Source source = aliased(new Source(call + (isNumbered ? " WITH ORDINALITY" : ""), columns));
    return new Source(source.sql + " (" + Value.list(columns) + ")", source.columns);
  }

  /** It ends by its depth or, where repeated rows are dropped, by running out of values. */
  private Source recursive(List<Value> outer) {
    room--;
    String name = "r" + names++;
    boolean all = dice.oneIn(2);
    List<Value> columns = List.of(new Value("c0", Kind.WHOLE), new Value("c1", Kind.WHOLE));
    Query anchor = query(List.of(Kind.WHOLE), outer);
    Source working = aliased(new Source(name, columns));
    Source rows = working;
    for (int joins = dice.below(3); joins > 0; joins--) {
      Source other = item(outer);
      rows =
          new Source(
              "%s %s JOIN %s ON %s"
                  .formatted(
                      rows.sql,
                      dice.oneOf("INNER", "INNER", "LEFT"),
                      other.sql,
                      expressions.link(rows.columns, other.columns)),
              concat(rows.columns, other.columns));
    }
    rows = filtered(rows, outer);
    String depth = working.columns.get(1).sql();
    String step =
        "SELECT (%s)::bigint %% 7, %s FROM %s"
            .formatted(
                expressions.value(Kind.WHOLE, new Scope(rows.columns, outer), 1).sql(),
                all ? "CASE WHEN %1$s < 2 THEN %1$s + 1 END".formatted(depth) : depth,
                rows.sql);
    return aliased(
        new Source(
            "(WITH RECURSIVE %1$s (c0, c1) AS (SELECT c0::bigint, 0 FROM (%2$s) AS anchor %3$s) SELECT * FROM %1$s)"
                .formatted(
                    name,
                    Referee.fenced(anchor.sql),
                    all
                        ? "UNION ALL SELECT * FROM (%s) AS step (c0, c1) WHERE c1 > 0"
                            .formatted(step)
                        : "UNION " + step),
            columns));
  }

  private Source derived(String keyword, List<Value> outer) {
    Query query =
        !repeatable.isEmpty() && dice.oneIn(2) ? dice.pick(repeatable) : query(kinds(), outer);
    if (outer.isEmpty() && shared.isEmpty()) {
      repeatable.add(query);
    }
    return aliased(new Source(keyword + "(" + Referee.fenced(query.sql) + ")", query.columns));
  }

  private Source values() {
    List<Kind> kinds = kinds();
    List<Value> columns =
        IntStream.range(0, kinds.size()).mapToObj(i -> new Value("c" + i, kinds.get(i))).toList();
    List<String> rows =
        dice.repeat(
            1, 4, () -> kinds.stream().map(expressions::literal).collect(joining(", ", "(", ")")));
    Source source =
        aliased(
            new Source("(" + Referee.fenced("VALUES " + String.join(", ", rows)) + ")", columns));
    return new Source(source.sql + " (" + Value.list(columns) + ")", source.columns);
  }

  private Source source(RandomTable table) {
    return new Source(
        table.name(),
        mapAll(
            table.columns(),
            column -> {
              Value value = new Value(column.name(), column.kind());
              return assumedNonZero.contains(table.name() + "." + column.name())
                  ? value.nonZero()
                  : value;
            }));
  }

  private Source aliased(Source source) {
    String alias = "x" + names++;
    return new Source(
        source.sql + " AS " + alias,
        mapAll(source.columns, column -> column.named(alias + "." + column.sql())));
  }
}
