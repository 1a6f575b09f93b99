package dev.shardplan.cluster.adapter;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import java.nio.file.Path;

/**
 * What a cluster state says of one source.
 *
 * @param json the whole {@code source} object; {@link JsonInput#error} names its place
 * @param table the name of the table that it is all or one shard of
 * @param directory what paths are relative to
 */
public record SourceDefinition(
    JsonInput json, String table, ImmutableList<Table.Attribute> columns, Path directory) {}
