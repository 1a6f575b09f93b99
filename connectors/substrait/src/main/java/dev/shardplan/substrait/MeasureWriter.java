package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.substrait.Extensions.Family;
import io.substrait.proto.AggregateFunction.AggregationInvocation;
import io.substrait.proto.AggregateRel;
import io.substrait.proto.AggregationPhase;
import io.substrait.proto.Expression.WindowFunction;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes aggregate and window functions. Each is whole, even in a partial aggregation, whose calls
 * are ordinary sums and counts.
 */
final class MeasureWriter {
  /** A function's call and its result's type. */
  record Measure(Extensions.Call call, Type type, boolean nullable) {}

  private final ExpressionWriter writer;

  MeasureWriter(ExpressionWriter writer) {
    this.writer = writer;
  }

  Measure measure(AggregateCall call) {
    return measure(call.function(), call.arguments(), call.column().type());
  }

  AggregateRel.Measure aggregate(AggregateCall call, Measure measure) {
    AggregateRel.Measure.Builder written = AggregateRel.Measure.newBuilder();
    written
        .getMeasureBuilder()
        .setFunctionReference(measure.call.anchor())
        .addAllArguments(measure.call.arguments())
        .addAllOptions(measure.call.options())
        .setOutputType(TypeWriter.type(measure.type, measure.nullable))
        .setPhase(AggregationPhase.AGGREGATION_PHASE_INITIAL_TO_RESULT)
        .setInvocation(
            call.distinct()
                ? AggregationInvocation.AGGREGATION_INVOCATION_DISTINCT
                : AggregationInvocation.AGGREGATION_INVOCATION_ALL)
        .addAllSorts(writer.order(call.order()));
    if (!call.filter().equals(Literal.TRUE)) {
      written.setFilter(writer.condition(call.filter()));
    }
    return written.build();
  }

  Written window(WindowCall call, List<Column> partition, List<SortKey> order) {
    Frame frame = call.frame();
    if (frame.exclusion() != Frame.Exclusion.NO_OTHERS) {
      throw TypeWriter.refusal("a frame with EXCLUDE");
    }
    if (frame.unit() == Frame.Unit.GROUPS) {
      throw TypeWriter.refusal("a GROUPS frame");
    }
    Measure measure = measure(call.function(), filtered(call), call.column().type());
    return new Written(
        io.substrait.proto.Expression.newBuilder()
            .setWindowFunction(
                WindowFunction.newBuilder()
                    .setFunctionReference(measure.call.anchor())
                    .addAllArguments(measure.call.arguments())
                    .addAllOptions(measure.call.options())
                    .setOutputType(TypeWriter.type(measure.type, measure.nullable))
                    .setPhase(AggregationPhase.AGGREGATION_PHASE_INITIAL_TO_RESULT)
                    .setInvocation(AggregationInvocation.AGGREGATION_INVOCATION_ALL)
                    .addAllPartitions(mapAll(writer.write(partition), Written::message))
                    .addAllSorts(writer.order(order))
                    .setBoundsType(
                        frame.unit() == Frame.Unit.ROWS
                            ? WindowFunction.BoundsType.BOUNDS_TYPE_ROWS
                            : WindowFunction.BoundsType.BOUNDS_TYPE_RANGE)
                    .setLowerBound(bound(frame.start()))
                    .setUpperBound(bound(frame.end()))),
        measure.type,
        measure.nullable);
  }

  /** Substrait's windows have no FILTER, but an aggregate skips a row whose argument is NULL. */
  private static List<Expression> filtered(WindowCall call) {
    if (call.filter().equals(Literal.TRUE)) {
      return call.arguments();
    }
    Expression first = call.arguments().isEmpty() ? Literal.TRUE : call.arguments().get(0);
    return concat(
        List.of(
            new Case(first.type(), List.of(call.filter(), first, new Literal(null, first.type())))),
        call.arguments().stream().skip(1).toList());
  }

  private static WindowFunction.Bound bound(Frame.Bound bound) {
    WindowFunction.Bound.Builder written = WindowFunction.Bound.newBuilder();
    if (bound.offset() != null && !(bound.offset() instanceof Long)) {
      throw TypeWriter.refusal("the frame offset " + bound.offset() + ", which is not an integer,");
    }
    long offset = bound.offset() instanceof Long rows ? rows : 0;
    return (switch (bound.offset() != null && offset == 0
            ? Frame.Direction.CURRENT_ROW
            : bound.direction()) {
          case UNBOUNDED_PRECEDING, UNBOUNDED_FOLLOWING ->
              written.setUnbounded(WindowFunction.Bound.Unbounded.getDefaultInstance());
          case CURRENT_ROW ->
              written.setCurrentRow(WindowFunction.Bound.CurrentRow.getDefaultInstance());
          case PRECEDING ->
              written.setPreceding(WindowFunction.Bound.Preceding.newBuilder().setOffset(offset));
          case FOLLOWING ->
              written.setFollowing(WindowFunction.Bound.Following.newBuilder().setOffset(offset));
        })
        .build();
  }

