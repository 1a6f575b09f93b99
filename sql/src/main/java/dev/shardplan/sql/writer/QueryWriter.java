package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Writes a tree of operators as nested queries, which a database flattens again.
 *
 * <p>A database orders filters and joins as it likes. So no condition may be able to fail, or stand
 * above a projection that can: it might meet a row that another condition was meant to remove.
 */
final class QueryWriter {
  /** PostgreSQL's limit on a select list. */
  private static final int MOST_COLUMNS = 1664;

  /** Each operator nests up to two queries, and a database's parser recurses on them. */
  private static final int MOST_NESTED = 100;

  /** A query that still lacks its select list; each of its columns is visible by its name. */
  record Block(SqlText from, ImmutableList<SqlText> conditions, boolean canFail) {
    Block(SqlText from, boolean canFail) {
      this(from, ImmutableList.of(), canFail);
    }

    Block where(SqlText condition) {
      Declined.unless(!canFail);
      return new Block(from, concat(conditions, List.of(condition)), false);
    }

    SqlText select(List<SqlText> items) {
      Declined.unless(items.size() <= MOST_COLUMNS);
      SqlText query =
          SqlText.of(
              "SELECT %s FROM %s",
              items.isEmpty() ? SqlText.of("1") : SqlText.join(", ", items), from);
      return conditions.isEmpty()
          ? query
          : SqlText.of("%s WHERE %s", query, SqlText.join(" AND ", conditions));
    }
  }

  private final Dialect dialect;
  private final Function<Table, StoredTable> tables;
  private final Map<Column, Term> named = new HashMap<>();
  private final ExpressionWriter expressions;
  private final AggregateWriter aggregates;
  private int names;
  private int nesting;

  QueryWriter(Dialect dialect, Function<Table, StoredTable> tables) {
    this.dialect = dialect;
    this.tables = tables;
    this.expressions = new ExpressionWriter(dialect, this::termOf);
    this.aggregates = new AggregateWriter(dialect, expressions);
  }

  SqlText select(Block block, List<Column> columns) {
    return block.select(namesOf(columns));
  }

  Block write(PhysicalNode node) {
    Declined.unless(++nesting <= MOST_NESTED);
    Block block = writeOperator(node);
    nesting--;
    return block;
  }

