package dev.shardplan.cluster;

import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The sources that a builder was given as objects. A state cannot hold them, so it refers to them
 * by table and shard, and they are found again when it is read with the same adapters.
 */
final class ObjectSources implements TableFactory {
  static final String TYPE = "java-object";

  /** In place of a shard's number. */
  static final int WHOLE_TABLE = -1;

  private final Map<String, Map<Integer, ScannableTable>> byTable = new ConcurrentHashMap<>();

  void add(String table, Map<Integer, ScannableTable> byShard) {
    byTable.put(Namespace.key(table), byShard);
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    JsonInput json = source.json().allowing("type", "shard");
    int shard =
        json.optional("shard").map(own -> own.integer(0, Integer.MAX_VALUE)).orElse(WHOLE_TABLE);
    ScannableTable rows = byTable.getOrDefault(Namespace.key(source.table()), Map.of()).get(shard);
    if (rows == null) {
      throw json.error("the builder was given no object for this source");
    }
    return rows;
  }
}
