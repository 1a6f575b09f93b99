package dev.shardplan.benchmarks;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A table as Calcite sees it: its columns, row count and primary key. It is planned, and never run.
 */
final class CalciteTable extends AbstractTable implements ScannableTable {
  private final ClusterTable table;

  CalciteTable(ClusterTable table) {
    this.table = table;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    RelDataTypeFactory.Builder row = types.builder();
    for (TableColumn column : table.columns()) {
      Type type = column.type();
      RelDataType own =
          type.kind() == Type.Kind.DECIMAL
              ? types.createSqlType(SqlTypeName.DECIMAL, type.precision(), type.scale())
              : types.createSqlType(SqlTypeName.valueOf(type.unlimited().kind().name()));
      row.add(column.name(), types.createTypeWithNullability(own, column.nullable()));
    }
    return row.build();
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of(
        table.rows().orElseThrow(),
        table.primaryKey().isEmpty() ? List.of() : List.of(ImmutableBitSet.of(table.primaryKey())));
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext context) {
    return Linq4j.emptyEnumerable();
  }
}
