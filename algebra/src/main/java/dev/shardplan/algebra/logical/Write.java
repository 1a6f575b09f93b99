package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;

/**
 * An INSERT, an UPDATE or a DELETE. It rests on the table's schema alone, and not on its placement.
 *
 * @param rows one for each row that is written. Its outputs are the table's columns in their order,
 *     and of their types: of the new row for an insert, and else of the stored row. For an update,
 *     the new value of each assigned column follows.
 * @param assigned the positions of the columns that an update sets
 */
public record Write(Kind kind, Table table, LogicalPlan rows, ImmutableList<Integer> assigned)
    implements Statement {
  /** What happens to the rows. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  public Write {
    checkArgument(assigned.isEmpty() == (kind != Kind.UPDATE), "only an update assigns columns");
    checkArgument(
        rows.outputs().size() == table.columns().size() + assigned.size(),
        "a write needs a value for each column, and for each that it assigns");
  }

  @Override
  public ImmutableSet<Parameter> parameters() {
    return rows.parameters();
  }

  @Override
  public Write bind(ParameterValues values) {
    return new Write(kind, table, rows.bind(values), assigned);
  }
}
