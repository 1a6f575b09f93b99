package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.NEEDS_SORTED_VALUES;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.PICKS_A_VALUE;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.ORDERED;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.require;

import com.google.common.collect.Ordering;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates of rows in an order. SQL's {@code f(p) WITHIN GROUP (ORDER BY x)} is the call {@code
 * f(x, p)} ordered by {@code x}.
 */
final class OrderedAggregates {
  private OrderedAggregates() {}

  static List<AggregateFunction> all() {
    return List.of(
        new AggregateFunction(
                "string_agg",
                Signature.of(Type.VARCHAR, TEXT, TEXT),
                Joined::new,
                ORDER_SENSITIVE,
                AggregateFunction.Trait.LISTS_VALUES,
                AggregateFunction.Trait.SPLITS_INTO_STATES)
            .decomposedBy(ListAggregates::joinedInParts),
        new AggregateFunction(
            "percentile_cont",
            Signature.of(Type.DOUBLE, DOUBLE, DOUBLE),
            () -> new Percentile(OrderedAggregates::interpolate),
            ORDER_SENSITIVE,
            NEEDS_SORTED_VALUES),
        new AggregateFunction(
            "percentile_cont",
            Signature.of(Type.INTERVAL, INTERVAL, DOUBLE),
            () -> new Percentile(OrderedAggregates::interpolate),
            ORDER_SENSITIVE,
            NEEDS_SORTED_VALUES),
        new AggregateFunction(
            "percentile_disc",
            Signature.likeFirst(ORDERED, DOUBLE),
            () ->
                new Percentile(
                    (values, fraction) ->
                        values.get(Math.max((int) Math.ceil(fraction * values.size()) - 1, 0))),
            ORDER_SENSITIVE,
            NEEDS_SORTED_VALUES,
            PICKS_A_VALUE),
        new AggregateFunction(
            "mode",
            Signature.likeFirst(ORDERED),
            Mode::new,
            ORDER_SENSITIVE,
            NEEDS_SORTED_VALUES,
            PICKS_A_VALUE));
  }

  private static Object interpolate(List<Object> values, double fraction) {
    double position = fraction * (values.size() - 1);
    double share = position - Math.floor(position);
    Object below = values.get((int) Math.floor(position));
    Object above = values.get((int) Math.ceil(position));
    if (below instanceof Interval span) {
      return span.plus(((Interval) above).plus(span.times(-1)).times(share));
    }
    double low = ((Number) below).doubleValue();
    return share == 0 ? low : low + share * (((Number) above).doubleValue() - low);
  }

  private static final class Joined implements Accumulator {
    private @Nullable StringBuilder text;

    @Override
    public void add(Arguments in) {
      text = text == null ? new StringBuilder() : text.append(Objects.toString(in.orNull(1), ""));
      text.append(in.text(0));
    }

    @Override
    public @Nullable Object result() {
      return text == null ? null : text.toString();
    }
  }

  private static final class Percentile implements Accumulator {
    private final BiFunction<List<Object>, Double, Object> pick;
    private final List<Object> values = new ArrayList<>();
    private @Nullable Double fraction;

    Percentile(BiFunction<List<Object>, Double, Object> pick) {
      this.pick = pick;
    }

    @Override
    public void add(Arguments in) {
      values.add(in.value(0));
      fraction = in.orNull(1) == null ? null : in.real(1);
    }

    @Override
    public @Nullable Object result() {
      if (fraction == null) {
        return null;
      }
      require(fraction >= 0 && fraction <= 1, "a percentile lies between 0 and 1");
      Ordering<Object> order = Ordering.from(Values.ORDER);
      require(
          order.isOrdered(values) || order.reverse().isOrdered(values),
          "a percentile needs WITHIN GROUP (ORDER BY ...)");
      return pick.apply(values, fraction);
    }
  }

  /** Of values that are equally common, the first to reach that count: the first in the order. */
  private static final class Mode implements Accumulator {
    private final Map<Object, Long> counts = new HashMap<>();
    private @Nullable Object commonest;
    private long most;

    @Override
    public void add(Arguments in) {
      long count = counts.merge(Values.key(in.value(0)), 1L, Long::sum);
      if (count > most) {
        most = count;
        commonest = in.value(0);
      }
    }

    @Override
    public @Nullable Object result() {
      return commonest;
    }
  }
}
