package dev.shardplan.spark;

import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;

/**
 * Restates aggregate calls as Spark's sums, counts and extremes, and expressions over those. A
 * grouping and a window both use it.
 */
final class NativeAggregates {
  /** One of Spark's aggregates, and the column that stands for its result. */
  record Part(Column column, DeclarativeAggregate function) {}

  private final Translator input;
  private final List<Part> parts = new ArrayList<>();

  /** The sums that are computed in pieces, each from the columns of its parts. */
  private final Map<Column, Function<Rows, org.apache.spark.sql.catalyst.expressions.Expression>>
      totals = new HashMap<>();

  NativeAggregates(Translator input) {
    this.input = input;
  }

  List<Part> parts() {
    return parts;
  }

  /** What the calls' values read, given rows that have the {@link #parts}. */
  org.apache.spark.sql.catalyst.expressions.Expression valueOf(Column column, Rows results) {
    return totals.containsKey(column) ? totals.get(column).apply(results) : results.get(column);
  }

  /** The call's value, as an expression over the {@link #parts}, unless Spark cannot compute it. */
  Optional<Expression> add(
      AggregateFunction function, List<Expression> arguments, Expression filter) {
    if (!Functions.standard().contains(function) || arguments.size() > 1) {
      return Optional.empty();
    }
    org.apache.spark.sql.catalyst.expressions.Expression argument =
        arguments.isEmpty() ? Catalyst.integer(1) : input.value(arguments.get(0));
    DataType held = argument.dataType();
    if (!SparkValues.isPlain(held)) {
      return Optional.empty();
    }
    org.apache.spark.sql.catalyst.expressions.Expression counted =
        filter.equals(Literal.TRUE)
            ? argument
            : new If(input.condition(filter), argument, Catalyst.constant(null, held));
    Type type = function.signature().resultType(arguments);
    return Optional.ofNullable(
        switch (function.name()) {
          case "count" -> part(new Count(seq(List.of(counted))), type);
          case "sum" -> sum(counted, type);
          case "sum_counts" ->
              new Coalesce(type, List.of(sum(counted, type), new Literal(0L, type)));
          case "min", "bool_and", "every" -> part(new Min(counted), type);
          case "max", "bool_or" -> part(new Max(counted), type);
          case "any_value" -> part(new First(counted, true), type);
          case "avg" ->
              requireNonNull(function.decomposition())
                  .apply(
                      arguments,
                      (partial, same, merge) ->
                          partial == Aggregates.COUNT_VALUES
                              ? part(new Count(seq(List.of(counted))), Type.BIGINT)
                              : sum(counted, type));
          default -> null;
        });
  }

  private Column sum(org.apache.spark.sql.catalyst.expressions.Expression value, Type type) {
    Optional<DecimalSum> inPieces = DecimalSum.of(value);
    if (inPieces.isPresent()) {
      List<Column> pieces = mapAll(inPieces.get().sums(), sum -> part(sum, Type.BIGINT));
      Column total = new Column("sum", type);
      totals.put(total, results -> inPieces.get().total(mapAll(pieces, results::get)));
      return total;
    }
    return part(
        new Sum(
            type.equals(Type.DECIMAL)
                ? NativeFunctions.asDecimal(value)
                : Catalyst.cast(value, SparkValues.typeFor(type)),
            Catalyst.EXACT),
        type);
  }

  private Column part(DeclarativeAggregate function, Type type) {
    Part part = new Part(new Column(function.prettyName(), type), function);
    parts.add(part);
    return part.column();
  }
}
