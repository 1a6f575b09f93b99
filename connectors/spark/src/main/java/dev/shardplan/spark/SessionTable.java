package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A table or a view of the session. */
record SessionTable(LogicalPlan relation) implements StoredTable {
  static SessionTable of(org.apache.spark.sql.classic.SparkSession spark, JsonInput source) {
    String name = source.allowing("type", "table").get("table").name();
    try {
      return new SessionTable(spark.table(name).queryExecution().analyzed());
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw source.error("Spark cannot read it: " + Scala.firstLine(e));
    }
  }

  @Override
  public Optional<List<Part>> parts(
      List<TableColumn> declared, Map<Column, Integer> positions, Expression filter) {
    return Optional.of(
        List.of(
            new Part(
                relation,
                ImmutableMap.copyOf(
                    Maps.transformValues(positions, position -> read(declared.get(position)))))));
  }

  private StoredColumn read(TableColumn declared) {
    List<Attribute> all = list(relation.output());
    String name = declared.name();
    List<Attribute> named = keepIf(all, other -> Names.fold(other.name()).equals(Names.fold(name)));
    if (named.size() != 1) {
      throw new InvalidClusterException(
          named.isEmpty()
              ? Names.unknown("stored column", name, mapAll(all, Attribute::name))
              : "more than one stored column is named \"" + name + "\"");
    }
    Attribute column = named.get(0);
    return StoredColumn.of(column, declared.type())
        .orElseThrow(
            () ->
                new InvalidClusterException(
                    "column %s is stored as %s, which cannot be read as %s"
                        .formatted(name, column.dataType().catalogString(), declared.type())));
  }
}
