package dev.shardplan.algebra.catalog;

import dev.shardplan.algebra.function.Functions;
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

  /** Where a query's instants are shown, and where they meet dates and timestamps. */
  default ZoneId timeZone() {
    return ZoneOffset.UTC;
  }

  default Functions functions() {
    return Functions.standard();
  }
}
