package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Guarantees;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The built-in estimates. Columns are independent, but for what keys, ranges and samples say. */
final class StandardEstimator implements RowEstimator {
  /** A count is taken to range from 1 to this many times its mean. */
  private static final double SPREAD_OF_COUNTS = 4;

  private final Cluster cluster;
  private final PopularKeys popular;
  private final ImmutableMap<ClusterTable, TableEstimates> tables;
  private final KeyOverlap.Cache overlaps = new KeyOverlap.Cache();

  StandardEstimator(Cluster cluster) {
    this.cluster = cluster;
    popular = new PopularKeys(cluster);
    tables = Maps.toMap(cluster.tables(), table -> new TableEstimates(table, cluster, popular));
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return new StandardJoinEstimates(block, overlaps, assumptions);
  }

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    if (node instanceof Scan scan) {
      ClusterTable table = (ClusterTable) scan.table();
      TableEstimates known = tables.get(table);
      return (known != null ? known : new TableEstimates(table, cluster, popular))
          .of(scan, assumptions);
    }
    if (node instanceof InlineRows rows) {
      return inline(rows);
    }
    if (node instanceof SetOperation union) {
      return union(union, inputs);
    }
    RelationEstimate input = inputs.get(0);
    if (node instanceof Filter filter) {
      RelationEstimate kept = FilterEstimates.of(input, filter.condition(), assumptions);
      return kept.isGuess() && Guarantees.hasAtMostOneRow(filter)
          ? new RelationEstimate(1, kept.columns(), false)
          : kept;
    }
    if (node instanceof Aggregate aggregate) {
      return aggregate(aggregate, input);
    }
    Map<Column, ColumnEstimate> columns = new HashMap<>(input.columns());
    if (node instanceof Sort sort) {
      double rows =
          RelationEstimate.bounded(Math.min(input.rows() - sort.offset(), (double) sort.limit()));
      columns.replaceAll((column, before) -> before.sampled(input.rows(), rows / input.rows()));
      return new RelationEstimate(rows, columns, input.isGuess() && sort.limit() == Sort.NO_LIMIT);
    }
    if (node instanceof Project project) {
      project
          .assignments()
          .forEach(
              assignment ->
                  columns.put(
                      assignment.column(), ExpressionEstimates.of(assignment.value(), input)));
    }
    if (node instanceof Rename rename) {
      // Another reader may give the input's columns, and one block may join both.
      columns.clear();
      for (int i = 0; i < rename.outputs().size(); i++) {
        columns.put(rename.outputs().get(i), input.column(rename.sources().get(i)));
      }
    }
    if (node instanceof Window window) {
      double partitionRows = input.rows() / input.groups(window.partition());
      window
          .calls()
          .forEach(
              call ->
                  columns.put(
                      call.column(),
                      ColumnEstimate.unknown(
                          call.column().type(),
                          call.arguments().isEmpty() ? partitionRows : input.rows())));
    }
    return new RelationEstimate(input.rows(), columns, input.isGuess(), input.sample());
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

  private static RelationEstimate aggregate(Aggregate aggregate, RelationEstimate input) {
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
      } else if (call.column().type().isInteger() && call.function().valueOnNoRows() != null) {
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
