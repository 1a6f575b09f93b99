package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.type.RowHash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators that end a plan whose rows do not go to one machine. */
public sealed interface Sink extends Operator {
  /**
   * Changes the copies of a table's shards by the rows that its machine gets. No change takes
   * effect before the plan has read all that it reads, and deletes come before inserts.
   *
   * <p>An insert goes into the shard that {@link Table#shardOf} gives for its shard key, if this
   * machine has that among the copies. An update or a delete applies to each row of this machine's
   * copies that has the same values in the key, NULL included.
   *
   * @param action for each row, the text {@link #INSERT}, {@link #UPDATE} or {@link #DELETE}
   * @param row for positions in the table, the column that has the value. An insert has all; an
   *     update has those of the key and those that it sets.
   * @param key positions in the table: its primary key or, if it has none, all
   * @param shardKey positions in the table; none if no change needs them to find its shard
   */
  record Write(
      Table table,
      Expression action,
      ImmutableMap<Integer, Column> row,
      ImmutableList<Integer> key,
      ImmutableList<Integer> shardKey,
      ImmutableList<ShardRead> copies)
      implements Sink {
    public static final String INSERT = "insert";
    public static final String UPDATE = "update";
    public static final String DELETE = "delete";

    public boolean mayInsert() {
      return !(action instanceof Literal literal) || INSERT.equals(literal.value());
    }

    /** Whether the key of each change is that of a row which this scan has read. */
    public boolean changesRowsOf(Scan scan) {
      return takesFrom(scan, key);
    }

    boolean takesFrom(Scan scan, List<Integer> positions) {
      return scan.table().equals(table)
          && Iterables.all(
              positions, position -> position.equals(scan.positions().get(row.get(position))));
    }

    public Write withCopies(ImmutableList<ShardRead> others) {
      return new Write(table, action, row, key, shardKey, others);
    }

    @Override
    public List<Expression> expressions() {
      return concat(List.of(action), row.values());
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.write(this);
    }
  }

  /**
   * Leaves the plan's outputs on the machines that have them.
   *
   * @param table the name of the new table that they are; null for a query's result
   * @param key the columns by whose {@link RowHash} the rows lie in the shards; none if by no key
   * @param shards the machine of each shard or, if the rows are replicated, of each copy
   */
  record Store(
      @Nullable String table,
      ImmutableList<Column> key,
      ImmutableList<String> shards,
      boolean replicated)
      implements Sink {
    @Override
    public List<Column> expressions() {
      return key;
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.store(this);
    }
  }
}
