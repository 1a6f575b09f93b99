package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.ParsedStatement;
import dev.shardplan.sql.tree.Place;
import dev.shardplan.sql.tree.Query;
import dev.shardplan.sql.tree.Select;
import dev.shardplan.sql.tree.SortItem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Binds a query of any form, under the common table expressions that are in scope. */
public final class QueryBinder {
  private final Map<String, Supplier<Relation>> named;

  /** The recursive items of this WITH whose binding has begun. */
  private final Set<Query.Named> underway = Sets.newIdentityHashSet();

  private final Set<String> loneNames;

  private QueryBinder(Map<String, Supplier<Relation>> named, Set<String> loneNames) {
    this.named = named;
    this.loneNames = loneNames;
  }

  QueryBinder(Set<String> loneNames) {
    this(Map.of(), loneNames);
  }

  public static Relation bind(ParsedStatement statement, PlanBuilder builder) {
    return Effort.onQuery(
        () -> new QueryBinder(statement.loneNames()).bind(statement.query(), builder));
  }

  public static Term bind(Expr expression) {
    return Effort.onQuery(() -> new QueryBinder(Set.of()).expressions().bind(expression));
  }

  /** Does something for a node, so that an error with no place of its own gets the node's. */
  static <T> T locating(Place place, Supplier<T> action) {
    try {
      return action.get();
    } catch (InvalidInputException e) {
      throw e.at(place.get());
    }
  }

  /** Whether the statement may mean the whole row of a table that has these columns. */
  boolean mayReadWholeRowOf(String alias, Supplier<List<String>> columns) {
    return standsAlone(ParsedStatement.starOf(alias))
        || (standsAlone(alias) && !columns.get().contains(alias));
  }

  private boolean standsAlone(String alias) {
    return loneNames.contains(alias.substring(alias.lastIndexOf('.') + 1));
  }

  ExpressionBinder expressions() {
    return new ExpressionBinder(this, List.of());
  }

  /**
   * A common table expression or, failing that, a table or view. A database's name is passed over.
   */
  Relation table(List<Name> path, String alias, PlanBuilder builder) {
    String name = Name.text(path);
    Supplier<Relation> shared = named.get(name);
    if (shared == null
        && (path.size() > 2 || !named.isEmpty())
        && builder.catalog().table(name).isEmpty()
        && builder.catalog().view(name).isEmpty()) {
      if (path.size() > 2) {
        return table(path.subList(1, path.size()), alias, builder);
      }
      shared =
          Iterables.getFirst(
              Maps.filterKeys(named, other -> Names.same(name, other)).values(), null);
    }
    return shared == null ? builder.scan(name, alias) : builder.read(shared.get(), alias);
  }

  Relation bind(Query query, PlanBuilder builder) {
    return locating(
        query.place(),
        () -> {
          QueryBinder binder = with(query.with(), builder);
          return binder.limited(
              query.body().accept(binder.new Bodies(query.order(), builder)), query);
        });
  }

  QueryBinder with(List<Query.Named> items, PlanBuilder builder) {
    QueryBinder binder = items.isEmpty() ? this : new QueryBinder(new HashMap<>(named), loneNames);
    Set<String> seen = new HashSet<>();
    for (Query.Named item : items) {
      String name = item.name().text();
      if (!seen.add(name)) {
        throw new InvalidQueryException("WITH defines \"" + name + "\" twice")
            .at(item.place().get());
      }
      Supplier<Relation> definition =
          Suppliers.memoize(() -> locating(item.place(), () -> binder.define(item, builder)));
      // Under RECURSIVE an item may read a later one, so each is bound when it is first read.
      Relation rows = item.mayRecurse() ? null : definition.get();
      binder.named.put(name, rows == null ? definition : () -> rows);
    }
    // One that nothing reads must be valid too.
    items.stream()
        .map(item -> requireNonNull(binder.named.get(item.name().text())).get())
        .forEach(Objects::requireNonNull);
    return binder;
  }

