package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.List;
import java.util.Optional;

/** The rows of a stored table. */
public final class Scan extends LogicalNode {
  private final Table table;
  private final String alias;
  private final ImmutableMap<Column, Integer> positions;

  public Scan(Table table, String alias, ImmutableMap<Column, Integer> positions) {
    super(ImmutableList.of());
    this.table = table;
    this.alias = alias;
    this.positions = positions;
  }

  /** A scan of every column of the table. */
  public static Scan of(Table table, String alias) {
    List<? extends Table.Attribute> attributes = table.columns();
    ImmutableMap.Builder<Column, Integer> positions =
        ImmutableMap.builderWithExpectedSize(attributes.size());
    for (int i = 0; i < attributes.size(); i++) {
      positions.put(new Column(alias, attributes.get(i).name(), attributes.get(i).type()), i);
    }
    return new Scan(table, alias, positions.buildOrThrow());
  }

  public Table table() {
    return table;
  }

  public String alias() {
    return alias;
  }

  /** Each column that is read, with its position in the table. */
  public ImmutableMap<Column, Integer> positions() {
    return positions;
  }

  /** The columns at these positions of the table, unless one of them is not read. */
  public Optional<ImmutableList<Column>> columnsAt(List<Integer> wanted) {
    ImmutableList<Integer> read = positions.values().asList();
    return read.containsAll(wanted)
        ? Optional.of(mapAll(wanted, position -> columns().asList().get(read.indexOf(position))))
        : Optional.empty();
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    ImmutableMap.Builder<Column, Integer> mapped = ImmutableMap.builder();
    positions.forEach((column, position) -> mapped.put(mapping.column(column), position));
    return new Scan(table, alias, mapped.buildOrThrow());
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.scan(this);
  }

  @Override
  List<?> definition() {
    return List.of(table, positions);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return positions.keySet();
  }
}
