package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** DuckDB refuses a count beyond this, and no table has as many rows. */
  private static final long MOST_ROWS = 1L << 61;

  private static final SqlText ALWAYS = SqlText.of("TRUE");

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
  private final Set<Column> neverNull = new HashSet<>();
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
      neverNull.addAll(
          Maps.filterValues(read, position -> !scan.table().columns().get(position).nullable())
              .keySet());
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
    if (LimitOperator.plainOf(operator) instanceof Operator.Sort sort) {
      return firstRows(write(node.input()), node, sort.keys());
    }
    if (LimitOperator.plainOf(operator) instanceof Operator.Limit) {
      PhysicalNode input = node.input();
      if (!(LimitOperator.plainOf(input.operator()) instanceof Operator.Sort sort)) {
        return firstRows(write(input), node, List.of());
      }
      PhysicalNode withKeys =
          new PhysicalNode(
              input.operator(),
              input.inputs(),
              input.input().columns(),
              input.machines(),
              input.estimate());
      return firstRows(write(withKeys), node, sort.keys());
    }
    throw new Declined();
  }

  /** The reader of a nested query sees no order, so this only picks the rows. */
  private Block firstRows(Block input, PhysicalNode node, List<SortKey> keys) {
    if (node.operator() instanceof Operator.Sort sort && sort.limit() == Sort.NO_LIMIT) {
      return input;
    }
    SqlText rows = select(input, node.columns());
    SqlText sorted =
        keys.isEmpty()
            ? rows
            : SqlText.of("%s ORDER BY %s", rows, SqlText.join(", ", mapAll(keys, this::sortKey)));
    SqlText slice =
        node.operator() instanceof LimitOperator.GenericLimit generic
            ? SqlTemplate.gap(values -> slice(generic.bind(values)))
            : slice(node.operator());
    return new Block(nested(SqlText.of("%s %s", sorted, slice)), input.canFail);
  }

  /** An index serves only its own place for NULLs, so none is named where there are no NULLs. */
  private SqlText sortKey(SortKey key) {
    String nulls = key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST";
    return SqlText.of(
        "%s" + (key.descending() ? " DESC" : "") + (neverNull.contains(key.column()) ? "" : nulls),
        expressions.ordered(expressions.write(key.column())));
  }

  /** The counts are part of the text, since the best plan for a statement rests on them. */
  private static SqlText slice(Operator operator) {
    Operator.Limit counts =
        operator instanceof Operator.Sort sort
            ? new Operator.Limit(0, sort.limit())
            : (Operator.Limit) operator;
    return SqlText.of(
        "LIMIT "
            + (counts.limit() > MOST_ROWS ? "ALL" : Long.toString(counts.limit()))
            + (counts.offset() == 0 ? "" : " OFFSET " + Math.min(counts.offset(), MOST_ROWS)));
  }

  Block scan(StoredTable table, Map<Column, Integer> positions, Expression filter) {
    List<SqlText> items = new ArrayList<>();
    positions.forEach(
        (column, position) ->
            items.add(define(column, new Term(table.column().apply(position), column.type()))));
    Block stored = new Block(table.from(), false);
    Block narrowed =
        filter.hasParameters()
            ? stored.where(
                SqlTemplate.gap(
                    values -> lookup(table, positions, values.bind(filter)).orElse(ALWAYS)))
            : lookup(table, positions, filter).map(stored::where).orElse(stored);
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
    if (condition.equals(Literal.TRUE)) {
      return input;
    }
    neverNull.addAll(
        Sets.filter(
            condition.columns(), column -> NullAnalysis.rejectsNulls(condition, Set.of(column))));
    // One by one, as they were offered, so that none is nested deeper than it was then.
    Map<Expression, SqlText> written = new LinkedHashMap<>();
    List<Expression> conjuncts = Junction.conjuncts(condition);
    conjuncts.forEach(conjunct -> written.put(conjunct, expressions.condition(conjunct)));
    for (Expression choice : conjuncts) {
      if (dialect == Dialect.POSTGRESQL && choice instanceof Junction) {
        rows(KeysetComparison.of(choice)).ifPresent(sql -> written.put(choice, sql));
        for (Expression bound : conjuncts) {
          Optional<SqlText> both = rows(KeysetComparison.of(bound, choice));
          if (both.isPresent()) {
            written.remove(bound);
            written.put(choice, both.get());
          }
        }
      }
    }
    return input.where(SqlText.join(" AND ", List.copyOf(written.values())));
  }

  private Optional<SqlText> rows(Optional<KeysetComparison> test) {
    return test.flatMap(found -> Declined.attempt(() -> expressions.rows(found)));
  }

  private Block project(PhysicalNode input, Operator.Project project) {
    Block below = write(input);
    List<SqlText> items =
        concat(
            namesOf(input.columns()),
            mapAll(
                project.assignments(),
                each -> define(each.column(), expressions.carried(each.value()))));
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
    if (kind == JoinKind.LEFT || kind == JoinKind.FULL) {
      rightInput.columns().forEach(neverNull::remove);
    }
    if (kind == JoinKind.FULL) {
      leftInput.columns().forEach(neverNull::remove);
    }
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
