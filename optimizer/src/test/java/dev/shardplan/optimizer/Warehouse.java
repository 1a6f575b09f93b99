package dev.shardplan.optimizer;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.compare.Sweep;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.List;

/** A small cluster whose figures are round, so that prices can be worked out by hand. */
public final class Warehouse {
  public static final String JOIN =
      "SELECT o.note, c.name FROM orders o JOIN customers c ON o.customer = c.id";

  public static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"machines": [
         {"name": "eu", "count": 2, "cores": 8, "ram": "64 GB", "zone": "eu", "network": "1 GB/s", "disk": {"read": "1 GB/s", "write": "1 GB/s", "seek": 0}},
         {"name": "us", "count": 2, "cores": 8, "ram": "64 GB", "zone": "us", "network": "1 GB/s", "disk": {"read": "1 GB/s", "write": "1 GB/s", "seek": 0}}],
       "links": [{"between": ["eu", "us"], "bandwidth": "100 GB/s", "latency": 0}],
       "tables": [
         {"name": "orders", "rows": 1e9, "primaryKey": ["id"], "placement": {"type": "hash", "columns": ["id"]},
          "columns": [{"name": "id", "type": "bigint"}, {"name": "customer", "type": "bigint", "distinct": 1e6, "nullable": false}, {"name": "note", "type": "text", "avgWidth": 12}]},
         {"name": "customers", "rows": 1e6, "primaryKey": ["id"], "placement": {"type": "hash", "columns": ["id"]},
          "columns": [{"name": "id", "type": "bigint"}, {"name": "name", "type": "text", "avgWidth": 12, "distinct": 1e6}, {"name": "land", "type": "int", "distinct": 100}]},
         {"name": "lands", "rows": 100, "primaryKey": ["id"], "placement": {"type": "replicated"},
          "columns": [{"name": "id", "type": "int"}, {"name": "size", "type": "int", "distinct": 100}]}]}
      """);

  private Warehouse() {}

  public static Cluster with(String setting, Object value) {
    return Sweep.of(CLUSTER).over(setting, List.of(value)).points().get(0).cluster();
  }

  public static Plan plan(Cluster cluster, String sql, Hint... hints) {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    for (Hint hint : hints) {
      optimizer = optimizer.withHint(hint);
    }
    return optimizer.optimize(Sql.parse(sql, cluster));
  }
}
