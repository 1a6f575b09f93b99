package dev.shardplan.benchmarks;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;

/**
 * The textbook's estimates, to compare with: an equality keeps one row in as many as its column has
 * values, and any other test a third.
 *
 * @param inFilters whether filters are estimated so too, or only joins
 */
record DistinctCounts(RowEstimator standard, boolean inFilters) implements RowEstimator {
  private static final double OTHER_TEST = 1.0 / 3;

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    if (!(node instanceof Filter filter)) {
      return standard.estimate(node, inputs, assumptions);
    }
    RelationEstimate input = inputs.get(0);
    return input.withRows(
        inFilters
            ? Math.max(1, input.rows() * fraction(filter.condition(), input))
            : standard.estimate(node, inputs, assumptions).rows());
  }

  private static double fraction(Expression test, RelationEstimate input) {
    if (test instanceof Junction junction) {
      DoubleStream parts = junction.operands().stream().mapToDouble(part -> fraction(part, input));
      return junction.connective() == Junction.Connective.AND
          ? parts.reduce(1, (a, b) -> a * b)
          : parts.reduce(0, (a, b) -> a + b - a * b);
    }
    if (test instanceof Not not) {
      return 1 - fraction(not.operand(), input);
    }
    int values =
        test instanceof InList list
            ? list.items().size()
            : test instanceof Comparison equality && equality.isEquality() ? 1 : 0;
    return values > 0 && test.operands().get(0) instanceof Column column
        ? Math.min(1, values / input.column(column).domain())
        : OTHER_TEST;
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return new JoinEstimates() {
      @Override
      public double rows(long members) {
        double rows = 1;
        for (int i = 0; i < block.members().size(); i++) {
          rows *= (members >> i & 1) == 0 ? 1 : block.members().get(i).estimate().rows();
        }
        for (List<Column> equal : block.equalColumns()) {
          rows /=
              equal.stream()
                  .filter(column -> (block.membersOf(column) & members) != 0)
                  .mapToDouble(
                      column ->
                          block
                              .members()
                              .get(block.ownerOf(column))
                              .estimate()
                              .column(column)
                              .domain())
                  .sorted()
                  .skip(1)
                  .reduce(1, (a, b) -> a * b);
        }
        return Math.max(1, rows);
      }

      @Override
      public RelationEstimate whole() {
        return standard.estimate(block, assumptions).whole().withRows(rows(block.all()));
      }
    };
  }
}