  private Relation define(Query.Named item, PlanBuilder builder) {
    String name = item.name().text();
    List<String> columns = mapAll(item.columns(), Name::text);
    Query query = item.query();
    if (!item.mayRecurse()) {
      return bind(query, builder).as(name, columns);
    }
    if (!underway.add(item)) {
      throw new UnsupportedQueryException("mutual recursion between the items of a WITH");
    }
    QueryBinder outside =
        naming(
            name,
            () -> {
              throw new InvalidQueryException(
                  "the recursion \""
                      + name
                      + "\" can read itself only in the last part of a UNION that has no ORDER BY or LIMIT");
            });
    Query.Operation last =
        query.body() instanceof Query.Combination combination
            ? Iterables.getLast(combination.operations())
            : null;
    if (last == null
        || last.kind() != SetOperation.Kind.UNION
        || !query.order().isEmpty()
        || query.count() != null
        || query.offset() != null) {
      return outside.bind(query, builder).as(name, columns);
    }
    Query.Combination union = (Query.Combination) query.body();
    QueryBinder inside = outside.with(query.with(), builder);
    boolean isHidden = Iterables.any(query.with(), inner -> inner.name().text().equals(name));
    Query anchor =
        Query.of(
            query.place(),
            new Query.Combination(
                union.first(), union.operations().subList(0, union.operations().size() - 1)));
    return inside
        .bind(anchor, builder)
        .as(name, columns)
        .recursively(
            name,
            last.all(),
            working ->
                (isHidden ? inside : inside.naming(name, () -> working))
                    .bind(last.right(), builder));
  }

  private QueryBinder naming(String name, Supplier<Relation> rows) {
    QueryBinder binder = new QueryBinder(new HashMap<>(named), loneNames);
    binder.named.put(name, rows);
    return binder;
  }

  /** Gives a body's rows in the query's order. */
  private final class Bodies implements Query.Visitor<Relation> {
    private final List<SortItem> order;
    private final PlanBuilder builder;

    Bodies(List<SortItem> order, PlanBuilder builder) {
      this.order = order;
      this.builder = builder;
    }

    private Relation ordered(Relation rows) {
      return order.isEmpty()
          ? rows
          : rows.orderBy(expressions().resultOrder(order).toArray(new Order[0]));
    }

    @Override
    public Relation select(Select select) {
      return SelectBinder.bind(select, order, QueryBinder.this, builder);
    }

    @Override
    public Relation nested(Query.Nested nested) {
      return ordered(bind(nested.query(), builder));
    }

    @Override
    public Relation values(Query.Values values) {
      List<List<Term>> rows = mapAll(values.rows(), expressions()::bindAll);
      return ordered(
          builder.values(
              IntStream.rangeClosed(1, rows.get(0).size())
                  .mapToObj(number -> "column" + number)
                  .toList(),
              rows));
    }

    /** A run of unions of one kind is one operator. */
    @Override
    public Relation combination(Query.Combination combination) {
      List<Query.Operation> operations = combination.operations();
      Relation result = bind(combination.first(), builder);
      for (int start = 0; start < operations.size(); ) {
        Query.Operation first = operations.get(start);
        int end = start + 1;
        while (first.kind() == SetOperation.Kind.UNION
            && end < operations.size()
            && operations.get(end).kind() == first.kind()
            && operations.get(end).all() == first.all()) {
          end++;
        }
        result =
            result.combine(
                first.kind(),
                first.all(),
                mapAll(
                    operations.subList(start, end), operation -> bind(operation.right(), builder)));
        start = end;
      }
      return ordered(result);
    }
  }

  private Relation limited(Relation relation, Query query) {
    if (query.count() == null && query.offset() == null) {
      return relation;
    }
    Term count =
        query.count() == null
            ? Terms.of(query.withTies() ? 1 : null)
            : expressions().bind(query.count());
    Term offset = query.offset() == null ? Terms.of(null) : expressions().bind(query.offset());
    return query.withTies() ? relation.limitWithTies(count, offset) : relation.limit(count, offset);
  }
}
