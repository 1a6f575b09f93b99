package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.join.JoinPlanner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans each logical operator for the columns that are needed of it. */
final class OperatorPlanner {
  /** A subplan that is computed once, and the estimate of all its columns. */
  private record Temp(Candidate writer, RelationEstimate estimate) {}

  private final Planning planning;
  private final Map<Scan, TableRead> reads;
  private final Map<LogicalNode, Set<Column>> tempColumns;
  private final Map<LogicalNode, Temp> temps = new HashMap<>();
  private final LeafPlanner leaves;
  private final JoinPlanner joins;

  OperatorPlanner(
      Planning planning, Map<Scan, TableRead> reads, Map<LogicalNode, Set<Column>> tempColumns) {
    this.planning = planning;
    this.reads = reads;
    this.tempColumns = tempColumns;
    this.leaves = new LeafPlanner(planning);
    this.joins = new JoinPlanner(planning, this::plan);
  }

  /** The needed columns may include others' than this node's. */
  Candidates plan(LogicalNode node, Set<Column> needed) {
    if (JoinPlanner.takes(node)) {
      return joins.plan(node, needed);
    }
    List<Column> columns = keepIf(node.columns(), needed::contains);
    if ((node instanceof Filter ? node.input() : node) instanceof Scan scan) {
      return leaves.scan(requireNonNull(reads.get(scan)), node, columns);
    }
    if (node instanceof InlineRows rows) {
      return leaves.inlineRows(rows, columns);
    }
    if (node instanceof Rename reader) {
      return readTemp(reader, columns);
    }
    Set<Column> read = new HashSet<>(columns);
    node.expressions().forEach(expression -> expression.forEachColumn(read::add));
    if (node instanceof SetOperation union) {
      return UnionPlanner.plan(
          planning, union, mapAll(node.inputs(), input -> plan(input, read)), columns);
    }
    Candidates input = plan(node.input(), read);
    if (node instanceof Filter filter) {
      return RowPlanner.filter(planning, filter, input, columns);
    }
    if (node instanceof Project project) {
      return RowPlanner.project(planning, project, input, columns);
    }
    if (node instanceof Aggregate aggregate) {
      return AggregatePlanner.plan(planning, aggregate, input, columns);
    }
    if (node instanceof Window window) {
      return OrderPlanner.window(planning, window, input, columns);
    }
    return OrderPlanner.sort(planning, (Sort) node, input, columns);
  }

  /** A temp stays where its cheapest plan leaves it, and keeps its partitioning. */
  private Candidates readTemp(Rename reader, List<Column> columns) {
    CostModel model = planning.model();
    Temp temp = temps.get(reader.input());
    if (temp == null) {
      Candidates computed = plan(reader.input(), requireNonNull(tempColumns.get(reader.input())));
      Candidate rows = computed.cheapest();
      Output all = rows.output();
      temp =
          new Temp(
              rows.then(
                  new Operator.Temp(reader.name()),
                  all,
                  meter -> model.write(rows.spread(), all.rows(), all.width(), meter)),
              computed.estimate());
      temps.put(reader.input(), temp);
    }
    Candidate writer = temp.writer;
    Candidates result = new Candidates(planning.estimate(reader, ImmutableList.of(temp.estimate)));
    Output output = Output.of(columns, result.estimate());
    Distribution distribution =
        writer.distribution().through(reader.outputs(), reader.sources()).among(columns);
    result.offer(
        new Candidate(
            new Operator.TempScan(Candidate.UNCUT, reader.outputs(), reader.sources()),
            ImmutableList.of(writer),
            output,
            distribution,
            meter -> model.read(writer.spread(), output.rows(), output.width(), meter)));
    return result;
  }
}
