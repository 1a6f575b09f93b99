package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.AggregateFunction;
import io.substrait.proto.AggregateFunction.AggregationInvocation;
import io.substrait.proto.AggregateRel;
import io.substrait.proto.AggregationPhase;
import io.substrait.proto.Expression.WindowFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Restates Substrait's aggregate and window functions through ours. */
@SuppressWarnings("deprecation") // Old plans have the arguments in another field.
final class MeasureReader {
  private final FunctionCall in;
  private final boolean distinct;
  private final @Nullable Term filter;
  private final List<Order> order;
  private final @Nullable Over over;

  private MeasureReader(
      FunctionCall in,
      AggregationPhase phase,
      AggregationInvocation invocation,
      @Nullable Term filter,
      List<Order> order,
      @Nullable Over over) {
    // Several producers leave the phase out of a whole aggregation.
    if (phase != AggregationPhase.AGGREGATION_PHASE_INITIAL_TO_RESULT
        && phase != AggregationPhase.AGGREGATION_PHASE_UNSPECIFIED) {
      throw PlanReader.refusal("phase", phase);
    }
    if (invocation == AggregationInvocation.UNRECOGNIZED) {
      throw PlanReader.refusal("invocation", invocation);
    }
    this.in = in;
    this.distinct = invocation == AggregationInvocation.AGGREGATION_INVOCATION_DISTINCT;
    this.filter = filter;
    this.order = order;
    this.over = over;
  }

  static Value aggregate(AggregateRel.Measure measure, ExpressionReader reader) {
    AggregateFunction call = measure.getMeasure();
    MeasureReader parts =
        new MeasureReader(
            FunctionCall.of(
                call.getFunctionReference(),
                call.getArgsList(),
                call.getArgumentsList(),
                call.getOptionsList(),
                call.getOutputType(),
                reader),
            call.getPhase(),
            call.getInvocation(),
            measure.hasFilter() ? reader.term(measure.getFilter()) : null,
            reader.order(call.getSortsList()),
            null);
    // SQL's rule, which the builder follows, would give it to the enclosing query.
    if (reader.readOnlyOuterFields()) {
      throw new UnsupportedQueryException("an aggregate of an enclosing query's fields alone");
    }
    return parts.read();
  }

  static Value window(WindowFunction call, ExpressionReader reader) {
    Over over =
        new Over(
            Value.terms(reader.read(call.getPartitionsList())),
            reader.order(call.getSortsList()),
            frame(call));
    return new MeasureReader(
            FunctionCall.of(
                call.getFunctionReference(),
                call.getArgsList(),
                call.getArgumentsList(),
                call.getOptionsList(),
                call.getOutputType(),
                reader),
            call.getPhase(),
            call.getInvocation(),
            null,
            List.of(),
            over)
        .read();
  }

  private static Frame frame(WindowFunction call) {
    Frame.Bound start = bound(call.getLowerBound(), Frame.Bound.UNBOUNDED_PRECEDING);
    Frame.Bound end = bound(call.getUpperBound(), Frame.Bound.UNBOUNDED_FOLLOWING);
    boolean isWhole =
        start.equals(Frame.Bound.UNBOUNDED_PRECEDING)
            && end.equals(Frame.Bound.UNBOUNDED_FOLLOWING);
    if (call.getBoundsType() == WindowFunction.BoundsType.BOUNDS_TYPE_ROWS) {
      return new Frame(Frame.Unit.ROWS, start, end);
    }
    if (call.getBoundsType() != WindowFunction.BoundsType.BOUNDS_TYPE_RANGE && !isWhole) {
      throw PlanReader.refusal("window frame", call.getBoundsType());
    }
    return new Frame(Frame.Unit.RANGE, start, end);
  }

  private static Frame.Bound bound(WindowFunction.Bound bound, Frame.Bound unbounded) {
    return switch (bound.getKindCase()) {
      case PRECEDING ->
          new Frame.Bound(Frame.Direction.PRECEDING, bound.getPreceding().getOffset());
      case FOLLOWING ->
          new Frame.Bound(Frame.Direction.FOLLOWING, bound.getFollowing().getOffset());
      case CURRENT_ROW -> Frame.Bound.CURRENT_ROW;
      case UNBOUNDED, KIND_NOT_SET -> unbounded;
    };
  }

  private Value read() {
    String name = in.function();
    if (in.isUsers()) {
      return Conversions.result(call(name), in.result());
    }
    return switch (name) {
      case "count", "row_number", "rank", "dense_rank", "ntile" ->
          Conversions.whole(call(name), in.result());
      case "approx_count_distinct" ->
          Conversions.whole(
              new Invocation("count", in.terms(), true, filter, order, over).term(), in.result());
      case "sum" -> sum(total("sum"));
      case "sum0" -> sum(Terms.coalesce(total("sum"), 0));
      case "avg" ->
          in.result().isInteger() || in.result().kind() == Type.Kind.DECIMAL
              ? Conversions.quotient(call("sum"), call("count"), in.result())
              : Conversions.result(total("avg"), in.result());
      case "min", "max", "any_value", "first_value", "last_value", "nth_value" ->
          in.value(0).in(call(name));
      case "lag", "lead" ->
          Conversions.oneOf(
              call(name),
              in.values().size() < 3 ? List.of(in.value(0)) : List.of(in.value(0), in.value(2)));
      case "bool_and", "bool_or", "string_agg", "percent_rank", "cume_dist" ->
          Conversions.result(call(name), in.result());
      case "corr" -> Conversions.result(onDoubles(name), in.result());
      case "std_dev", "variance" -> spread(name.equals("variance") ? "var_" : "stddev_");
      default -> throw in.refusal("");
    };
  }

  /** Substrait adds up any integers to an i64, though some producers declare a narrower type. */
  private Value sum(Term total) {
    return Conversions.result(
        total, in.values(1).get(0).scale(), in.result().isInteger() ? Type.BIGINT : in.result());
  }

  private Value spread(String prefix) {
    boolean ofPopulation =
        in.words().contains("population") || in.choice("distribution").equals("population");
    return Conversions.result(onDoubles(prefix + (ofPopulation ? "pop" : "samp")), in.result());
  }

  /** Ours adds up reals as reals, and Substrait's as doubles. */
  private Term total(String ours) {
    return in.result().isFloatingPoint() ? onDoubles(ours) : call(ours);
  }

  private Term call(String ours) {
    return new Invocation(ours, in.terms(), distinct, filter, order, over).term();
  }

  private Term onDoubles(String ours) {
    return new Invocation(
            ours, mapAll(in.terms(), term -> term.cast(Type.DOUBLE)), distinct, filter, order, over)
        .term();
  }
}
