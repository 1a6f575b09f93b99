package dev.shardplan.cost.rows;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is expected of one column's values.
 *
 * @param distinct the different values that are present, NULL not counted
 * @param domain the values that could be present. A filter on another column lowers the distinct
 *     count but not this, since it does not make two tables' keys any likelier to meet.
 * @param width average bytes
 * @param distribution how the rows that are not NULL spread over the values
 * @param focus what tests of the table's other columns have done
 * @param guess what to report when a default distinct count is used; null if the count is known
 */
public record ColumnEstimate(
    double distinct,
    double domain,
    double nullFraction,
    double width,
    ValueDistribution distribution,
    Focus focus,
    Origin origin,
    @Nullable String guess) {
  private static final double USUAL_TEXT_BYTES = 32;
  private static final double LEAST_PRESENT = 1e-9;
  private static final double FEWEST_SKEWED_VALUES = 100;

  /**
   * By chance alone, the commonest of even values can be this many times as frequent as the mean.
   */
  private static final double MOST_EVEN = 5;

  private static final double NEARLY_ALL = 0.95;

  /** The reading of a table that a column comes from. Equal only to itself. */
  public static final class Origin {
    private final double rows;

    /** For each foreign key of several columns, the rows of the table that it refers to. */
    private final Map<List<Column>, Double> references;

    public Origin(double rows) {
      this(rows, Map.of());
    }

    Origin(double rows, Map<List<Column>, Double> references) {
      this.rows = rows;
      this.references = references;
    }

    /** How many values a foreign key allows these columns together; infinite if none does. */
    double referencedRows(List<Column> columns) {
      double most = Double.POSITIVE_INFINITY;
      for (Map.Entry<List<Column>, Double> reference : references.entrySet()) {
        most =
            reference.getKey().containsAll(columns) ? Math.min(most, reference.getValue()) : most;
      }
      return most;
    }

    /** The table's rows before any filter. */
    public double rows() {
      return rows;
    }
  }

  /**
   * What filters on a table's other columns suggest about the keys that are left.
   *
   * @param fraction the least fraction of the rows that the tests of any one column kept
   */
  @SuppressWarnings("InlineMeSuggester") // The module does not depend on the annotation.
  public record Focus(double fraction) {
    public static final Focus NONE = new Focus(1);

    /**
     * @deprecated No estimate reads the outliers.
     */
    @Deprecated
    public Focus(double fraction, double outliers) {
      this(fraction);
    }

    /**
     * @deprecated Outliers are not counted, so this is 0.
     */
    @Deprecated
    public double outliers() {
      return 0;
    }
  }

  /** A column of which only the type is known, so that every row may differ. */
  public static ColumnEstimate unknown(Type type, double rows) {
    return of(rows, 0, usualWidth(type), new Origin(rows));
  }

  /** What is expected of an expression's values on these rows. */
  public static ColumnEstimate of(Expression expression, RelationEstimate rows) {
    return ExpressionEstimates.of(expression, rows);
  }

  static ColumnEstimate of(double distinct, double nullFraction, double width, Origin origin) {
    return new ColumnEstimate(
        distinct,
        distinct,
        nullFraction,
        width,
        ValueDistribution.UNKNOWN,
        Focus.NONE,
        origin,
        null);
  }

  /** The bytes of a value, where no statistic says. */
  public static double usualWidth(Type type) {
    if (!type.isText()) {
      return type.fixedBytes() + (type.hasVaryingWidth() ? USUAL_TEXT_BYTES : 0);
    }
    return type.precision() > 0 ? Math.min(type.precision(), USUAL_TEXT_BYTES) : USUAL_TEXT_BYTES;
  }

  /** After a fraction of the rows is kept for reasons that have nothing to do with this column. */
  ColumnEstimate sampled(double rowsBefore, double fraction) {
    if (fraction >= 1 || distinct < 1) {
      return this;
    }
    double kept =
        -distinct * Math.expm1(Math.max(1, rowsBefore / distinct) * Math.log1p(-fraction));
    return withDistinct(Math.max(1, kept));
  }

  /** After a filter on this column has left it so many values, and no NULL. */
  ColumnEstimate narrowedTo(double values, ValueDistribution spread) {
    double left = Math.max(1, Math.min(values, domain));
    return new ColumnEstimate(
        Math.min(distinct, left), left, 0, width, spread, focus, origin, null);
  }

  ColumnEstimate withValues(double possible, ValueDistribution spread) {
    return new ColumnEstimate(
        Math.min(distinct, possible), possible, nullFraction, width, spread, focus, origin, guess);
  }

  ColumnEstimate focused(Focus more) {
    return new ColumnEstimate(
        distinct,
        domain,
        nullFraction,
        width,
        distribution,
        more.fraction < focus.fraction ? more : focus,
        origin,
        guess);
  }

  ColumnEstimate from(Origin other) {
    return new ColumnEstimate(
        distinct, domain, nullFraction, width, distribution, focus, other, guess);
  }

  ColumnEstimate guessed(String report) {
    return new ColumnEstimate(
        distinct, domain, nullFraction, width, distribution, focus, origin, report);
  }

  /** The values that are known to be in at least a fraction of all rows, in their order. */
  public List<CommonValue> commonValues(double least) {
    if (distribution.greatestFraction() * present() < least) {
      return List.of();
    }
    List<CommonValue> values = new ArrayList<>();
    for (int i = 0; i < distribution.common().size(); i++) {
      double fraction = distribution.fractionOfCommon(i) * present();
      if (fraction >= least) {
        values.add(new CommonValue(distribution.common().get(i), fraction));
      }
    }
    return values;
  }

  /** The fraction of the rows that are not NULL. Never 0, so that one can divide by it. */
  double present() {
    return Math.max(LEAST_PRESENT, 1 - nullFraction);
  }

  /** Whether about every row of its table has a value of its own. */
  boolean isKey() {
    return guess == null && domain >= NEARLY_ALL * origin.rows * present();
  }

  /** Whether this stored column repeats many values, and is not known to do so evenly. */
  boolean mayBeSkewed() {
    return distribution.storedName() != null
        && domain >= FEWEST_SKEWED_VALUES
        && !isKey()
        && (distribution.common().isEmpty()
            || distribution.greatestFraction() * domain > MOST_EVEN);
  }

  ColumnEstimate withDistinct(double values) {
    return new ColumnEstimate(
        values, domain, nullFraction, width, distribution, focus, origin, guess);
  }

  ColumnEstimate withNullFraction(double fraction) {
    return new ColumnEstimate(
        distinct, domain, fraction, width, distribution, focus, origin, guess);
  }
}
