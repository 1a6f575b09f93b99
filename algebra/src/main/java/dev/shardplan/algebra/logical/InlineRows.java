package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import java.util.Collection;
import java.util.List;

/** Rows that are written in the query. */
public final class InlineRows extends LogicalNode {
  private final ImmutableList<Column> header;
  private final ImmutableList<ImmutableList<Literal>> rows;

  public InlineRows(Collection<Column> header, List<ImmutableList<Literal>> rows) {
    super(ImmutableList.of());
    this.header = ImmutableList.copyOf(header);
    this.rows = ImmutableList.copyOf(rows);
  }

  /** One row with no columns: what a SELECT without FROM reads. */
  public static InlineRows oneRow() {
    return new InlineRows(ImmutableList.of(), ImmutableList.of(ImmutableList.of()));
  }

  public static InlineRows empty(Collection<Column> header) {
    return new InlineRows(header, ImmutableList.of());
  }

  public ImmutableList<ImmutableList<Literal>> rows() {
    return rows;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new InlineRows(mapping.columns(header), rows);
  }

  @Override
  public List<Expression> expressions() {
    return ImmutableList.of();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.inlineRows(this);
  }

  @Override
  List<?> definition() {
    return List.of(header, rows);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(header);
  }
}
