package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The built-in estimates. Columns are independent, but for what keys, ranges, samples and guesses
 * say.
 */
final class StandardEstimator implements RowEstimator {
  /** A count is taken to range from 1 to this many times its mean. */
  private static final double SPREAD_OF_COUNTS = 4;

  private final Cluster cluster;
  private final Guess guess;

  /** Filled as tables are read, so that a new estimator costs nothing on a large catalog. */
  private final Map<ClusterTable, TableEstimates> tables = new ConcurrentHashMap<>();

  private final KeyOverlap.Cache overlaps;

  StandardEstimator(Cluster cluster, Guess guess) {
    this.cluster = cluster;
    this.guess = guess;
    overlaps = new KeyOverlap.Cache(guess);
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return new StandardJoinEstimates(block, overlaps, guess, assumptions);
  }

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    return node.accept(new Operators(inputs, assumptions));
  }

  /** The estimate of each kind of operator, from those of its inputs. */
  private final class Operators implements LogicalNode.Visitor<RelationEstimate> {
    private final List<RelationEstimate> inputs;
    private final Consumer<String> assumptions;

    Operators(List<RelationEstimate> inputs, Consumer<String> assumptions) {
      this.inputs = inputs;
      this.assumptions = assumptions;
    }

    @Override
    public RelationEstimate scan(Scan scan) {
      ClusterTable table = (ClusterTable) scan.table();
      TableEstimates known = tables.get(table);
      if (known == null) {
        known = new TableEstimates(table, cluster);
        // To keep a caller's table would keep its objects alive.
        if (!table.belongsToCaller() && cluster.table(table.name()).orElse(null) == table) {
          tables.put(table, known);
        }
      }
      return known.of(scan, assumptions);
    }

    @Override
    public RelationEstimate inlineRows(InlineRows rows) {
      return inline(rows);
    }

    @Override
    public RelationEstimate filter(Filter filter) {
      RelationEstimate kept =
          FilterEstimates.of(inputs.get(0), filter.condition(), guess, assumptions);
      return kept.isGuess() && filter.properties().hasAtMostOneRow()
          ? new RelationEstimate(1, kept.columns(), false)
          : kept;
    }

    @Override
    public RelationEstimate project(Project project) {
      Map<Column, ColumnEstimate> columns = new HashMap<>(inputs.get(0).columns());
      project
          .assignments()
          .forEach(
              assignment ->
                  columns.put(
                      assignment.column(),
                      ExpressionEstimates.of(assignment.value(), inputs.get(0))));
      return sameRows(columns);
    }

    @Override
    public RelationEstimate cteReference(CteReference reference) {
      // Another reader may give the input's columns, and one block may join both.
      return inputs.get(0).renamed(reference.sources(), reference.outputs());
    }

    @Override
    public RelationEstimate window(Window window) {
      RelationEstimate input = inputs.get(0);
      Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
      window
          .calls()
          .forEach(call -> columns.put(call.column(), RankEstimates.of(call, window, input)));
      return sameRows(columns);
    }

    private RelationEstimate sameRows(Map<Column, ColumnEstimate> columns) {
      return new RelationEstimate(
          inputs.get(0).rows(), columns, inputs.get(0).isGuess(), inputs.get(0).sample());
    }

    @Override
    public RelationEstimate aggregate(Aggregate aggregate) {
      return groups(aggregate, inputs.get(0));
    }

    @Override
    public RelationEstimate setOperation(SetOperation union) {
      return union(union, inputs);
    }

    @Override
    public RelationEstimate sort(Sort sort) {
      RelationEstimate input = inputs.get(0);
      double rows =
          RelationEstimate.bounded(Math.min(input.rows() - sort.offset(), (double) sort.limit()));
      return new RelationEstimate(
          rows, input.sampled(rows).columns(), input.isGuess() && sort.limit() == Sort.NO_LIMIT);
    }

    @Override
    public RelationEstimate groupLimit(GroupLimit limit) {
      RelationEstimate input = inputs.get(0);
      double ties =
          limit.ranking() == GroupLimit.Ranking.ROW_NUMBER
              ? 1
              : input.rows() / input.groups(limit.expressions());
      double each =
          limit.ranking() == GroupLimit.Ranking.DENSE_RANK
              ? limit.limit() * ties
              : Math.max((double) limit.limit(), ties);
      double rows =
          RelationEstimate.bounded(Math.min(input.rows(), input.groups(limit.partition()) * each));
      Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
      columns.replaceAll(
          (column, before) ->
              limit.partition().contains(column)
                  ? before.withValues(
                      Math.min(rows, before.distinct()), before.distribution().evened())
                  : before.sampled(input.rows(), rows / input.rows()));
      return new RelationEstimate(rows, columns, input.isGuess());
    }

    @Override
    public RelationEstimate genericLimit(GenericLimit limit) {
      return sort(limit.assumed());
    }

    @Override
    public RelationEstimate generate(Generate generate) {
      RelationEstimate input = inputs.get(0);
      TableCall call = generate.call();
      double each = Math.max(1, call.function().expectedRows().applyAsDouble(call.arguments()));
      double rows = RelationEstimate.bounded(input.rows() * each);
      Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
      ColumnEstimate.Origin origin = new ColumnEstimate.Origin(each);
      columns.put(call.position(), ColumnEstimate.of(each, 0, Long.BYTES, origin));
      columns.put(
          call.value(),
          Iterables.all(call.arguments(), Expression::isConstant)
              ? ColumnEstimate.of(each, 0, ColumnEstimate.usualWidth(call.value().type()), origin)
              : ColumnEstimate.unknown(call.value().type(), rows)
                  .guessed("the result of " + call.function() + " has no distinct count"));
      return new RelationEstimate(rows, columns, input.isGuess());
    }

    /**
     * A recursion may go on for longer than expected, so its rows are never taken to be few for
     * sure.
     */
    @Override
    public RelationEstimate recursion(Recursion recursion) {
      RelationEstimate both = union(recursion.union(), inputs);
      return new RelationEstimate(both.rows(), both.columns(), true);
    }

    /** The rows of all rounds together, so that a step is priced once for all of them. */
    @Override
    public RelationEstimate workingTable(WorkingTable table) {
      RelationEstimate anchor = inputs.get(0);
      assumptions.accept(
          "the recursion "
              + table.label()
              + " has no statistics: assumed "
              + WorkingTable.EXPECTED_ROUNDS
              + " rounds of the size of the first");
      double rows = RelationEstimate.bounded(anchor.rows() * WorkingTable.EXPECTED_ROUNDS);
      ColumnEstimate.Origin origin = new ColumnEstimate.Origin(rows);
      return new RelationEstimate(
          rows,
          Maps.toMap(
              table.outputs(),
              column ->
                  ColumnEstimate.of(
                      Math.min(
                          rows,
                          Math.max(1, anchor.column(column).distinct())
                              * WorkingTable.EXPECTED_ROUNDS),
                      0,
                      anchor.column(column).width(),
                      origin)),
          anchor.isGuess());
    }

    @Override
    public RelationEstimate barrier(Barrier barrier) {
      return inputs.get(0);
    }

    @Override
    public RelationEstimate foreign(Foreign foreign) {
      double read = Math.max(1, inputs.stream().mapToDouble(RelationEstimate::rows).sum());
      double rows = RelationEstimate.bounded(read * foreign.operator().growth());
      Map<Column, ColumnEstimate> columns = new HashMap<>();
      for (Column column : foreign.columns()) {
        columns.put(
            column,
            foreign.results().contains(column)
                ? ColumnEstimate.unknown(column.type(), rows)
                    .guessed(
                        "the result of " + foreign.operator().name() + " has no distinct count")
                : inputs.get(0).column(column).sampled(read, rows / read));
      }
      return new RelationEstimate(rows, columns, Iterables.any(inputs, RelationEstimate::isGuess));
    }

    @Override
    public RelationEstimate innerJoin(InnerJoin join) {
      throw new IllegalArgumentException("a join is estimated as a block");
    }

    @Override
    public RelationEstimate join(Join join) {
      throw new IllegalArgumentException("a join is estimated as a block");
    }

    @Override
    public RelationEstimate division(Division division) {
      throw new IllegalArgumentException("a division is estimated as the joins that it becomes");
    }
  }

  private static RelationEstimate inline(InlineRows inline) {
    double rows = Math.max(1, inline.rows().size());
    ColumnEstimate.Origin origin = new ColumnEstimate.Origin(rows);
    Map<Column, ColumnEstimate> columns = new HashMap<>();
    for (Column column : inline.columns()) {
      int position = columns.size();
      List<Literal> present =
          keepIf(mapAll(inline.rows(), row -> row.get(position)), value -> !value.isNull());
      columns.put(
          column,
          ColumnEstimate.of(
              Math.max(1, new HashSet<>(present).size()),
              1 - present.size() / rows,
              ColumnEstimate.usualWidth(column.type()),
              origin));
    }
    return new RelationEstimate(rows, columns, false);
  }

  /**
   * Branches tend to draw on the same values, so the domain is the largest one's, or their
   * constants.
   */
  private static RelationEstimate union(SetOperation union, List<RelationEstimate> inputs) {
    double rows =
        RelationEstimate.bounded(inputs.stream().mapToDouble(RelationEstimate::rows).sum());
    // Columns that come from one table in each branch have no more combinations than those have
    // rows.
    Map<List<ColumnEstimate.Origin>, ColumnEstimate.Origin> origins = new HashMap<>();
    Map<Column, ColumnEstimate> columns = new HashMap<>();
    for (int position = 0; position < union.outputs().size(); position++) {
      double distinct = 0;
      double domain = 0;
      double constants = 0;
      double nulls = 0;
      double bytes = 0;
      double combinations = 0;
      List<ColumnEstimate.Origin> sources = new ArrayList<>();
      for (int i = 0; i < inputs.size(); i++) {
        ColumnEstimate part = inputs.get(i).column(union.sources().get(i).get(position));
        distinct += part.distinct();
        domain = Math.max(domain, part.domain());
        constants += part.domain() <= 1 ? 1 : 0;
        nulls += part.nullFraction() * inputs.get(i).rows();
        bytes += part.width() * inputs.get(i).rows();
        combinations += Math.min(part.origin().rows(), inputs.get(i).rows());
        sources.add(part.origin());
      }
      origins.putIfAbsent(sources, new ColumnEstimate.Origin(combinations));
      ColumnEstimate.Origin origin = requireNonNull(origins.get(sources));
      domain = Math.max(domain, constants);
      columns.put(
          union.outputs().get(position),
          new ColumnEstimate(
              Math.min(distinct, domain),
              domain,
              Math.min(1, nulls / rows),
              bytes / rows,
              ValueDistribution.UNKNOWN,
              ColumnEstimate.Focus.NONE,
              origin,
              null));
    }
    return new RelationEstimate(rows, columns, Iterables.any(inputs, RelationEstimate::isGuess));
  }

  private static RelationEstimate groups(Aggregate aggregate, RelationEstimate input) {
    double rows = input.groups(aggregate.keys());
    Map<Column, ColumnEstimate> columns = new HashMap<>();
    for (Column key : aggregate.keys()) {
      ColumnEstimate before = input.column(key);
      double nullFraction =
          Math.min(
              before.nullFraction(),
              aggregate.keys().size() == 1 ? 1 / (1 + before.distinct()) : 1);
      columns.put(
          key,
          new ColumnEstimate(
              Math.min(before.distinct(), rows),
              before.domain(),
              nullFraction,
              before.width(),
              before.distribution().evened(),
              before.focus(),
              before.origin(),
              before.guess()));
    }
    for (AggregateCall call : aggregate.calls()) {
      ColumnEstimate result = ColumnEstimate.unknown(call.column().type(), rows);
      if (call.function().has(AggregateFunction.Trait.PICKS_A_VALUE)) {
        ColumnEstimate argument = ExpressionEstimates.of(call.arguments().get(0), input);
        result =
            new ColumnEstimate(
                Math.min(argument.distinct(), rows),
                argument.domain(),
                0,
                argument.width(),
                argument.distribution().evened(),
                ColumnEstimate.Focus.NONE,
                result.origin(),
                null);
      } else if (call.function().has(AggregateFunction.Trait.ADDS_UP)
          && !call.distinct()
          && call.filter().equals(Literal.TRUE)
          && rows > 1) {
        result =
            result.withValues(
                rows,
                GroupTotals.of(
                    ExpressionEstimates.of(call.arguments().get(0), input),
                    input.rows() / rows,
                    call.column().type()));
      } else if (call.column().type().isInteger()
          && call.function().onNoRows(call.column().type()).isPresent()) {
        // It counts. Different counts add up to the input at most, so there are few of them.
        result =
            result.withValues(
                Math.min(
                    rows,
                    Math.min(Math.sqrt(2 * input.rows()), SPREAD_OF_COUNTS * input.rows() / rows)),
                ValueDistribution.UNKNOWN);
      }
      columns.put(call.column(), result);
    }
    return new RelationEstimate(rows, columns, input.isGuess() && !aggregate.keys().isEmpty());
  }
}
