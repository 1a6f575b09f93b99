package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.cluster.adapter.TableLevel;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table of a cluster, with its statistics and placement. Equal only to itself. */
public final class ClusterTable implements Table {
  /** The fields of a table in a cluster state, in the order in which they are best read. */
  public static final ImmutableList<String> JSON_FIELDS =
      ImmutableList.of(
          "name",
          "rows",
          "avgRowBytes",
          "columns",
          "primaryKey",
          "foreignKeys",
          "indexes",
          "sortedBy",
          "broken",
          "placement",
          "partitions",
          "source",
          "sample");

  private final String name;
  private final TableFigures figures;
  private final ImmutableList<Integer> primaryKey;
  private final ImmutableList<ImmutableList<Integer>> uniqueKeys;
  private final Supplier<TableDefinition> definition;
  private final ImmutableList<TableIndex> indexes;
  private final ImmutableList<TableIndex> readableIndexes;
  private final Placement placement;
  private final @Nullable Placement unconfirmedPlacement;
  private final @Nullable Source source;
  private final TableLevel level;

  ClusterTable(
      String name,
      TableFigures figures,
      ImmutableList<Integer> primaryKey,
      Supplier<ImmutableList<ForeignKey>> foreignKeys,
      ImmutableList<TableIndex> indexes,
      boolean isKeyIndexed,
      Placement placement,
      boolean isPlacementTrusted,
      @Nullable Source source) {
    this.name = name;
    this.figures = figures;
    this.primaryKey = primaryKey;
    ImmutableList<ImmutableList<Integer>> unique =
        mapAll(keepIf(indexes, TableIndex::unique), TableIndex::columns);
    this.uniqueKeys = unique;
    ImmutableList<TableDefinition.Attribute> attributes =
        mapAll(
            figures.columns(),
            column ->
                new TableDefinition.Attribute(column.name(), column.type(), column.nullable()));
    this.definition =
        Suppliers.memoize(
            () -> new TableDefinition(attributes, primaryKey, unique, foreignKeys.get()));
    this.placement = isPlacementTrusted ? placement : placement.withoutKey();
    this.unconfirmedPlacement = isPlacementTrusted ? null : placement;
    this.indexes = indexes;
    this.source = source;
    this.level = levelOf(placement, source);
    String storage = sourceOf(0).map(Source::type).orElse("");
    boolean addsKey =
        (isKeyIndexed || storage.equals("jdbc"))
            && !primaryKey.isEmpty()
            && !Iterables.any(
                indexes,
                index ->
                    index.columns().equals(primaryKey) && index.method().equals(TableIndex.BTREE));
    this.readableIndexes =
        storage.equals("file")
            ? keepIf(indexes, TableIndex::clustered)
            : addsKey
                ? concat(
                    List.of(
                        new TableIndex(
                            primaryKey, true, TableIndex.BTREE, ImmutableList.of(), false)),
                    indexes)
                : indexes;
  }

  private ClusterTable(ClusterTable other, TableFigures figures) {
    this.name = other.name;
    this.figures = figures;
    this.primaryKey = other.primaryKey;
    this.uniqueKeys = other.uniqueKeys;
    this.definition = other.definition;
    this.placement = other.placement;
    this.unconfirmedPlacement = other.unconfirmedPlacement;
    this.indexes = other.indexes;
    this.readableIndexes = other.readableIndexes;
    this.source = other.source;
    this.level = other.level;
  }

  /** This table with other statistics, and with the very same definition, shards and sources. */
  ClusterTable with(TableFigures others) {
    return new ClusterTable(this, others);
  }

  TableFigures figures() {
    return figures;
  }

