package dev.shardplan.cli;

import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;

/** The names as they are when a statement is bound, after those before it have made tables. */
record CurrentCatalog(Supplier<? extends Catalog> now) implements Catalog {
  @Override
  public Optional<? extends Table> table(String name) {
    return now.get().table(name);
  }

  @Override
  public Optional<View> view(String name) {
    return now.get().view(name);
  }

  @Override
  public Collection<String> names() {
    return now.get().names();
  }

  @Override
  public Optional<Type> type(String name) {
    return now.get().type(name);
  }

  @Override
  public ZoneId timeZone() {
    return now.get().timeZone();
  }

  @Override
  public Functions functions() {
    return now.get().functions();
  }
}
