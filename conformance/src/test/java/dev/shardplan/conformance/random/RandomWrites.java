package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Draws one write that has exactly one right outcome. Its conditions are those of the random
 * queries. What it stores stays near the tables' few values, for which those cannot fail.
 */
final class RandomWrites {
  /** Stands before each constant that a parameter could replace. */
  static final String VALUE_MARK = "/*value*/";

  /**
   * A write.
   *
   * @param distribution a clause that PostgreSQL lacks
   * @param created the table that it makes, if any
   */
  record Drawn(String sql, String distribution, RandomTable created) {
    Drawn(String sql) {
      this(sql, "", null);
    }
  }

  private final Dice dice;
  private final List<RandomTable> tables;
  private final Predicate<RandomTable> isReferenced;
  private final RandomExpressions expressions;
  private final RandomTable target;
  private final List<Value> own;

  RandomWrites(
      List<RandomTable> tables,
      List<Kind> featured,
      Predicate<RandomTable> isReferenced,
      Dice dice) {
    this.dice = dice;
    this.tables = tables;
    this.isReferenced = isReferenced;
    this.expressions =
        new RandomExpressions(dice, new RandomQueries(tables, featured, dice), featured);
    this.target = dice.pick(tables);
    this.own = columnsOf(target, "tgt");
  }

  /** Only those writes are drawn that add few rows, unless the tables may grow. */
  Drawn draw(boolean mayGrow) {
    return switch (dice.below(mayGrow ? 12 : 9)) {
      case 0, 1 -> new Drawn(insertValues());
      case 2, 3, 4 -> new Drawn(update());
      case 5, 6 -> new Drawn(updateFrom());
      case 7, 8 -> new Drawn(delete());
      case 9, 10 -> new Drawn(insertQuery());
      default -> createTable();
    };
  }

  private static List<Value> columnsOf(RandomTable table, String alias) {
    return mapAll(table.columns(), column -> new Value(alias + "." + column.name(), column.kind()));
  }

  private static String names(List<RandomTable.Attribute> columns) {
    return String.join(", ", mapAll(columns, RandomTable.Attribute::name));
  }

  private String insertValues() {
    int width = target.columns().size();
    boolean isListed = dice.oneIn(2);
    List<RandomTable.Attribute> columns =
        isListed ? dice.some(target.columns(), width - 1, width + 1) : target.columns();
    return "INSERT INTO %s%s VALUES %s"
        .formatted(
            target.name(),
            isListed ? " (" + names(columns) + ")" : "",
            String.join(
                ", ",
                dice.repeat(
                    1,
                    dice.oneOf(1, 4),
                    () ->
                        columns.stream()
                            .map(column -> cell(column, List.of()))
                            .collect(joining(", ", "(", ")")))));
  }

  private String insertQuery() {
    RandomTable source = dice.pick(tables);
    List<Value> read = columnsOf(source, "src");
    boolean isGrouped = dice.oneIn(4);
    List<Value> shown = isGrouped ? List.of(read.get(1), new Value("count(*)", Kind.WHOLE)) : read;
    List<RandomTable.Attribute> columns =
        keepIf(target.columns(), column -> !column.nullable() || !dice.oneIn(4));
    if (columns.isEmpty()) {
      return insertValues();
    }
    boolean isShared = dice.oneIn(4);
    return "%sINSERT INTO %s (%s) SELECT %s FROM %s src%s%s"
        .formatted(
            isShared ? "WITH shared AS (TABLE " + source.name() + ") " : "",
            target.name(),
            names(columns),
            String.join(", ", mapAll(columns, column -> value(column, shown))),
            isShared ? "shared" : source.name(),
            where(read),
            isGrouped ? " GROUP BY src.a" : "");
  }

  private String update() {
    return "UPDATE %s tgt SET %s%s".formatted(target.name(), settings(own), where(own));
  }

  /** It stores only such values of the other table as all of a row's matches share. */
  private String updateFrom() {
    RandomTable other = dice.pick(tables);
    List<Value> theirs = columnsOf(other, "src");
    Value joined = theirs.get(dice.below(2));
    boolean isByKey = other.primaryKey().equals(List.of("k")) && joined == theirs.get(0);
    boolean isEquated = !dice.oneIn(4);
    List<Value> shared = !isEquated ? List.of() : isByKey ? theirs : List.of(joined);
    return "UPDATE %s AS tgt SET %s FROM %s src WHERE %s%s"
        .formatted(
            target.name(),
            settings(concat(own, shared)),
            other.name(),
            isEquated
                ? own.get(dice.below(2)).sql() + " = " + joined.sql()
                : "(" + expressions.link(own, theirs) + ")",
            furtherCondition(concat(own, theirs)));
  }

  private String delete() {
    if (dice.oneIn(2)) {
      return "DELETE FROM %s tgt%s".formatted(target.name(), where(own));
    }
    List<String> sources = new ArrayList<>();
    List<String> links = new ArrayList<>();
    List<Value> all = new ArrayList<>(own);
    for (RandomTable other : dice.repeat(1, dice.oneOf(1, 2), () -> dice.pick(tables))) {
      String alias = "src" + sources.size();
      sources.add(other.name() + " " + alias);
      links.add("(" + expressions.link(all, columnsOf(other, alias)) + ")");
      all.addAll(columnsOf(other, alias));
    }
    return "DELETE FROM %s tgt USING %s WHERE %s%s"
        .formatted(
            target.name(),
            String.join(", ", sources),
            String.join(" AND ", links),
            furtherCondition(all));
  }