  /** The table as its state has it, unless a schema or the caller supplies it. */
  Optional<JsonNode> written() {
    return Optional.ofNullable(figures.written());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public ImmutableList<TableColumn> columns() {
    return figures.columns();
  }

  @Override
  public ImmutableList<Integer> primaryKey() {
    return primaryKey;
  }

  /** The table without its statistics and its placement. */
  public TableDefinition definition() {
    return definition.get();
  }

  @Override
  public boolean belongsToCaller() {
    return source != null && Caller.holds(source);
  }

  /** The stated number of rows or, failing that, what the shards or inline rows add up to. */
  public OptionalDouble rows() {
    return figures.rows();
  }

  public OptionalDouble averageRowBytes() {
    return figures.averageRowBytes();
  }

  public Optional<TableSample> sample() {
    return Optional.ofNullable(figures.sample());
  }

  public ImmutableList<ForeignKey> foreignKeys() {
    return definition().foreignKeys();
  }

  /** Its indexes, unique constraints and stored order, beside the primary key. */
  public ImmutableList<TableIndex> indexes() {
    return indexes;
  }

  /** The indexes that a plan can read. That of the primary key is among them, if it has one. */
  public ImmutableList<TableIndex> readableIndexes() {
    return readableIndexes;
  }

  @Override
  public ImmutableList<ImmutableList<Integer>> uniqueKeys() {
    return uniqueKeys;
  }

  /**
   * In a table that is placed at random, a new row goes by the hash of whatever key it is given.
   */
  @Override
  public int shardOf(List<? extends @Nullable Object> key) {
    return placement.columns().isEmpty() ? Table.super.shardOf(key) : placement.shardOf(key);
  }

  @Override
  public @Nullable BitSet shardsRead(Map<Column, Integer> positions, Expression filter) {
    return ShardPruning.shards(this, positions, filter);
  }

  @Override
  public int shardCount() {
    return placement.shards().size();
  }

  public Placement placement() {
    return placement;
  }

  public Partitions partitions() {
    return figures.partitions();
  }

  @Override
  public int partitionCount() {
    return partitions().count();
  }

  @Override
  public int partitionsRead(Map<Column, Integer> positions, Expression filter) {
    return partitions().matching(positions, filter).cardinality();
  }

  /** Whether the column at a position says in which shard or partition a row is. */
  public boolean isDividedBy(int position) {
    return (placement.locatesRows() && shardCount() > 1 && placement.columns().contains(position))
        || partitions().columns().contains(position);
  }

  /**
   * The declared placement, where the sources' rows may have been placed by another reading of its
   * key, such as a uuid's text. Until the state says that it is {@code confirmed}, {@link
   * #placement} is a random one.
   */
  public Optional<Placement> unconfirmedPlacement() {
    return Optional.ofNullable(unconfirmedPlacement);
  }

  /** The one source of all shards, to be split on reading. */
  public Optional<Source> source() {
    return Optional.ofNullable(source);
  }

  /** Where a shard's rows are: in its own source, or among those of the whole table. */
  public Optional<Source> sourceOf(int shard) {
    return Optional.ofNullable(source == null ? placement.shards().get(shard).source() : source);
  }

  /**
   * How much work every one of its sources can take over. One source that is split into shards on
   * reading cannot run a subplan for a shard, and so is at most filterable.
   */
  public TableLevel level() {
    return level;
  }

  private static TableLevel levelOf(Placement placement, @Nullable Source whole) {
    if (whole != null) {
      boolean isSplit = placement.shards().size() > 1;
      return isSplit && whole.level() == TableLevel.TRANSLATABLE
          ? TableLevel.FILTERABLE
          : whole.level();
    }
    TableLevel least = TableLevel.TRANSLATABLE;
    for (Placement.Shard shard : placement.shards()) {
      Source own = shard.source();
      if (own == null) {
        return TableLevel.SCANNABLE;
      }
      least = Comparators.min(least, own.level());
    }
    return least;
  }

  /** Whether one subplan can read a shard of this table and a shard of another. */
  public boolean sharesDatabase(int shard, ClusterTable other, int otherShard) {
    return level == TableLevel.TRANSLATABLE
        && other.level == TableLevel.TRANSLATABLE
        && sourceOf(shard)
            .orElseThrow()
            .sharesDatabaseWith(other.sourceOf(otherShard).orElseThrow());
  }

  @Override
  public String toString() {
    return name;
  }
}
