package dev.shardplan.cluster;

import dev.shardplan.algebra.json.JsonInput;

/**
 * Where a table's or a shard's rows are. Planning never opens it.
 *
 * @param type {@code inline}, {@code file}, {@code jdbc} or the name of a user's factory
 * @param json the whole {@code source} object, which knows its place in the cluster state
 */
public record Source(String type, JsonInput json) {}
