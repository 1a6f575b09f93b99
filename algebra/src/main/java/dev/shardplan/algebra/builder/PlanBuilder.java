package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the relations that a query starts from. Names and types are checked at each step, so a
 * mistake is reported by the call that makes it.
 *
 * <pre>{@code
 * PlanBuilder tables = PlanBuilder.over(cluster);
 * LogicalPlan plan = tables.scan("orders", "o")
 *     .join(tables.scan("customers", "c"), column("o.customer_id").eq(column("c.id")))
 *     .where(column("status").eq("F"))
 *     .groupBy(List.of(column("c.name")), count().as("orders"))
 *     .orderBy(column("orders").descending())
 *     .limit(10)
 *     .build();
 * }</pre>
 */
public final class PlanBuilder {
  /** What making a column costs, where a term costs 1. */
  private static final int STEPS_OF_A_COLUMN = 3;

  private static final Supplier<Optional<ViewReader>> VIEW_READER =
      Suppliers.memoize(
          () ->
              ServiceLoader.load(ViewReader.class, ViewReader.class.getClassLoader()).findFirst());

  private final Catalog catalog;
  private final @Nullable Binding enclosing;
  private final ImmutableList<String> openViews;

  private PlanBuilder(
      Catalog catalog, @Nullable Binding enclosing, ImmutableList<String> openViews) {
    this.catalog = catalog;
    this.enclosing = enclosing;
    this.openViews = openViews;
  }

  public static PlanBuilder over(Catalog catalog) {
    return new PlanBuilder(catalog, null, ImmutableList.of());
  }

  public Catalog catalog() {
    return catalog;
  }

  /** A table or a view. */
  public Relation scan(String name) {
    return scan(name, name);
  }

  /** A table or a view under an alias. */
  public Relation scan(String name, String alias) {
    Table table = catalog.table(name).orElse(null);
    if (table == null) {
      return view(catalog
              .view(name)
              .orElseThrow(() -> new UnknownNameException("table", name, catalog.names())))
          .as(alias);
    }
    return scan(table, alias);
  }

  /**
   * The declared fields of a table or a view, which must have each of them with a type that fits.
   */
  public Relation scan(TableSchema schema) {
    Relation table = scan(schema.name());
    return table.select(
        Select.of(
            mapAll(
                schema.fields(),
                field ->
                    TableSchema.spelledAsIn(table.scope(), field)
                        .term()
                        .as(schema.name(), field.name()))));
  }

  /** A table that need not be in the catalog, such as rows that the caller holds. */
  public Relation scan(Table table, String alias) {
    Effort.current().spend((long) STEPS_OF_A_COLUMN * table.columns().size());
    Scan scan = Scan.of(table, alias);
    return new Relation(
        this,
        scan,
        Scope.of(mapAll(scan.columns(), column -> new Scope.Field(alias, column.name(), column))));
  }

  private Relation view(View view) {
    ImmutableList<String> chain = concat(openViews, ImmutableList.of(view.name()));
    if (openViews.contains(view.name())) {
      throw new InvalidQueryException("a view reads itself: " + String.join(" -> ", chain));
    }
    Effort.current().spend(view.sql().length());
    ViewReader reader =
        VIEW_READER
            .get()
            .orElseThrow(
                () ->
                    new InvalidQueryException(
                        "the view \""
                            + view.name()
                            + "\" needs the module dev.shardplan:sql on the class path"));
    try {
      Relation query = reader.read(view.sql(), new PlanBuilder(catalog, null, chain));
      return new Relation(this, query.node(), query.scope(), query.order());
    } catch (InvalidInputException e) {
      throw e.inside("view " + view.name());
    }
  }

  /**
   * The rows of a table function, such as {@code generate_series}. In a lateral join its arguments
   * can read the left row.
   *
   * @param withOrdinality whether a last column numbers the rows
   */
  public Relation call(String function, List<Term> arguments, boolean withOrdinality) {
    return TableCalls.inFrom(this, function, arguments, withOrdinality);
  }

  /** One row with no columns, to compute constants on. */
  public Relation oneRow() {
    return new Relation(this, InlineRows.oneRow(), Scope.of(ImmutableList.of()));
  }

  /** Inline rows of Java values or terms; each column takes the common type of its values. */
  public Relation values(
      List<String> names, List<? extends List<? extends @Nullable Object>> rows) {
    return ValueRows.build(this, names, null, rows);
  }

  /** Inline rows whose values are cast to the given types. */
  public Relation values(
      List<String> names, List<Type> types, List<? extends List<? extends @Nullable Object>> rows) {
    return ValueRows.build(this, names, types, rows);
  }

  /**
   * Reads a relation that is used in several places, as a common table expression is. All its
   * readers see the same rows, and the optimizer decides whether to compute it once.
   */
  public Relation read(Relation shared, String alias) {
    return readUnderItsNames(shared, alias).as(alias);
  }

  /** Starts an INSERT into these columns or, if none is named, into the table's first ones. */
  public Insert insertInto(String table, List<String> columns) {
    return new Insert(this, Writes.target(catalog, table), columns);
  }

  /** Starts an UPDATE or a DELETE. */
  public Change change(String table) {
    return change(table, table);
  }

  /** Starts an UPDATE or a DELETE of a table under an alias. */
  public Change change(String table, String alias) {
    Table target = Writes.target(catalog, table);
    return new Change(target, scan(target, alias));
  }

  /** Types a term that names no column and has no subquery, aggregate or window function. */
  public Expression resolve(Term term) {
    Binding binding = new Binding(this, Scope.of(ImmutableList.of()), "an expression on its own");
    Expression expression = term.resolve(binding);
    if (!binding.steps().list().isEmpty()) {
      throw new InvalidQueryException(
          "expected an expression without a subquery or a repeated volatile call");
    }
    return expression;
  }

  Relation readUnderItsNames(Relation shared, String name) {
    List<Column> sources =
        ImmutableSet.copyOf(
                concat(
                    mapAll(shared.scope().fields(), Scope.Field::column),
                    SortKey.columnsOf(shared.order())))
            .asList();
    Effort.current().spend((long) STEPS_OF_A_COLUMN * sources.size());
    CteReference reference = CteReference.fresh(shared.node(), name, sources);
    Map<Column, Column> renamed = new HashMap<>();
    for (int i = 0; i < sources.size(); i++) {
      renamed.put(sources.get(i), reference.outputs().get(i));
    }
    Mapping mapping = Mapping.renaming(renamed);
    return new Relation(
        this,
        reference,
        Scope.of(
            mapAll(shared.scope().fields(), field -> field.with(mapping.column(field.column())))),
        mapping.order(shared.order()));
  }

  /** A builder whose relations can read the columns of the given binding's query. */
  PlanBuilder inside(Binding query) {
    return new PlanBuilder(catalog, query, openViews);
  }

  /** The relation as one of this builder's. One made elsewhere may also be in use there. */
  Relation adopt(Relation relation) {
    return relation.builder() == this ? relation : readUnderItsNames(relation, "shared");
  }

  @Nullable Binding enclosing() {
    return enclosing;
  }
}
