package dev.shardplan.cluster.adapter;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The factories that a cluster state may name. Immutable. */
public final class Adapters {
  private final ImmutableMap<String, TableFactory> tables;
  private final ImmutableMap<String, SchemaFactory> schemas;

  private Adapters(
      ImmutableMap<String, TableFactory> tables, ImmutableMap<String, SchemaFactory> schemas) {
    this.tables = tables;
    this.schemas = schemas;
  }

  /** Only {@code inline} sources. */
  public static Adapters builtIn() {
    return new Adapters(ImmutableMap.of(), ImmutableMap.of()).with(new InlineTables());
  }

  /** The built-in factory and those that {@link ServiceLoader} finds. */
  public static Adapters installed() {
    Adapters adapters = builtIn();
    for (TableFactory factory : ServiceLoader.load(TableFactory.class)) {
      checkState(
          adapters.tableFactory(factory.type()).isEmpty(),
          "two table factories on the class path have the type %s",
          factory.type());
      adapters = adapters.with(factory);
    }
    for (SchemaFactory factory : ServiceLoader.load(SchemaFactory.class)) {
      checkState(
          adapters.schemaFactory(factory.type()).isEmpty(),
          "two schema factories on the class path have the type %s",
          factory.type());
      adapters = adapters.with(factory);
    }
    return adapters;
  }

  /** These factories and one more, which replaces any of its type. */
  public Adapters with(TableFactory factory) {
    return new Adapters(adding(tables, factory.type(), factory), schemas);
  }

  /** These factories and one more, which replaces any of its type. */
  public Adapters with(SchemaFactory factory) {
    return new Adapters(tables, adding(schemas, factory.type(), factory));
  }

  private static <T> ImmutableMap<String, T> adding(
      Map<String, T> factories, String type, T factory) {
    return ImmutableMap.<String, T>builder()
        .putAll(factories)
        .put(Names.fold(type), factory)
        .buildKeepingLast();
  }

  public Optional<TableFactory> tableFactory(String type) {
    return Optional.ofNullable(tables.get(Names.fold(type)));
  }

  public Optional<SchemaFactory> schemaFactory(String type) {
    return Optional.ofNullable(schemas.get(Names.fold(type)));
  }

  public ImmutableSet<String> schemaTypes() {
    return schemas.keySet();
  }
}
