package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.WindowFunctions;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query under construction: a bag of rows with named columns. Immutable; each method gives a new
 * relation. An order lasts through {@link #where}, {@link #select} and {@link #limit}.
 */
public final class Relation {
  private final PlanBuilder builder;
  private final Supplier<LogicalNode> node;
  private final @Nullable JoinRun run;
  private final Scope scope;
  private final ImmutableList<SortKey> order;

  Relation(PlanBuilder builder, LogicalNode node, Scope scope, List<SortKey> order) {
    this.builder = builder;
    this.node = () -> node;
    this.run = null;
    this.scope = scope;
    this.order = ImmutableList.copyOf(order);
  }

  Relation(PlanBuilder builder, LogicalNode node, Scope scope) {
    this(builder, node, scope, ImmutableList.of());
  }

  Relation(PlanBuilder builder, JoinRun run, Scope scope) {
    this.builder = builder;
    this.node = run::node;
    this.run = run;
    this.scope = scope;
    this.order = ImmutableList.of();
  }

  public ImmutableList<String> columnNames() {
    return mapAll(scope.visible(), Scope.Field::name);
  }

  /** What the rows of this relation are read by. */
  public Header header() {
    return new Header(scope);
  }

  /** The finished query. */
  public LogicalPlan build() {
    boolean isSorted =
        order.isEmpty()
            || (node() instanceof Sort sort && sort.keys().equals(order))
            || (node() instanceof GenericLimit limit && limit.keys().equals(order));
    ParameterUses.check(node());
    return new LogicalPlan(
        isSorted ? node() : new Sort(node(), order, 0, Sort.NO_LIMIT),
        mapAll(scope.visible(), field -> new LogicalPlan.Output(field.name(), field.column())));
  }

  /** A CREATE TABLE AS of these rows, under their columns' names. */
  public CreateTable createTable(String name, Destination destination) {
    return Writes.createTable(name, this, destination);
  }

  /** Renames the relation, so that its columns are {@code alias.column}. */
  public Relation as(String alias) {
    return as(alias, ImmutableList.of());
  }

  /** Renames the relation and its first columns. */
  public Relation as(String alias, List<String> columnNames) {
    List<Scope.Field> fields = scope.visible();
    if (columnNames.size() > fields.size()) {
      throw new InvalidQueryException(
          alias
              + " has "
              + fields.size()
              + " columns, but "
              + columnNames.size()
              + " names are given");
    }
    return withFields(
        IntStream.range(0, fields.size())
            .mapToObj(
                i ->
                    new Scope.Field(
                        alias,
                        i < columnNames.size() ? columnNames.get(i) : fields.get(i).name(),
                        fields.get(i).column()))
            .toList());
  }

  /** Renames columns, all at once, from the map's keys to its values. */
  public Relation rename(Map<String, String> newNames) {
    Map<Scope.Field, String> renamed = new IdentityHashMap<>();
    newNames.forEach((from, to) -> renamed.put(scope.get(from), to));
    return withFields(
        mapAll(
            scope.fields(),
            field ->
                new Scope.Field(
                    field.qualifier(),
                    renamed.getOrDefault(field, field.name()),
                    field.column(),
                    field.needsQualifier())));
  }

  /** Renames a field, which keeps its place and its type. */
  public <T> Relation rename(Field<T> from, Field<T> to) {
    return replace(from, from.as(to));
  }

  /** Puts another column, which may have another name and type, in a field's place. */
  public Relation replace(Field<?> old, Operand replacement) {
    Scope.Field replaced = scope.get(old);
    return select(
        Select.of(
            mapAll(
                scope.visible(),
                field ->
                    field == replaced
                        ? replacement.term()
                        : Terms.resolved(field.column()).as(field.qualifier(), field.name()))));
  }

  /** All columns, and then these computed ones. */
  public Relation with(Operand... computed) {
    return select(Select.of(concat(ImmutableList.of(Terms.allColumns()), Arrays.asList(computed))));
  }

  /** All columns except these. */
  public Relation without(Field<?>... dropped) {
    List<Scope.Field> gone = mapAll(Arrays.asList(dropped), scope::get);
    return withFields(keepIf(scope.fields(), field -> !gone.contains(field)));
  }

  /** Starts each column's name with the prefix. */
  public Relation prefixed(String prefix) {
    return withFields(
        mapAll(
            scope.fields(),
            field ->
                field.needsQualifier()
                    ? field
                    : new Scope.Field(field.qualifier(), prefix + field.name(), field.column())));
  }

  /**
   * This relation with columns that {@code *} leaves out, and that only {@code alias.column} names.
   */
  public Relation hiddenUnder(String alias) {
    return withFields(
        mapAll(
            scope.visible(), field -> new Scope.Field(alias, field.name(), field.column(), true)));
  }

  /** This table, made ready for {@link Terms#wholeRow}. */
  public Relation withWholeRow(String alias) {
    Assignment marker = Assignment.of("present", Literal.TRUE);
    return new Relation(
        builder,
        new Project(node(), List.of(marker)),
        Scope.of(concat(scope.fields(), List.of(Scope.Field.rowMarker(alias, marker.column())))),
        order);
  }

  /** The rows of a function that gives one value, for which its alias then stands too. */
  public Relation withScalarRow(String alias) {
    return withFields(
        concat(
            scope.fields(), List.of(Scope.Field.rowMarker(alias, scope.visibleColumns().get(0)))));
  }

  /** Gives each column the name that the function makes of its own. */
  public Relation respelt(UnaryOperator<String> spelling) {
    return withFields(
        mapAll(
            scope.fields(),
            field ->
                new Scope.Field(
                    field.qualifier(),
                    spelling.apply(field.name()),
                    field.column(),
                    field.needsQualifier())));
  }

  Relation unordered() {
    return new Relation(builder, node(), scope);
  }

  Relation withFields(List<Scope.Field> fields) {
    return new Relation(builder, node(), Scope.of(fields), order);
  }

  public Relation where(Term condition) {
    Binding binding = new Binding(builder, scope, "WHERE");
    Expression resolved = condition.resolveCondition(binding);
    return new Relation(builder, binding.steps().filter(node(), resolved), scope, order);
  }

  public Relation where(Typed<Boolean> condition) {
    return where(condition.term());
  }

  /** Projection, with computed columns. */
  public Relation select(Operand... items) {
    return select(Select.of(items));
  }

  public Relation select(Select select) {
    return SelectResolver.resolve(this, select);
  }

  /** One row for each value of the keys, with the keys and then the aggregates. */
  public Relation groupBy(List<? extends Operand> keys, Operand... aggregates) {
    return select(Select.of(concat(keys, Arrays.asList(aggregates))).groupBy(keys));
  }

  /** One row, with aggregates of all rows. */
  public Relation aggregate(Operand... aggregates) {
    return groupBy(ImmutableList.of(), aggregates);
  }

  public Relation distinct() {
    return select(Select.of(Terms.allColumns()).distinct());
  }

  public Relation orderBy(Order... keys) {
    return select(Select.of(Terms.allColumns()).orderBy(Arrays.asList(keys)));
  }

  public Relation limit(long rows) {
    return limit(rows, 0);
  }

  /** Skips {@code offset} rows and keeps the next; {@link Sort#NO_LIMIT} keeps all of the rest. */
  public Relation limit(long rows, long offset) {
    return new Relation(builder, new Sort(node(), order, offset, rows), scope, order);
  }

  /** With counts that may be parameters. NULL keeps all rows, or skips none. */
  public Relation limit(Term rows, Term offset) {
    return new Relation(builder, slice(rows, offset).of(node(), order), scope, order);
  }

  /** As {@link #limit(Term, Term)}, but also keeps the rows that tie with the last in the order. */
  public Relation limitWithTies(Term rows, Term offset) {
    if (order.isEmpty()) {
      throw new InvalidQueryException("WITH TIES needs an ORDER BY");
    }
    Slice slice = slice(rows, offset);
    Column rank = new Column("rank", Type.BIGINT);
    Window ranked =
        new Window(
            node(),
            List.of(),
            order,
            List.of(
                new WindowCall(
                    rank, WindowFunctions.RANK, ImmutableList.of(), Literal.TRUE, Frame.DEFAULT)));
    LogicalNode first = Filter.of(ranked, List.of(slice.isWithinEnd(rank), slice.keepsRows()));
    return new Relation(
        builder, new Slice(slice.offset(), Literal.of(null)).of(first, order), scope, order);
  }

  private Slice slice(Term rows, Term offset) {
    Expression limit = builder.resolve(rows);
    Expression skipped = builder.resolve(offset);
    return rows.locating(() -> new Slice(skipped, limit));
  }

  /**
   * These rows, and then those of the step, round after round until it gives none. The step gets
   * the rows of the round before, under the name, and may read them once.
   *
   * @param all whether to keep a row that has been given before
   */
  public Relation recursively(String name, boolean all, UnaryOperator<Relation> step) {
    return Recursions.build(this, name, all, step);
  }

  /**
   * Each row once for each value that a table function gives for it, in a new column.
   *
   * @param position the name of a column that numbers those values, or null for none
   * @param isOuter whether a row for which it gives none is kept, with NULLs
   */
  public Relation generate(
      String function,
      List<Term> arguments,
      String value,
      @Nullable String position,
      boolean isOuter) {
    return TableCalls.onRows(this, function, arguments, value, position, isOuter);
  }

  public Relation crossJoin(Relation right) {
    return join(right, Terms.of(true));
  }

  public Relation join(Relation right, Term condition) {
    return join(JoinType.INNER, right, condition);
  }

  public Relation join(JoinType type, Relation right, Term condition) {
    return Joins.on(this, type, Joins.apartFrom(this, right), condition);
  }

  public Relation join(Relation right, Typed<Boolean> condition) {
    return join(right, condition.term());
  }

  public Relation join(JoinType type, Relation right, Typed<Boolean> condition) {
    return join(type, right, condition.term());
  }

  public Relation join(Relation right, Reference foreignKey) {
    return join(right, foreignKey.term());
  }

  public Relation join(JoinType type, Relation right, Reference foreignKey) {
    return join(type, right, foreignKey.term());
  }

  /** A join whose right side can read the left row. */
  public Relation joinLateral(JoinType type, Terms.Subquery right, Term condition) {
    return Joins.on(this, type, Joins.lateral(this, type, right), condition);
  }

  /**
   * A right side that can read this relation's row, for {@link #joinUsing} or {@link #naturalJoin}.
   */
  public Relation lateral(JoinType type, Terms.Subquery right) {
    Relation built = Joins.lateral(this, type, right);
    return new Relation(builder, built.node(), built.scope());
  }

  /** A join on columns of the same names, each pair of which becomes one column. */
  public Relation joinUsing(JoinType type, Relation right, List<String> names) {
    return Joins.using(this, type, Joins.apartFrom(this, right), names);
  }

  /** A join on all the names that both sides have. */
  public Relation naturalJoin(JoinType type, Relation right) {
    return joinUsing(type, right, Joins.sharedNames(this, right));
  }

  public Relation naturalJoin(Relation right) {
    return naturalJoin(JoinType.INNER, right);
  }

  /**
   * A set operation whose columns pair by position.
   *
   * @param all whether to work on bags, and so keep duplicates
   * @param others one relation, or for a union any number
   */
  public Relation combine(SetOperation.Kind kind, boolean all, List<Relation> others) {
    return SetOperations.combine(kind, all, this, others);
  }

  public Relation union(Relation other) {
    return combine(SetOperation.Kind.UNION, false, ImmutableList.of(other));
  }

  public Relation unionAll(Relation other) {
    return combine(SetOperation.Kind.UNION, true, ImmutableList.of(other));
  }

  public Relation intersect(Relation other) {
    return combine(SetOperation.Kind.INTERSECTION, false, ImmutableList.of(other));
  }

  public Relation intersectAll(Relation other) {
    return combine(SetOperation.Kind.INTERSECTION, true, ImmutableList.of(other));
  }

  public Relation except(Relation other) {
    return combine(SetOperation.Kind.DIFFERENCE, false, ImmutableList.of(other));
  }

  public Relation exceptAll(Relation other) {
    return combine(SetOperation.Kind.DIFFERENCE, true, ImmutableList.of(other));
  }

  /** The values of this relation's other columns that it pairs with every row of the divisor. */
  public Relation divide(Relation divisor) {
    return SetOperations.divide(this, Joins.apartFrom(this, divisor));
  }

  /**
   * Any join of the algebra, for front ends that store plans as the algebra has them.
   *
   * @param right may read the left row
   * @param mark the name of a mark join's new column
   */
  public Relation join(
      JoinKind kind, Terms.Subquery right, Term condition, Term test, String mark) {
    return Joins.exact(this, kind, right, condition, test, mark);
  }

  PlanBuilder builder() {
    return builder;
  }

  LogicalNode node() {
    return node.get();
  }

  /** The inner joins that this relation ends in, if they were made one by one. */
  @Nullable JoinRun run() {
    return run;
  }

  Scope scope() {
    return scope;
  }

  ImmutableList<SortKey> order() {
    return order;
  }
}
