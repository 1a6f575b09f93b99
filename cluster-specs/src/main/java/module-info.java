/** The cluster state, and the adapters that supply its tables. */
module dev.shardplan.cluster {
  requires transitive dev.shardplan.algebra;

  exports dev.shardplan.cluster;
  exports dev.shardplan.cluster.adapter;
  exports dev.shardplan.cluster.files;

  uses dev.shardplan.cluster.adapter.SchemaFactory;
  uses dev.shardplan.cluster.adapter.ShardFunction;
  uses dev.shardplan.cluster.adapter.TableFactory;
}
