package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.catalog.Table;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A table of a cluster, with its statistics and placement. Equal only to itself. */
public final class ClusterTable implements Table {
  private final String name;
  private final ImmutableList<TableColumn> columns;
  private final OptionalDouble rows;
  private final OptionalDouble averageRowBytes;
  private final ImmutableList<Integer> primaryKey;
  private final ImmutableList<ForeignKey> foreignKeys;
  private final Placement placement;
  private final @Nullable Source source;

  ClusterTable(
      String name,
      ImmutableList<TableColumn> columns,
      OptionalDouble rows,
      OptionalDouble averageRowBytes,
      ImmutableList<Integer> primaryKey,
      ImmutableList<ForeignKey> foreignKeys,
      Placement placement,
      @Nullable Source source) {
    this.name = name;
    this.columns = columns;
    this.rows = rows;
    this.averageRowBytes = averageRowBytes;
    this.primaryKey = primaryKey;
    this.foreignKeys = foreignKeys;
    this.placement = placement;
    this.source = source;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public ImmutableList<TableColumn> columns() {
    return columns;
  }

  @Override
  public ImmutableList<Integer> primaryKey() {
    return primaryKey;
  }

  /** The stated number of rows or, failing that, what the shards or inline rows add up to. */
  public OptionalDouble rows() {
    return rows;
  }

  public OptionalDouble averageRowBytes() {
    return averageRowBytes;
  }

  public ImmutableList<ForeignKey> foreignKeys() {
    return foreignKeys;
  }

  public Placement placement() {
    return placement;
  }

  /** The one source of all shards, to be split on reading. */
  public Optional<Source> source() {
    return Optional.ofNullable(source);
  }

  @Override
  public String toString() {
    return name;
  }
}
