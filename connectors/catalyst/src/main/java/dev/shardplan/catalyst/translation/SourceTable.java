package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.statistics.Input;
import java.util.List;

/**
 * All of a region's inputs that have the same rows, as one table. Its statistics come once it is
 * known which columns are read.
 */
public final class SourceTable implements Table {
  private record Field(String name, Type type, boolean nullable) implements Table.Attribute {}

  private final String name;
  private final Input input;

  SourceTable(String name, Input input) {
    this.name = name;
    this.input = input;
  }

  public Input input() {
    return input;
  }

  public org.apache.spark.sql.catalyst.expressions.Attribute attribute(int position) {
    return input.relation().output().apply(position);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<? extends Table.Attribute> columns() {
    return mapAll(
        list(input.relation().output()),
        column -> new Field(column.name(), SparkTypes.ours(column.dataType()), column.nullable()));
  }

  @Override
  public List<Integer> primaryKey() {
    return List.of();
  }
}
