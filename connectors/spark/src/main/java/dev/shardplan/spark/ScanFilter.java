package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A scan's filter in two parts.
 *
 * @param given what Spark may reorder, and hold against partitions and Parquet's statistics
 * @param rest what is tested on each row after that
 */
record ScanFilter(org.apache.spark.sql.catalyst.expressions.Expression given, Expression rest) {
  /**
   * Spark passes a bound through the JVM's time zone and old calendar, which lack earlier times.
   */
  private static final LocalDate FIRST_SAFE_DAY = LocalDate.of(1902, 1, 1);

  static ScanFilter split(Expression filter, StoredTable.Part part, Translator translator) {
    List<Expression> all = Junction.conjuncts(filter);
    List<Expression> movable = keepIf(all, Expression::isMovable);
    List<Expression> given =
        keepIf(
            movable,
            conjunct ->
                !translator.value(conjunct).exists(node -> node instanceof Invoke)
                    && suitsFloatStatistics(conjunct, movable)
                    && suitsTimeStatistics(conjunct));
    List<Expression> rest = keepIf(all, conjunct -> !given.contains(conjunct));
    return new ScanFilter(
        movable.stream()
            .filter(rest::contains)
            .flatMap(conjunct -> onLabels(conjunct, part).stream())
            .reduce(translator.condition(Junction.and(given)), And::new),
        Junction.and(rest));
  }

  /**
   * Parquet's bounds leave out NaN, which is above all numbers, and its dictionaries tell 0 from
   * -0. So the test must be one that no NaN passes, by itself or with another, and not about zero.
   */
  private static boolean suitsFloatStatistics(Expression conjunct, List<Expression> all) {
    if (conjunct.columns().stream().noneMatch(column -> column.type().isFloatingPoint())
        || conjunct instanceof IsNull
        || (conjunct instanceof Not not && not.operand() instanceof IsNull)) {
      return true;
    }
    if (conjunct instanceof InList list) {
      return isColumn(list.operands().get(0))
          && list.items().stream().allMatch(ScanFilter::isOrdinaryNumber);
    }
    return bound(conjunct)
        .filter(own -> isOrdinaryNumber(own.right()) && own.comparator() != Comparator.DISTINCT)
        .filter(
            own ->
                all.stream()
                    .flatMap(other -> bound(other).stream())
                    .anyMatch(other -> other.left().equals(own.left()) && rejectsNaN(other)))
        .isPresent();
  }

  private static boolean rejectsNaN(Comparison bound) {
    return List.of(Comparator.EQ, Comparator.LT, Comparator.LTE).contains(bound.comparator())
        && bound.right() instanceof Literal constant
        && constant.value() instanceof Number number
        && !Double.isNaN(number.doubleValue());
  }

  private static boolean isOrdinaryNumber(Expression operand) {
    return operand instanceof Literal constant
        && constant.value() instanceof Number number
        && Math.abs(number.doubleValue()) >= Float.MIN_NORMAL;
  }

  /** For a column of milliseconds Spark rounds a bound down, which {@code <} cannot bear. */
  private static boolean suitsTimeStatistics(Expression conjunct) {
    boolean bearsRounding =
        bound(conjunct)
            .filter(
                own ->
                    List.of(Comparator.EQ, Comparator.GT, Comparator.GTE, Comparator.LTE)
                        .contains(own.comparator()))
            .isPresent();
    return !hasTime(
        conjunct,
        time ->
            time.toLocalDate().isBefore(FIRST_SAFE_DAY)
                || (!bearsRounding && !time.truncatedTo(ChronoUnit.MILLIS).equals(time)));
  }

  private static boolean hasTime(Expression expression, Predicate<LocalDateTime> test) {
    if (expression instanceof Literal constant) {
      Object value = constant.value();
      return (value instanceof LocalDate day && test.test(day.atStartOfDay()))
          || (value instanceof LocalDateTime time && test.test(time))
          || (value instanceof Instant instant
              && test.test(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)));
    }
    List<Expression> parts =
        expression instanceof InList list
            ? concat(list.operands(), list.items())
            : expression.operands();
    return parts.stream().anyMatch(part -> hasTime(part, test));
  }

  /** The conjunct as a column on the left and a constant on the right. */
  private static Optional<Comparison> bound(Expression conjunct) {
    return conjunct instanceof Comparison comparison
        ? Optional.of(comparison.left() instanceof Literal ? comparison.mirrored() : comparison)
            .filter(own -> isColumn(own.left()) && own.right() instanceof Literal)
        : Optional.empty();
  }

  private static boolean isColumn(Expression operand) {
    return operand instanceof Column
        || (operand instanceof Cast cast && cast.operand() instanceof Column);
  }

  /** A test of an enum that is stored as text, as the list of the labels that pass it. */
  private static Optional<org.apache.spark.sql.catalyst.expressions.Expression> onLabels(
      Expression conjunct, StoredTable.Part part) {
    if (conjunct.columns().size() != 1) {
      return Optional.empty();
    }
    Column column = conjunct.columns().asList().get(0);
    Type type = column.type();
    org.apache.spark.sql.catalyst.expressions.Expression stored = part.column(column).stored();
    if (type.kind() != Type.Kind.ENUM || !stored.dataType().equals(DataTypes.StringType)) {
      return Optional.empty();
    }
    Predicate<@Nullable Object[]> passes = Evaluator.condition(conjunct, only -> 0);
    Codec text = Codec.of(Type.VARCHAR);
    return passes.test(new Object[1])
        ? Optional.empty()
        : Optional.of(
            new In(
                stored,
                Scala.seq(
                    mapAll(
                        keepIf(
                            type.labels(),
                            label -> passes.test(new Object[] {type.fromText(label)})),
                        label -> Catalyst.constant(text.write(label), text.held())))));
  }
}