  private Drawn createTable() {
    RandomTable created =
        new RandomTable(
            "t" + tables.size(),
            mapAll(
                target.columns(),
                column ->
                    new RandomTable.Attribute(column.name(), column.kind(), column.type(), true)),
            List.of(),
            List.of());
    RandomTable other =
        dice.pick(keepIf(tables, table -> !table.primaryKey().isEmpty() || table == target));
    String join =
        other.primaryKey().equals(List.of("k"))
            ? dice.oneOf(" JOIN ", " LEFT JOIN ") + other.name() + " src ON src.k = tgt.a"
            : "";
    return new Drawn(
        "CREATE /*referee TEMP*/ TABLE %s AS SELECT tgt.* FROM %s tgt%s%s"
            .formatted(created.name(), target.name(), join, where(own)),
        dice.oneOf(
            "",
            " DISTRIBUTED RANDOMLY",
            " DISTRIBUTED REPLICATED",
            " DISTRIBUTED BY (k)",
            " DISTRIBUTED BY (" + names(dice.some(target.columns(), 1, 2)) + ")"),
        created);
  }

  private String where(List<Value> columns) {
    return switch (dice.below(6)) {
      case 0 -> "";
      case 1 ->
          " WHERE "
              + columns.get(dice.below(2)).sql()
              + dice.oneOf(" > ", " <> ")
              + marked(Kind.WHOLE);
      case 2, 3 ->
          " WHERE %s = %s%s"
              .formatted(
                  columns.get(dice.below(2)).sql(), marked(Kind.WHOLE), furtherCondition(columns));
      default -> " WHERE " + condition(columns);
    };
  }

  private String furtherCondition(List<Value> columns) {
    return dice.oneIn(3) ? " AND (" + condition(columns) + ")" : "";
  }

  private String condition(List<Value> columns) {
    return expressions.condition(new Scope(columns, List.of()), dice.between(1, 2));
  }

  private String settings(List<Value> readable) {
    // PostgreSQL checks a key that others refer to after each row, and not at the end.
    Predicate<RandomTable.Attribute> isFixed =
        column -> isReferenced.test(target) && target.primaryKey().contains(column.name());
    if (dice.oneIn(8)
        && !isFixed.test(target.columns().get(0))
        && !isFixed.test(target.columns().get(1))) {
      return "(a, k) = (SELECT %s FROM %s sub WHERE sub.a = tgt.k)"
          .formatted(
              dice.oneOf("max(sub.k), count(*)", "min(sub.a), max(sub.k)"),
              dice.pick(tables).name());
    }
    List<RandomTable.Attribute> columns = dice.some(target.columns(), 1, dice.oneOf(1, 3));
    List<String> values =
        mapAll(columns, column -> cell(column, isFixed.test(column) ? List.of() : readable));
    return columns.size() > 1 && dice.oneIn(3)
        ? "(%s) = (%s)".formatted(names(columns), String.join(", ", values))
        : Streams.zip(
                columns.stream(), values.stream(), (column, value) -> column.name() + " = " + value)
            .collect(joining(", "));
  }

  private String cell(RandomTable.Attribute column, List<Value> readable) {
    return column.nullable() && dice.oneIn(12) ? "DEFAULT" : value(column, readable);
  }

  private String value(RandomTable.Attribute column, List<Value> readable) {
    Kind kind = column.kind();
    List<Value> alike = RandomExpressions.ofKind(kind, readable);
    if (alike.isEmpty() || dice.oneIn(4)) {
      return constant(column);
    }
    String read = dice.pick(alike).sql();
    if (kind == Kind.WHOLE && dice.oneIn(2)) {
      return dice.oneOf(
          read + " + 1",
          "3 - " + read,
          read + " + 0.5",
          read + " + 5",
          read.contains("(")
              ? read
              : "(SELECT max(sub.k) FROM %s sub WHERE sub.a <> %s)"
                  .formatted(dice.pick(tables).name(), read));
    }
    return kind == Kind.TEXT && dice.oneIn(2)
        ? read + dice.oneOf(" || 'long'", " || 'b     '")
        : read;
  }

  private String constant(RandomTable.Attribute column) {
    if (dice.oneIn(column.nullable() ? 8 : 40)) {
      return "NULL";
    }
    if (column.kind() == Kind.WHOLE && dice.oneIn(3)) {
      // A key that no row has yet.
      return Integer.toString(dice.between(5, 20));
    }
    if (column.kind() == Kind.TEXT && dice.oneIn(12)) {
      return VALUE_MARK + dice.oneOf("'too long'", "'blanks'", "'ab      '");
    }
    if (column.kind() == Kind.DECIMAL && dice.oneIn(4)) {
      return dice.oneOf("0.996", VALUE_MARK + "'2.004'", "2");
    }
    return dice.oneIn(4)
        ? column.kind().literal(dice.pick(column.kind().values))
        : marked(column.kind());
  }

  private String marked(Kind kind) {
    return VALUE_MARK + Kind.quoted(dice.pick(kind.values));
  }
}
