package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.SPLITS_INTO_STATES;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.function.Definitions.require;

import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The count, the sums, and the sums of products of deviations of pairs (y, x). A lone value is
 * paired with itself.
 *
 * <p>Rows are added by the steps of Youngs and Cramer, and parts are merged by those of Chan, Golub
 * and LeVeque. Neither subtracts sums of squares, which would cancel their digits away. A whole
 * aggregate rounds as PostgreSQL's does, but that equal values never deviate. A part measures its
 * values from its first, so that the means of two parts differ by all their digits.
 */
final class Moments {
  /** How a part travels. */
  private static final Type STATE = Type.arrayOf(Type.DOUBLE);

  private static final int STATE_LENGTH = 8;

  private static final AggregateFunction MERGE =
      new AggregateFunction(
              "moments_merge",
              Signature.ofTypes(STATE, STATE),
              () -> new Running((sum, in) -> sum.merge(read(in.array(0))), Moments::state),
              ORDER_SENSITIVE,
              SPLITS_INTO_STATES)
          .mergedByItself();

  private static final AggregateFunction OF_VALUES = partial(Signature.of(STATE, DOUBLE));
  private static final AggregateFunction OF_PAIRS = partial(Signature.of(STATE, DOUBLE, DOUBLE));

  private final Variable y = new Variable();
  private final Variable x = new Variable();
  private long count;
  private double products;

  /** One side of the pairs. Its sum is that of the distances from its origin. */
  private static final class Variable {
    double origin;
    double sum;
    double squares;
    private double first;
    private boolean varies;

    /** Takes the value of this number, and gives that many times its distance from the mean. */
    double add(double value, long number, boolean isPart) {
      if (number == 1) {
        first = value;
        origin = isPart ? value : 0;
      }
      varies |= value != first;
      sum += value - origin;
      // Equal values deviate by nothing, or by NaN if they are not finite.
      return varies ? (value - origin) * number - sum : value - first;
    }

    /** Takes another part, and gives the distance between the two means. */
    double merge(long own, Variable other, long others, double weight) {
      if (own == 0) {
        origin = other.origin;
      }
      double shift = other.origin - origin;
      double gap = own == 0 ? 0 : shift + (other.sum / others - sum / own);
      sum += other.sum + shift * others;
      squares += other.squares + gap * gap * weight;
      return gap;
    }

    double total(long count) {
      return sum + origin * count;
    }
  }

  private static final class Running implements AggregateFunction.Accumulator {
    private final Moments moments = new Moments();
    private final BiConsumer<Moments, Arguments> step;
    private final Function<Moments, ? extends @Nullable Object> finish;

    Running(
        BiConsumer<Moments, Arguments> step, Function<Moments, ? extends @Nullable Object> finish) {
      this.step = step;
      this.finish = finish;
    }

    @Override
    public void add(Arguments in) {
      step.accept(moments, in);
    }

    @Override
    public @Nullable Object result() {
      return moments.count == 0 ? null : finish.apply(moments);
    }
  }

  private Moments() {}

  /** The aggregates that make and merge states. */
  static List<AggregateFunction> phases() {
    return List.of(OF_VALUES, OF_PAIRS, MERGE);
  }

  /** Computes a statistic of all its rows at once. */
  static AggregateFunction.Accumulator whole(Function<Moments, @Nullable Double> finish) {
    return new Running((sum, in) -> sum.add(in, /* isPart= */ false), finish);
  }

  /** The column that holds the state of all parts together. */
  static Column merged(List<Expression> arguments, AggregateFunction.Parts parts) {
    return parts.merged(arguments.size() == 1 ? OF_VALUES : OF_PAIRS, arguments, MERGE);
  }

  private static AggregateFunction partial(Signature signature) {
    return new AggregateFunction(
            "moments_agg",
            signature,
            () -> new Running((sum, in) -> sum.add(in, /* isPart= */ true), Moments::state),
            ORDER_SENSITIVE,
            SPLITS_INTO_STATES)
        .decomposedBy(Moments::merged);
  }

  long count() {
    return count;
  }

  double sumY() {
    return y.total(count);
  }

  double sumX() {
    return x.total(count);
  }

  double yy() {
    return y.squares;
  }

  double xx() {
    return x.squares;
  }

  double xy() {
    return products;
  }

  private void add(Arguments in, boolean isPart) {
    if (!(in.orNull(in.count() - 1) instanceof Number last)) {
      return;
    }
    count++;
    double offY = y.add(in.real(0), count, isPart);
    double offX = x.add(last.doubleValue(), count, isPart);
    double pairs = Math.max((double) count * (count - 1), 1);
    double scale = 1 / pairs;
    x.squares += offX * offX * scale;
    y.squares += in.count() == 1 ? offY * offY / pairs : offY * offY * scale;
    products += offX * offY * scale;
  }

  private void merge(Moments other) {
    double weight = (double) count * other.count / (count + other.count);
    double gapY = y.merge(count, other.y, other.count, weight);
    double gapX = x.merge(count, other.x, other.count, weight);
    products += other.products + gapX * gapY * weight;
    count += other.count;
  }

  private List<Double> state() {
    return List.of(
        (double) count, y.origin, y.sum, y.squares, x.origin, x.sum, x.squares, products);
  }

  static Moments read(List<? extends @Nullable Object> state) {
    double[] numbers =
        state.stream().filter(Double.class::isInstance).mapToDouble(Double.class::cast).toArray();
    require(
        state.size() == STATE_LENGTH && numbers.length == STATE_LENGTH && numbers[0] >= 1,
        "the array is not a result of moments_agg");
    Moments moments = new Moments();
    moments.count = (long) numbers[0];
    int next = 1;
    for (Variable variable : List.of(moments.y, moments.x)) {
      variable.origin = numbers[next++];
      variable.sum = numbers[next++];
      variable.squares = numbers[next++];
    }
    moments.products = numbers[next];
    return moments;
  }
}
