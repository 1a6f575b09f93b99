package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** Aggregates and windows in Spark's operators. Each gives nothing where those will not do. */
final class Grouping {
  private final Rows input;
  private final Interpreter interpreter;
  private final Map<Column, Expression> results = new HashMap<>();

  Grouping(Rows input, Interpreter interpreter) {
    this.input = input;
    this.interpreter = interpreter;
  }

  Optional<Rows> aggregate(Operator.Aggregate aggregate, List<Column> wanted) {
    List<Column> keys = aggregate.keys();
    if (!input.equateAlike(keys)) {
      return Optional.empty();
    }
    // Zeros of both signs are one group, which still shows a value that one of its rows has.
    List<Column> signed = keepIf(keys, key -> key.type().isFloatingPoint());
    Map<Column, Column> unsigned = Maps.toMap(signed, Column::copy);
    Rows rows =
        signed.isEmpty()
            ? input
            : input.project(
                concat(input.columns(), unsigned.values()),
                concat(
                    mapAll(input.columns(), input::get),
                    mapAll(unsigned.keySet(), key -> Catalyst.asKey(input.get(key)))));
    List<Column> grouped = mapAll(keys, key -> unsigned.getOrDefault(key, key));
    List<org.apache.spark.sql.catalyst.expressions.Expression> keyValues =
        mapAll(grouped, rows::get);
    NativeAggregates calls = new NativeAggregates(new Translator(rows::get, interpreter));
    signed.forEach(key -> results.put(key, calls.anyValue(key)));
    for (AggregateCall call : aggregate.calls()) {
      if (call.distinct()
          || !call.order().isEmpty()
          || !add(call.column(), calls.add(call.function(), call.arguments(), call.filter()))) {
        return Optional.empty();
      }
    }
    List<AggregateExpression> functions =
        mapAll(calls.parts(), part -> part.function().toAggregateExpression());
    List<Attribute> values = mapAll(functions, AggregateExpression::resultAttribute);
    Seq<NamedExpression> grouping = seq(mapAll(keyValues, NamedExpression.class::cast));
    Seq<NamedExpression> output =
        seq(concat(list(grouping), mapAll(values, value -> Catalyst.named(value.name(), value))));
    boolean fitsHashTable =
        calls.parts().stream()
            .flatMap(part -> list(part.function().aggBufferAttributes()).stream())
            .allMatch(state -> UnsafeRow.isMutable(state.dataType()));
    SparkPlan plan =
        fitsHashTable
            ? new HashAggregateExec(
                Option.empty(),
                false,
                Option.empty(),
                grouping,
                seq(functions),
                seq(values),
                0,
                output,
                rows.plan())
            : new SortAggregateExec(
                Option.empty(),
                false,
                Option.empty(),
                grouping,
                seq(functions),
                seq(values),
                0,
                output,
                rows.cluster(keyValues).plan());
    return Optional.of(
        finish(
            new Rows(plan, concat(grouped, mapAll(calls.parts(), NativeAggregates.Part::column))),
            calls,
            wanted));
  }

  Optional<Rows> window(Operator.Window window, List<Column> wanted) {
    if (!input.equateAlike(window.partition())
        || !input.orderAlike(SortKey.columnsOf(window.order()))) {
      return Optional.empty();
    }
    List<org.apache.spark.sql.catalyst.expressions.Expression> partition =
        mapAll(window.partition(), key -> Catalyst.asKey(input.get(key)));
    List<SortOrder> order = input.order(window.order());
    Map<Column, NamedExpression> computed = new LinkedHashMap<>();
    NativeAggregates calls = new NativeAggregates(new Translator(input::get, interpreter));
    for (WindowCall call : window.calls()) {
      boolean ranks = call.function() instanceof WindowFunction;
      Frame frame =
          ranks
              ? new Frame(Frame.Unit.ROWS, Frame.Bound.UNBOUNDED_PRECEDING, Frame.Bound.CURRENT_ROW)
              : call.frame();
      if (frame.unit() == Frame.Unit.GROUPS
          || frame.exclusion() != Frame.Exclusion.NO_OTHERS
          || frame.start().offset() != null
          || frame.end().offset() != null) {
        return Optional.empty();
      }
      // With no order all rows tie, so a range is the whole partition.
      boolean isWhole = frame.unit() == Frame.Unit.RANGE && order.isEmpty();
      WindowSpecDefinition over =
          new WindowSpecDefinition(
              seq(partition),
              seq(order),
              new SpecifiedWindowFrame(
                  isWhole || frame.unit() == Frame.Unit.ROWS
                      ? RowFrame$.MODULE$
                      : RangeFrame$.MODULE$,
                  isWhole || frame.start().direction() != Frame.Direction.CURRENT_ROW
                      ? UnboundedPreceding$.MODULE$
                      : CurrentRow$.MODULE$,
                  isWhole || frame.end().direction() != Frame.Direction.CURRENT_ROW
                      ? UnboundedFollowing$.MODULE$
                      : CurrentRow$.MODULE$));
      if (call.function() instanceof AggregateFunction function) {
        int earlier = calls.parts().size();
        if (!add(call.column(), calls.add(function, call.arguments(), call.filter()))) {
          return Optional.empty();
        }
        calls.parts().stream()
            .skip(earlier)
            .forEach(
                part ->
                    computed.put(
                        part.column(),
                        Catalyst.named(
                            part.column().name(),
                            new WindowExpression(part.function().toAggregateExpression(), over))));
      } else {
        org.apache.spark.sql.catalyst.expressions.Expression ranking =
            ranking(call.function(), mapAll(order, SortOrder::child));
        if (ranking == null) {
          return Optional.empty();
        }
        Column rank = new Column(call.column().name(), Type.INTEGER);
        computed.put(rank, Catalyst.named(rank.name(), new WindowExpression(ranking, over)));
        results.put(call.column(), new Cast(rank, Type.BIGINT));
      }
    }
    Rows sorted =
        input.sort(concat(mapAll(partition, key -> Catalyst.order(key, false, true)), order));
    SparkPlan plan =
        new WindowExec(
            seq(List.copyOf(computed.values())), seq(partition), seq(order), sorted.plan());
    return Optional.of(
        finish(new Rows(plan, concat(input.columns(), computed.keySet())), calls, wanted));
  }

  private static org.apache.spark.sql.catalyst.expressions.@Nullable Expression ranking(
      FunctionDefinition function,
      List<org.apache.spark.sql.catalyst.expressions.Expression> order) {
    return !Functions.standard().contains(function) || order.isEmpty()
        ? null
        : switch (function.name()) {
          case "row_number" -> new RowNumber();
          case "rank" -> new Rank(seq(order));
          case "dense_rank" -> new DenseRank(seq(order));
          default -> null;
        };
  }

  private boolean add(Column column, Optional<Expression> value) {
    value.ifPresent(known -> results.put(column, known));
    return value.isPresent();
  }

  private Rows finish(Rows parts, NativeAggregates calls, List<Column> wanted) {
    Translator translator = new Translator(column -> calls.valueOf(column, parts), interpreter);
    return parts.project(
        wanted, mapAll(wanted, column -> translator.value(results.getOrDefault(column, column))));
  }
}