  private Block writeOperator(PhysicalNode node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      Map<Column, Integer> read =
          Maps.filterKeys(
              scan.positions(),
              column ->
                  node.columns().contains(column) || scan.filter().columns().contains(column));
      return scan(tables.apply(scan.table()), read, scan.filter());
    }
    if (operator instanceof Operator.Filter filter) {
      return filter(write(node.input()), filter.condition());
    }
    if (operator instanceof Operator.Project project) {
      return project(node.input(), project);
    }
    if (operator instanceof Operator.Join join) {
      return join(node.input(), node.inputs().get(1), join);
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return aggregate(write(node.input()), aggregate);
    }
    if (operator instanceof Operator.Limit limit && limit.offset() == 0) {
      return firstRows(node, List.of(), limit.limit());
    }
    if (operator instanceof Operator.Sort sort) {
      return firstRows(node, sort.keys(), sort.limit());
    }
    throw new Declined();
  }

  /** The reader of a nested query sees no order, so this only picks the rows. */
  private Block firstRows(PhysicalNode node, List<SortKey> keys, long limit) {
    Declined.unless(nesting == 1 && limit != Sort.NO_LIMIT);
    Block input = write(node.input());
    List<SqlText> order =
        mapAll(
            keys,
            key ->
                SqlText.of(
                    "%s"
                        + (key.descending() ? " DESC" : "")
                        + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"),
                    expressions.ordered(expressions.write(key.column()))));
    SqlText rows = select(input, node.columns());
    SqlText sorted =
        order.isEmpty() ? rows : SqlText.of("%s ORDER BY %s", rows, SqlText.join(", ", order));
    return new Block(nested(SqlText.of("%s LIMIT " + limit, sorted)), input.canFail);
  }

  Block scan(StoredTable table, Map<Column, Integer> positions, Expression filter) {
    List<SqlText> items = new ArrayList<>();
    positions.forEach(
        (column, position) ->
            items.add(define(column, new Term(table.column().apply(position), column.type()))));
    Block stored = new Block(table.from(), false);
    Block narrowed = lookup(table, positions, filter).map(stored::where).orElse(stored);
    return filter(new Block(nested(narrowed.select(items)), false), filter);
  }

  /** What the condition implies of the stored values, for their indexes. */
  private static Optional<SqlText> lookup(
      StoredTable table, Map<Column, Integer> positions, Expression condition) {
    if (!(condition instanceof Junction junction)) {
      return ColumnComparison.of(condition)
          .flatMap(
              test ->
                  table
                      .lookup()
                      .narrow(
                          requireNonNull(positions.get(test.column())),
                          test.comparator(),
                          test.values()));
    }
    List<SqlText> parts =
        junction.operands().stream()
            .flatMap(operand -> lookup(table, positions, operand).stream())
            .toList();
    boolean isImplied =
        junction.connective() == Junction.Connective.AND
            ? !parts.isEmpty()
            : parts.size() == junction.operands().size();
    return isImplied
        ? Optional.of(
            SqlText.of("(%s)", SqlText.join(" " + junction.connective().name() + " ", parts)))
        : Optional.empty();
  }

  private Block filter(Block input, Expression condition) {
    // One by one, as they were offered, so that none is nested deeper than it was then.
    return condition.equals(Literal.TRUE)
        ? input
        : input.where(
            SqlText.join(" AND ", mapAll(Junction.conjuncts(condition), expressions::condition)));
  }

  private Block project(PhysicalNode input, Operator.Project project) {
    Block below = write(input);
    List<SqlText> items =
        concat(
            namesOf(input.columns()),
            mapAll(
                project.assignments(),
                each -> define(each.column(), expressions.write(each.value()))));
    expressions.stack();
    return new Block(
        nested(below.select(items)),
        below.canFail || project.expressions().stream().anyMatch(Expression::canFail));
  }

  private Block aggregate(Block input, Operator.Aggregate aggregate) {
    Declined.unless(aggregate.keys().stream().allMatch(key -> dialect.equates(termOf(key).type())));
    List<SqlText> keys = namesOf(aggregate.keys());
    List<SqlText> items =
        concat(
            keys, mapAll(aggregate.calls(), call -> define(call.column(), aggregates.write(call))));
    Declined.unless(!items.isEmpty());
    SqlText query = input.select(items);
    return new Block(
        nested(
            keys.isEmpty() ? query : SqlText.of("%s GROUP BY %s", query, SqlText.join(", ", keys))),
        input.canFail || aggregate.expressions().stream().anyMatch(Expression::canFail));
  }

  private Block join(PhysicalNode leftInput, PhysicalNode rightInput, Operator.Join join) {
    // Without a plain equality PostgreSQL compares every pair of rows, and refuses a full join.
    Declined.unless(join.keys().stream().anyMatch(key -> !key.nullsMatch()));
    Block left = write(leftInput);
    Block right = write(rightInput);
    Declined.unless(!left.canFail && !right.canFail);
    SqlText condition =
        expressions.condition(
            Junction.and(
                concat(
                    mapAll(join.keys(), Operator.JoinKey::asComparison),
                    Junction.conjuncts(join.residual()))));
    JoinKind kind = join.kind();
    Declined.unless(kind != JoinKind.SINGLE && !kind.hasTest());
    // DuckDB has words for semi and anti joins, and may run an EXISTS as a cross product.
    if (!kind.keepsRight() && dialect == Dialect.POSTGRESQL) {
      return left.where(
          SqlText.of(
              kind == JoinKind.SEMI ? "EXISTS (%s)" : "NOT EXISTS (%s)",
              right.where(condition).select(List.of())));
    }
    return new Block(
        SqlText.of(
            "%s " + kind.name() + " JOIN %s ON %s",
            nested(select(left, leftInput.columns())),
            nested(select(right, rightInput.columns())),
            condition),
        false);
  }

  private SqlText nested(SqlText query) {
    return SqlText.of("(%s) AS %s", query, SqlText.name("t" + ++names));
  }

  /** Gives a column a name that nothing else in the query has. */
  private SqlText define(Column column, Term value) {
    SqlText name = SqlText.name("c" + ++names);
    Declined.unless(named.put(column, new Term(name, value.type())) == null);
    return SqlText.of("%s AS %s", value.sql(), name);
  }

  private Term termOf(Column column) {
    return requireNonNull(named.get(column), "a column is read that no input gives");
  }

  private List<SqlText> namesOf(List<Column> columns) {
    return mapAll(columns, column -> termOf(column).sql());
  }
}
