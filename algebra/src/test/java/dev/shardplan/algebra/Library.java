package dev.shardplan.algebra;

import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A small catalog for tests: books, their authors, and who has read what. */
public final class Library implements Catalog {
  private record Field(String name, Type type, boolean nullable) implements Table.Attribute {}

  private record Stored(String name, List<Field> columns, List<Integer> primaryKey)
      implements Table {}

  private final List<Stored> tables =
      List.of(
          new Stored(
              "books",
              List.of(
                  new Field("id", Type.INTEGER, false),
                  new Field("title", Type.VARCHAR, true),
                  new Field("author_id", Type.BIGINT, true),
                  new Field("price", Type.decimal(6, 2), true),
                  new Field("published", Type.DATE, true)),
              List.of(0)),
          new Stored(
              "authors",
              List.of(
                  new Field("author_id", Type.BIGINT, false),
                  new Field("name", Type.VARCHAR, true)),
              List.of(0)),
          new Stored(
              "readings",
              List.of(
                  new Field("reader", Type.VARCHAR, true),
                  new Field("id", Type.INTEGER, true),
                  new Field("a.b", Type.DOUBLE, true)),
              List.of()));

  @Override
  public Optional<? extends Table> table(String name) {
    return tables.stream().filter(table -> table.name.equalsIgnoreCase(name)).findFirst();
  }

  @Override
  public Collection<String> names() {
    return tables.stream().map(Stored::name).toList();
  }
}
