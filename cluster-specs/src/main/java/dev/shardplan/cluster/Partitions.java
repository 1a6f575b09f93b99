package dev.shardplan.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a table's sources divide their rows by value, as Hive's folders and PostgreSQL's partitions
 * do. A source skips partitions by what it knows itself, so no answer rests on these.
 */
public final class Partitions {
  static final Partitions NONE =
      new Partitions(List.of(), ImmutableMap.of(), ImmutableMap.of(), new double[0]);

  /** For each column that divides the rows, by its position, its extent in each partition. */
  private final ImmutableMap<Integer, List<Extent>> extents;

  /** For each such column, the values at which some partition starts or ends, ascending. */
  private final ImmutableMap<Integer, List<Object>> borders;

  private final double[] weights;
  private final List<Type> types;

  Partitions(
      List<Type> types,
      Map<Integer, List<Extent>> extents,
      Map<Integer, List<Object>> borders,
      double[] weights) {
    this.types = types;
    this.extents = ImmutableMap.copyOf(extents);
    this.borders = ImmutableMap.copyOf(borders);
    this.weights = weights;
  }

  public int count() {
    return weights.length;
  }

  /** The positions of the columns that divide the rows. */
  public ImmutableSet<Integer> columns() {
    return extents.keySet();
  }

  /** Those to read under a condition in negation normal form. */
  public BitSet matching(Map<Column, Integer> positions, Expression condition) {
    Map<Column, List<Extent>> read = new HashMap<>();
    positions.forEach(
        (column, position) -> {
          if (extents.containsKey(position) && isAsStored(column, position)) {
            read.put(column, extents.get(position));
          }
        });
    return new ExtentPruning(count(), read).possible(condition);
  }

  /** A plan that is older than the state may read a column as another type. */
  private boolean isAsStored(Column column, int position) {
    return column.type().kind() == types.get(position).kind();
  }

  /** How much of the table is in the partitions that a condition leaves. */
  public double fraction(Map<Column, Integer> positions, Expression condition) {
    return extents.isEmpty()
        ? 1
        : weightOf(matching(positions, condition).stream()) / weightOf(IntStream.range(0, count()));
  }

  private double weightOf(IntStream partitions) {
    return partitions.mapToDouble(partition -> weights[partition]).sum();
  }

  /**
   * How the partitions that a condition leaves are divided by an expression.
   *
   * @param groups how many different extents of its column they have
   * @param undivided the fraction of their rows that no value of it rules out
   */
  public record Division(int groups, double undivided) {}

  /** Empty unless comparing the expression with constants can rule some partitions out. */
  public Optional<Division> divisionBy(
      Expression key, Map<Column, Integer> positions, Expression condition) {
    List<Extent> own =
        MonotonicExpression.of(key)
            .map(monotonic -> extents.get(positions.get(monotonic.column())))
            .orElse(null);
    if (own == null) {
      return Optional.empty();
    }
    BitSet read = matching(positions, condition);
    int groups =
        (int)
            read.stream()
                .mapToObj(own::get)
                .filter(extent -> !extent.equals(Extent.ALL))
                .distinct()
                .count();
    return groups < 2
        ? Optional.empty()
        : Optional.of(
            new Division(
                groups,
                weightOf(read.stream().filter(partition -> own.get(partition).equals(Extent.ALL)))
                    / weightOf(read.stream())));
  }

  /**
   * Bounds on the columns themselves that follow from tests of expressions, for a database that
   * prunes by nothing else. They hold however the rows are really divided.
   */
  public ImmutableList<Expression> boundsImpliedBy(
      Map<Column, Integer> positions, Expression condition) {
    ImmutableList.Builder<Expression> bounds = ImmutableList.builder();
    for (Column column : borders.isEmpty() ? List.<Column>of() : condition.columns()) {
      List<Object> own = borders.get(positions.get(column));
      if (own != null
          && isAsStored(column, requireNonNull(positions.get(column)))
          && isInExpression(column, condition)) {
        bounds.addAll(boundsOf(column, own, condition));
      }
    }
    return bounds.build();
  }

  private static boolean isInExpression(Column column, Expression condition) {
    return (condition instanceof Call || condition instanceof Cast)
        ? condition.columns().contains(column)
        : Iterables.any(condition.operands(), operand -> isInExpression(column, operand));
  }

  private static List<Expression> boundsOf(
      Column column, List<Object> borders, Expression condition) {
    int last = borders.size();
    List<Extent> cells = new ArrayList<>();
    for (int i = 0; i <= last; i++) {
      cells.add(
          Extent.Range.below(
              i == 0 ? null : borders.get(i - 1),
              i == last ? null : borders.get(i),
              column.type(),
              false));
    }
    cells.add(new Extent.Listed(Collections.singletonList(null)));
    BitSet possible = new ExtentPruning(cells.size(), Map.of(column, cells)).possible(condition);
    List<Expression> bounds = new ArrayList<>();
    if (possible.isEmpty() || possible.get(last + 1)) {
      return bounds;
    }
    if (!possible.get(0)) {
      bounds.add(
          new Comparison(
              Comparison.Comparator.GTE,
              column,
              new Literal(borders.get(possible.nextSetBit(0) - 1), column.type())));
    }
    if (!possible.get(last)) {
      bounds.add(
          new Comparison(
              Comparison.Comparator.LT,
              column,
              new Literal(borders.get(possible.length() - 1), column.type())));
    }
    return bounds;
  }
}
