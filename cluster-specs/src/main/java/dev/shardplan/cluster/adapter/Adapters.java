package dev.shardplan.cluster.adapter;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The factories and shard functions that a cluster state may name. Immutable. */
public final class Adapters {
  private final ImmutableMap<String, TableFactory> tables;
  private final ImmutableMap<String, SchemaFactory> schemas;
  private final ImmutableMap<String, ShardFunction> functions;

  private Adapters(
      ImmutableMap<String, TableFactory> tables,
      ImmutableMap<String, SchemaFactory> schemas,
      ImmutableMap<String, ShardFunction> functions) {
    this.tables = tables;
    this.schemas = schemas;
    this.functions = functions;
  }

  /** Only {@code inline} sources, and the shard functions of PostgreSQL and Spark. */
  public static Adapters builtIn() {
    return new Adapters(ImmutableMap.of(), ImmutableMap.of(), ImmutableMap.of())
        .with(new InlineTables())
        .with(new PostgresHashPartition())
        .with(new SparkBucket());
  }

  /** The built-in ones and those that {@link ServiceLoader} finds. */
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
    for (ShardFunction function : ServiceLoader.load(ShardFunction.class)) {
      checkState(
          adapters.shardFunction(function.name()).isEmpty(),
          "two shard functions on the class path have the name %s",
          function.name());
      adapters = adapters.with(function);
    }
    return adapters;
  }

  /** These factories and one more, which replaces any of its type. */
  public Adapters with(TableFactory factory) {
    return new Adapters(adding(tables, factory.type(), factory), schemas, functions);
  }

  /** These factories and one more, which replaces any of its type. */
  public Adapters with(SchemaFactory factory) {
    return new Adapters(tables, adding(schemas, factory.type(), factory), functions);
  }

  /** These and one more shard function, which replaces any of its name. */
  public Adapters with(ShardFunction function) {
    return new Adapters(tables, schemas, adding(functions, function.name(), function));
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

  public Optional<ShardFunction> shardFunction(String name) {
    return Optional.ofNullable(functions.get(Names.fold(name)));
  }

  public ImmutableSet<String> schemaTypes() {
    return schemas.keySet();
  }
}
