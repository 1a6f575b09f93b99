package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Operations;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import java.util.List;
import java.util.Map;

/** Plans the operators that work row by row, and so run wherever their input is. */
public final class RowPlanner {
  private RowPlanner() {}

  static Candidates filter(
      Planning planning, Filter filter, Candidates input, List<Column> columns) {
    Candidates result =
        new Candidates(planning.estimate(filter, ImmutableList.of(input.estimate())));
    Output output = Output.of(columns, result.estimate());
    Operator operator = new Operator.Filter(filter.condition());
    for (Candidate rows : usable(input, operator)) {
      result.offer(rows.then(operator, output, price(rows, operator, planning.model())));
    }
    return result;
  }

  static Candidates project(
      Planning planning, Project project, Candidates input, List<Column> columns) {
    Candidates result =
        new Candidates(planning.estimate(project, ImmutableList.of(input.estimate())));
    Output output = Output.of(columns, result.estimate());
    for (Candidate rows : usable(input, new Operator.Project(project.assignments()))) {
      result.offer(project(rows, project.assignments(), output, planning.model()));
    }
    return result;
  }

  public static Candidate project(
      Candidate rows, ImmutableList<Assignment> assignments, Output output, CostModel model) {
    Operator operator = new Operator.Project(assignments);
    Map<Column, Expression> values = Assignment.asMap(assignments);
    Distribution distribution =
        rows.distribution()
            .through(
                output.columns(),
                mapAll(output.columns(), column -> values.getOrDefault(column, column)));
    return new Candidate(
        operator, ImmutableList.of(rows), output, distribution, price(rows, operator, model));
  }

  /** A volatile call would make the copies of a replicated row differ. */
  private static List<Candidate> usable(Candidates input, Operator operator) {
    return Iterables.any(operator.expressions(), Expression::isVolatile)
        ? input.unreplicated()
        : input.all();
  }

  public static Candidate.Price price(Candidate rows, Operator operator, CostModel model) {
    Operations operations = Operations.of(operator.expressions());
    return (in, out, meter) ->
        operations.price(model, rows.spread(), in.get(0).output().rows(), meter);
  }
}
