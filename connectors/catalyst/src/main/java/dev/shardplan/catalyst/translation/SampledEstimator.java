package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.primitives.Doubles;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.parts.ExpressionWriter;
import dev.shardplan.catalyst.statistics.Profile;
import dev.shardplan.catalyst.statistics.Sample;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Holds the estimate of each filtered table to what Spark's own evaluator finds in its sample. */
public record SampledEstimator(
    RowEstimator standard, Region region, Map<SourceTable, Profile> profiles)
    implements RowEstimator {
  /** A span with more of the table's rows may be chance, and would change little. */
  private static final double WIDEST_SPAN = 0.25;

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return standard.estimate(block, assumptions);
  }

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    if (!(node instanceof Filter filter && node.input() instanceof Scan scan)) {
      return standard.estimate(node, inputs, assumptions);
    }
    List<Expression> conjuncts = Junction.conjuncts(filter.condition());
    // Spark's own runtime filters drop only rows that a join is expected to drop.
    List<Expression> tests =
        keepIf(
            conjuncts,
            test -> !SparksFilters.isRuntimeFilter(written(scan.table(), scan.positions(), test)));
    List<Expression> unmeasured =
        keepIf(tests, test -> !canMeasure(scan.table(), scan.positions(), test));
    List<Expression> measured = keepIf(tests, test -> !unmeasured.contains(test));
    RelationEstimate all = inputs.get(0);
    RelationEstimate rows =
        filtered(scan, all, keepIf(measured, test -> !Region.hasCall(test)), assumptions);
    Range<Double> seen =
        measure(scan.table(), scan.positions(), Junction.and(measured))
            .orElse(Range.closed(0.0, 1.0));
    double kept =
        Math.max(
            1,
            all.rows()
                * Doubles.constrainToRange(
                    rows.rows() / all.rows(), seen.lowerEndpoint(), seen.upperEndpoint()));
    Expression test = Junction.and(measured);
    RelationEstimate passing =
        kept <= rows.rows() ? rows.sampled(kept) : grown(rows, all.sampled(kept), test.columns());
    return filtered(
        scan,
        measured.isEmpty() ? passing : withSpans(scan, all, passing, test, assumptions),
        unmeasured,
        assumptions);
  }

  /**
   * A test of one column often confines another, as a year does a calendar's keys. A join then
   * depends on whether the other table's keys lie in that span.
   */
  private RelationEstimate withSpans(
      Scan scan,
      RelationEstimate all,
      RelationEstimate passing,
      Expression test,
      Consumer<String> assumptions) {
    Sample sample = profileOf(scan.table()).sample().orElseThrow();
    Map<Column, Attribute> attributes = region.attributesOf(scan.table(), scan.positions());
    Map<Column, ColumnEstimate> columns = new HashMap<>(passing.columns());
    for (Column column : Sets.difference(scan.columns(), test.columns())) {
      Optional<Range<Long>> span =
          column.type().isInteger() || column.type().equals(Type.DATE)
              ? sample.spanPassing(
                  written(scan.table(), scan.positions(), test),
                  requireNonNull(attributes.get(column)))
              : Optional.empty();
      if (span.isPresent()) {
        RelationEstimate within =
            filtered(
                scan,
                all,
                List.of(
                    bound(column, Comparison.Comparator.GTE, span.get().lowerEndpoint()),
                    bound(column, Comparison.Comparator.LTE, span.get().upperEndpoint())),
                assumptions);
        if (within.rows() < WIDEST_SPAN * all.rows()) {
          columns.put(
              column, within.sampled(Math.min(within.rows(), passing.rows())).column(column));
        }
      }
    }
    return new RelationEstimate(passing.rows(), columns, passing.isGuess());
  }

  private static Expression bound(Column column, Comparison.Comparator comparator, long end) {
    return new Comparison(
        comparator,
        column,
        Literal.of(column.type().isInteger() ? end : LocalDate.ofEpochDay(end)));
  }

  /** More rows have more values, but for the columns that the tests have narrowed. */
  private static RelationEstimate grown(
      RelationEstimate filtered, RelationEstimate drawn, Set<Column> tested) {
    Map<Column, ColumnEstimate> columns = new HashMap<>(drawn.columns());
    tested.forEach(column -> columns.put(column, filtered.column(column)));
    return new RelationEstimate(drawn.rows(), columns, drawn.isGuess());
  }

  private RelationEstimate filtered(
      Scan scan, RelationEstimate rows, List<Expression> tests, Consumer<String> assumptions) {
    return tests.isEmpty()
        ? rows
        : standard.estimate(Filter.of(scan, tests), List.of(rows), assumptions);
  }

  /**
   * The most rows that a filtered table is likely to have, whatever the tests that its sample
   * cannot tell of.
   */
  double mostRows(Operator.Scan scan) {
    Expression measured =
        Junction.and(
            keepIf(
                Junction.conjuncts(scan.filter()),
                test -> canMeasure(scan.table(), scan.positions(), test)));
    Profile profile = profileOf(scan.table());
    return profile
        .sample()
        .map(sample -> sample.mostPassing(written(scan.table(), scan.positions(), measured)))
        .orElse(profile.rows());
  }

  private Profile profileOf(dev.shardplan.algebra.catalog.Table table) {
    return requireNonNull(profiles.get(region.tableOf(table)));
  }

  private boolean canMeasure(
      dev.shardplan.algebra.catalog.Table table, Map<Column, Integer> positions, Expression test) {
    return profileOf(table)
        .sample()
        .filter(sample -> sample.canRun(written(table, positions, test)))
        .isPresent();
  }

  private Optional<Range<Double>> measure(
      dev.shardplan.algebra.catalog.Table table, Map<Column, Integer> positions, Expression test) {
    return profileOf(table)
        .sample()
        .filter(sample -> sample.size() > 0)
        .map(sample -> sample.fractionPassing(written(table, positions, test)));
  }

  private org.apache.spark.sql.catalyst.expressions.Expression written(
      dev.shardplan.algebra.catalog.Table table, Map<Column, Integer> positions, Expression test) {
    Map<Column, Attribute> attributes = region.attributesOf(table, positions);
    return new ExpressionWriter(column -> requireNonNull(attributes.get(column))).write(test);
  }
}
