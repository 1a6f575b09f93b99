/** Types, expressions, logical and physical operators, their JSON, and the plan builder. */
@SuppressWarnings("module") // The modules that may use its helpers are built after it.
module dev.shardplan.algebra {
  requires transitive com.fasterxml.jackson.databind;
  requires transitive com.google.common;
  requires static transitive com.google.errorprone.annotations;
  requires static transitive org.jspecify;

  exports dev.shardplan.algebra;
  exports dev.shardplan.algebra.builder;
  exports dev.shardplan.algebra.catalog;
  exports dev.shardplan.algebra.check;
  exports dev.shardplan.algebra.expression;
  exports dev.shardplan.algebra.function;
  exports dev.shardplan.algebra.internal to
      dev.shardplan.catalyst,
      dev.shardplan.cli,
      dev.shardplan.cluster,
      dev.shardplan.cost,
      dev.shardplan.embedded,
      dev.shardplan.jdbc,
      dev.shardplan.optimizer,
      dev.shardplan.query,
      dev.shardplan.spark,
      dev.shardplan.sql,
      dev.shardplan.substrait;
  exports dev.shardplan.algebra.json;
  exports dev.shardplan.algebra.logical;
  exports dev.shardplan.algebra.physical;
  exports dev.shardplan.algebra.text;
  exports dev.shardplan.algebra.type;

  uses dev.shardplan.algebra.builder.ViewReader;
}