  private Measure measure(FunctionDefinition function, List<Expression> arguments, Type ours) {
    Measure measure =
        Functions.standard().contains(function) ? standard(function.name(), arguments, ours) : null;
    if (measure == null) {
      throw CallWriter.refusal(function, arguments);
    }
    return measure;
  }

  private @Nullable Measure standard(String name, List<Expression> arguments, Type ours) {
    List<Written> values = writer.write(arguments);
    return switch (name) {
      case "count" ->
          new Measure(
              call(Family.AGGREGATE_GENERIC, values.isEmpty() ? "count:" : "count:any", values),
              ours,
              false);
      case "sum_counts" ->
          new Measure(
              call(Family.ARITHMETIC, "sum0", values).option("overflow", "ERROR"), ours, false);
      // Substrait adds up reals as doubles.
      case "sum", "avg" ->
          ours.isNumber() && !ours.equals(Type.REAL) ? total(name, values.get(0), ours) : null;
      case "min", "max" -> extreme(name, values.get(0));
      case "bool_and", "every", "bool_or" ->
          extreme(name.equals("bool_or") ? "max" : "min", values.get(0));
      case "any_value" ->
          new Measure(
              call(Family.AGGREGATE_GENERIC, "any_value:any", values)
                  .option("ignore_nulls", "TRUE"),
              values.get(0).type(),
              true);
      case "string_agg" ->
          values.get(1).value() == null || !ours.isText()
              ? null
              : new Measure(call(Family.STRING, name, values), Type.VARCHAR, true);
      case "corr" -> nullable(name, Written.allAs(values, Type.DOUBLE), ours);
      case "var_pop", "var_samp", "variance", "stddev_pop", "stddev_samp", "stddev" ->
          !ours.equals(Type.DOUBLE)
              ? null
              : new Measure(
                  call(
                          Family.ARITHMETIC,
                          name.startsWith("var") ? "variance" : "std_dev",
                          Written.allAs(values, ours))
                      .option("distribution", name.endsWith("_pop") ? "POPULATION" : "SAMPLE"),
                  ours,
                  true);
      case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile" ->
          nullable(name, Written.allAs(values, Type.INTEGER), ours);
      case "first_value", "last_value", "nth_value", "lag", "lead" -> neighbour(name, values, ours);
      default -> null;
    };
  }

  private Extensions.Call call(Family family, String name, List<Written> values) {
    return writer.extensions().call(family, name, values);
  }

  private Measure nullable(String name, List<Written> values, Type type) {
    return new Measure(call(Family.ARITHMETIC, name, values), type, true);
  }

  /** Substrait's average has its argument's scale, and its sum of bigints is only a bigint. */
  private Measure total(String name, Written value, Type ours) {
    if (ours.kind() != Type.Kind.DECIMAL) {
      return nullable(name, List.of(ours.equals(Type.DOUBLE) ? value.as(ours) : value), ours);
    }
    Type type = value.decimalType();
    int scale =
        name.equals("avg") ? Math.max(type.scale(), TypeWriter.QUOTIENT.scale()) : type.scale();
    return new Measure(
        call(
                Family.ARITHMETIC_DECIMAL,
                name,
                List.of(value.as(TypeWriter.decimal(type.wholeDigits(), scale))))
            .option("overflow", "ERROR"),
        TypeWriter.decimal(TypeReader.MOST_DIGITS, scale),
        true);
  }

  private Measure extreme(String name, Written value) {
    Type type = value.type();
    if (type.equals(Type.BOOLEAN)) {
      return new Measure(
          call(Family.BOOLEAN, name.equals("min") ? "bool_and" : "bool_or", List.of(value)),
          type,
          true);
    }
    if (OwnTypes.includes(type)
        || type.isNested()
        || type.equals(Type.UUID)
        || type.equals(Type.BYTEA)) {
      return new Measure(call(Family.TYPES, name + ":any", List.of(value)), type, true);
    }
    Family family =
        type.isNumber()
            ? Family.arithmeticOn(type)
            : type.isText() || type.equals(Type.NULL) ? Family.TEXT : Family.DATETIME;
    return new Measure(call(family, name, List.of(value)), type, true);
  }

  /** A function of a value and, perhaps, an offset and a default. */
  private Measure neighbour(String name, List<Written> values, Type ours) {
    Type type =
        Written.commonType(
            values.size() < 3 ? values.subList(0, 1) : List.of(values.get(0), values.get(2)), ours);
    List<Written> converted =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i).as(i == 1 ? Type.INTEGER : type))
            .toList();
    return nullable(
        name + ":" + String.join("_", List.of("any", "i32", "any").subList(0, values.size())),
        converted,
        type);
  }
}
