/** The optimizer. Its rewrites, search and pricing are not exported, and may change at any time. */
module dev.shardplan.optimizer {
  requires transitive dev.shardplan.cost;

  exports dev.shardplan.optimizer;
  exports dev.shardplan.optimizer.compare;
  exports dev.shardplan.optimizer.rule;
  exports dev.shardplan.optimizer.search;
}
