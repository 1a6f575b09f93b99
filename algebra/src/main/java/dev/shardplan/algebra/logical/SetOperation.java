package dev.shardplan.algebra.logical;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Typing;
import java.util.List;

/** A union of any number of inputs, or an intersection or difference of two. NULLs are equal. */
public final class SetOperation extends LogicalNode {
  /** The three operations. */
  public enum Kind {
    UNION,
    INTERSECTION,
    DIFFERENCE
  }

  private final Kind kind;
  private final boolean all;
  private final ImmutableList<ImmutableList<Column>> sources;
  private final ImmutableList<Column> outputs;

  public SetOperation(
      Kind kind,
      boolean all,
      List<LogicalNode> inputs,
      List<? extends List<Column>> sources,
      List<Column> outputs) {
    super(inputs);
    checkArgument(
        inputs.size() == sources.size() && (kind == Kind.UNION || inputs.size() == 2),
        "wrong number of inputs");
    if (kind != Kind.UNION || !all) {
      outputs.forEach(output -> Typing.checkEquality(output, "match rows by"));
    }
    this.kind = kind;
    this.all = all;
    this.sources = mapAll(sources, ImmutableList::copyOf);
    this.outputs = ImmutableList.copyOf(outputs);
  }

  public static SetOperation unionAll(
      List<LogicalNode> inputs, List<? extends List<Column>> sources, List<Column> outputs) {
    return new SetOperation(Kind.UNION, true, inputs, sources, outputs);
  }

  public Kind kind() {
    return kind;
  }

  public boolean isBagUnion() {
    return all && kind == Kind.UNION;
  }

  /** Whether this works on bags, and so keeps duplicates. */
  public boolean all() {
    return all;
  }

  /** For each input, its column for each output. */
  public ImmutableList<ImmutableList<Column>> sources() {
    return sources;
  }

  public ImmutableList<Column> outputs() {
    return outputs;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new SetOperation(
        kind, all, newInputs, mapAll(sources, mapping::columns), mapping.columns(outputs));
  }

  @Override
  public List<Column> expressions() {
    return ImmutableList.copyOf(Iterables.concat(sources));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.setOperation(this);
  }

  @Override
  List<?> definition() {
    return List.of(kind, all, sources, outputs);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(outputs);
  }
}
