package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A reader of a common table expression: the input's rows under new columns. This is how a plan
 * reads one subplan twice: several references share the input, and all of them see the same rows.
 */
public final class CteReference extends LogicalNode {
  private final String name;
  private final ImmutableList<Column> sources;
  private final ImmutableList<Column> outputs;

  public CteReference(LogicalNode input, String name, List<Column> sources, List<Column> outputs) {
    super(ImmutableList.of(input));
    checkArgument(sources.size() == outputs.size(), "a reference needs one source for each output");
    this.name = name;
    this.sources = ImmutableList.copyOf(sources);
    this.outputs = ImmutableList.copyOf(outputs);
  }

  /** Reads the given columns of the input as new ones. */
  public static CteReference fresh(LogicalNode input, String name, List<Column> sources) {
    return new CteReference(input, name, sources, mapAll(sources, Column::copy));
  }

  /** What the input is called in reports. */
  public String name() {
    return name;
  }

  /** For each output, in order, the input's column that it shows. */
  public ImmutableList<Column> sources() {
    return sources;
  }

  public ImmutableList<Column> outputs() {
    return outputs;
  }

  /** The input's columns that those of the given ones show which are outputs. */
  Set<Column> sourcesOf(Set<Column> columns) {
    return IntStream.range(0, outputs.size())
        .filter(i -> columns.contains(outputs.get(i)))
        .mapToObj(sources::get)
        .collect(toImmutableSet());
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new CteReference(
        newInputs.get(0), name, mapping.columns(sources), mapping.columns(outputs));
  }

  @Override
  public List<Column> expressions() {
    return sources;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.cteReference(this);
  }

  @Override
  List<?> definition() {
    return List.of(sources, outputs);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(outputs);
  }
}
