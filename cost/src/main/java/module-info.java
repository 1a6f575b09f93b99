/** Row estimates, and the price of each operator. */
module dev.shardplan.cost {
  requires transitive dev.shardplan.cluster;

  exports dev.shardplan.cost;
  exports dev.shardplan.cost.rows;
  exports dev.shardplan.cost.rows.guesses;
}
