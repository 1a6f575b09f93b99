package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;

/** An application's tables on 64 shards of 16 machines, with its indexes. */
final class Shop {
  static final Cluster CLUSTER =
      Planned.cluster(
          """
          {'machines': [{'name': 'n', 'count': 16, 'cores': 16, 'network': '10 Gbit/s', 'disk': {'read': '2 GB/s', 'seek': '80 us'}}],
           'functions': [{'name': 'slow', 'parameters': ['text'], 'returns': 'boolean', 'volatility': 'immutable', 'cost': 5000}],
           'tables': [
            {'name': 'users', 'rows': 1e8, 'primaryKey': ['id'],
             'columns': [{'name': 'id', 'type': 'bigint'}, {'name': 'email', 'type': 'text', 'avgWidth': 24},
               {'name': 'country', 'type': 'text', 'distinct': 200}, {'name': 'manager', 'type': 'bigint', 'distinct': 2e7},
               {'name': 'tags', 'type': 'text[]'}, {'name': 'name', 'type': 'text', 'avgWidth': 20},
               {'name': 'plan', 'type': 'text', 'distinct': 1e5, 'mostCommon': [{'value': 'free', 'fraction': 0.8}]}],
             'indexes': [{'columns': ['email'], 'unique': true}, {'columns': ['manager']}, {'columns': ['plan']},
               {'columns': ['country'], 'include': ['name']}, {'columns': ['name'], 'method': 'trigram'}],
             'placement': {'type': 'hash', 'columns': ['id'], 'shards': 64, 'replicas': 3}},
            {'name': 'orders', 'rows': 2e9, 'primaryKey': ['user_id', 'id'],
             'columns': [{'name': 'user_id', 'type': 'bigint', 'distinct': 1e8}, {'name': 'id', 'type': 'bigint', 'distinct': 2e9},
               {'name': 'product_id', 'type': 'bigint', 'distinct': 1e7}, {'name': 'total', 'type': 'int'},
               {'name': 'created', 'type': 'timestamp', 'nullable': false, 'min': '2020-01-01', 'max': '2026-01-01', 'distinct': 1.8e8}],
             'indexes': [{'columns': ['user_id', 'created']}, {'columns': ['created']}, {'columns': ['product_id'], 'method': 'hash'}],
             'placement': {'type': 'hash', 'columns': ['user_id'], 'shards': 64, 'replicas': 3}},
            {'name': 'products', 'rows': 1e7, 'primaryKey': ['id'],
             'columns': [{'name': 'id', 'type': 'bigint'}, {'name': 'title', 'type': 'text', 'avgWidth': 60}],
             'placement': {'type': 'hash', 'columns': ['id'], 'shards': 64}},
            {'name': 'countries', 'rows': 200, 'primaryKey': ['code'], 'placement': {'type': 'replicated'},
             'columns': [{'name': 'code', 'type': 'text'}, {'name': 'label', 'type': 'text'}]},
            {'name': 'log', 'rows': 1e9, 'columns': [{'name': 'at', 'type': 'int'}, {'name': 'line', 'type': 'text'}]},
            {'name': 'visits', 'rows': 1e9, 'indexes': [{'columns': ['user_id'], 'clustered': true}],
             'columns': [{'name': 'user_id', 'type': 'bigint', 'distinct': 5e8}, {'name': 'pages', 'type': 'int'}],
             'placement': {'type': 'hash', 'columns': ['user_id'], 'shards': 64}},
            {'name': 'clicks', 'rows': 1e9, 'indexes': [{'columns': ['user_id'], 'clustered': true}],
             'columns': [{'name': 'user_id', 'type': 'bigint', 'distinct': 5e8}, {'name': 'ad', 'type': 'int'}],
             'placement': {'type': 'hash', 'columns': ['user_id'], 'shards': 64}}]}
          """);

  static final Optimizer OPTIMIZER = Optimizer.forCluster(CLUSTER);

  private Shop() {}

  /** The plan, which is valid and costs the same after a trip through its JSON. */
  static Planned checked(Plan plan) {
    Plan stored = PlanJson.read(PlanJson.write(plan).toString(), CLUSTER);
    assertThat(OPTIMIZER.price(stored).estimate().seconds())
        .as(PlanText.of(plan))
        .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-6));
    return new Planned(plan);
  }

  static Planned plan(String sql) {
    return checked(OPTIMIZER.optimize(query(sql)));
  }

  static LogicalPlan query(String sql) {
    return Sql.parse(sql, CLUSTER);
  }
}
