package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.List;

/** The input's rows with computed columns beside their own. No assignment reads another. */
public final class Project extends LogicalNode {
  private final ImmutableList<Assignment> assignments;

  public Project(LogicalNode input, List<Assignment> assignments) {
    super(ImmutableList.of(input));
    this.assignments = ImmutableList.copyOf(assignments);
  }

  public static LogicalNode of(LogicalNode input, List<Assignment> assignments) {
    return assignments.isEmpty() ? input : new Project(input, assignments);
  }

  /** The input of a projection; any other operator is its own. */
  public static LogicalNode inputOf(LogicalNode node) {
    return node instanceof Project ? node.input() : node;
  }

  /** The assignments of a projection, and none for any other operator. */
  public static List<Assignment> assignmentsOf(LogicalNode node) {
    return node instanceof Project project ? project.assignments : List.of();
  }

  public ImmutableList<Assignment> assignments() {
    return assignments;
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Project(
        newInputs.get(0), mapAll(assignments, assignment -> assignment.map(mapping)));
  }

  @Override
  public List<Expression> expressions() {
    return mapAll(assignments, Assignment::value);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.project(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return assignments;
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return inputColumnsAnd(mapAll(assignments, Assignment::column));
  }
}
