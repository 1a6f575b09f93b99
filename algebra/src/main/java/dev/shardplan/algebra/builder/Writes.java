package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.type.Type;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Checks the names of what is written. */
final class Writes {
  private Writes() {}

  static Table target(Catalog catalog, String name) {
    Table table = catalog.table(name).orElse(null);
    if (table != null) {
      return table;
    }
    throw catalog.view(name).isPresent()
        ? new UnsupportedQueryException("writing to the view \"" + name + "\"")
        : new UnknownNameException("table", name, catalog.names());
  }

  /** The earlier positions, and then those of the names. No column can be given two values. */
  static ImmutableList<Integer> positions(Table table, List<Integer> earlier, List<String> names) {
    Set<Integer> all = new LinkedHashSet<>(earlier);
    for (String name : names) {
      if (!all.add(table.positionOf(name))) {
        throw new InvalidQueryException("the column \"" + name + "\" is given two values");
      }
    }
    return ImmutableList.copyOf(all);
  }

  static CreateTable createTable(String name, Relation query, Destination destination) {
    Catalog catalog = query.builder().catalog();
    if (catalog.table(name).isPresent() || catalog.view(name).isPresent()) {
      throw new InvalidQueryException("there is already a table or a view \"" + name + "\"");
    }
    List<Scope.Field> fields = query.scope().visible();
    if (fields.isEmpty()) {
      throw new InvalidQueryException("a table needs a column");
    }
    Set<String> seen = new HashSet<>();
    for (Scope.Field field : fields) {
      if (!seen.add(Names.fold(field.name()))) {
        throw new InvalidQueryException("two columns are named \"" + field.name() + "\"");
      }
    }
    for (String key : destination.key()) {
      Typing.checkEquality(query.scope().get(key).column(), "distribute rows by");
    }
    return new CreateTable(
        name,
        query.unordered().select(Select.of(mapAll(fields, Writes::storable))).build(),
        destination);
  }

  /** As in PostgreSQL, a bare NULL makes a column of text. */
  private static Term storable(Scope.Field field) {
    Term value = Terms.resolved(field.column());
    return (field.column().type().equals(Type.NULL) ? value.cast(Type.VARCHAR) : value)
        .as(field.name());
  }
}
