package dev.shardplan.algebra.catalog;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The names that a query can use. Names match without regard to case. */
public interface Catalog {
  /** No tables, and the standard functions. */
  Catalog EMPTY =
      new Catalog() {
        @Override
        public Optional<Table> table(String name) {
          return Optional.empty();
        }

        @Override
        public Collection<String> names() {
          return List.of();
        }
      };

  /** The table of this name, which may stand under a schema, as in {@code sales.orders}. */
  Optional<? extends Table> table(String name);

  default Optional<View> view(String name) {
    return Optional.empty();
  }

  /** The names of all tables and views, from which a misspelt one gets its suggestion. */
  Collection<String> names();

  /** The enum of this name, with or without its schema, that some table's column has. */
  default Optional<Type> type(String name) {
    String wanted = Names.fold(name).replaceFirst("^public\\.", "");
    List<Type> found =
        names().stream()
            .flatMap(table -> table(table).stream())
            .flatMap(table -> table.columns().stream())
            .map(
                column ->
                    column.type().kind() == Type.Kind.ARRAY
                        ? column.type().element()
                        : column.type())
            .filter(
                type ->
                    type.kind() == Type.Kind.ENUM
                        && ("." + Names.fold(type.name())).endsWith("." + wanted))
            .distinct()
            .toList();
    if (found.size() > 1) {
      throw new InvalidQueryException("more than one type is named \"" + name + "\"");
    }
    return found.stream().findFirst();
  }

  /** Where a query's instants are shown, and where they meet dates and timestamps. */
  default ZoneId timeZone() {
    return ZoneOffset.UTC;
  }

  default Functions functions() {
    return Functions.standard();
  }
}
