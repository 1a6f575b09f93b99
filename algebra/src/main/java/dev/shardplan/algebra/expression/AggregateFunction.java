package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.type.Type;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A function of a group of rows. Rows whose first argument is NULL are left out, unless it {@link
 * Trait#SEES_NULLS}. A function whose value on no rows is not NULL must never give NULL.
 *
 * @param decomposition how to compute it in two phases, or null if it needs all rows in one place
 */
public record AggregateFunction(
    String name,
    Signature signature,
    Supplier<Accumulator> accumulators,
    ImmutableSet<Trait> traits,
    @Nullable Decomposition decomposition)
    implements FunctionDefinition {
  /** What else is known of an aggregate. */
  public enum Trait {
    /** A repeated row changes nothing, so DISTINCT is needless. */
    IGNORES_DUPLICATES,
    /** The result is one of the first argument's values. */
    PICKS_A_VALUE,
    /** The result is the sum of the first argument's values. */
    ADDS_UP,
    /** The order of rows can show in the result, if only through rounding. */
    ORDER_SENSITIVE,
    /** It must see its rows in the order of its first argument, as a percentile must. */
    NEEDS_SORTED_VALUES,
    /** Rows whose first argument is NULL count too. */
    SEES_NULLS,
    /** The result lists the values as they come, so under DISTINCT they are to come sorted. */
    LISTS_VALUES,
    /** It may raise an error of its own. Only a foreign function is marked so. */
    CAN_FAIL,
    /**
     * Its phases call functions that make, merge and finish a state, such as moments or a part of a
     * list. An engine that has the aggregate may yet lack those.
     */
    SPLITS_INTO_STATES,
    /**
     * The engine computes it in two phases around a send, in its own way. A plan's partial phase
     * then has the very call, and no rule puts anything between the two.
     */
    SPLIT_BY_ENGINE,
    /** A foreign function that the engine can also compute over a window. */
    RUNS_OVER_WINDOWS
  }

  /** The running state of one group. */
  public interface Accumulator {
    /** Takes one row. The arguments are valid only during the call. */
    void add(Arguments arguments);

    /** The value so far; more rows may follow. */
    @Nullable Object result();
  }

  /** Restates an aggregate through others that can be computed on parts of a group and merged. */
  @FunctionalInterface
  public interface Decomposition {
    /** The aggregate's value, as an expression over the columns that the parts give. */
    Expression apply(List<Expression> arguments, Parts parts);
  }

  /** Collects the partial aggregates of a {@link Decomposition}. */
  @FunctionalInterface
  public interface Parts {
    /** The column that holds {@code merge} over each part's {@code partial(arguments)}. */
    Column merged(AggregateFunction partial, List<Expression> arguments, AggregateFunction merge);
  }

  public AggregateFunction(
      String name, Signature signature, Supplier<Accumulator> accumulators, Trait... traits) {
    this(name, signature, accumulators, ImmutableSet.copyOf(traits), null);
  }

  /** Stands where a foreign function's accumulators would. */
  private record Foreign(String name, Object handle, Expression onNoRows)
      implements Supplier<Accumulator> {
    @Override
    public Accumulator get() {
      throw Declaration.refusal(name, handle);
    }
  }

  /**
   * An aggregate of the engine that runs the plan, which is never evaluated. It is split into
   * phases only if it is then {@link #decomposedBy} others.
   *
   * @param handle the engine's own object, which comes back in the plan
   * @param onNoRows a constant, or a foreign function of no arguments
   */
  public static AggregateFunction foreign(
      String name,
      Object handle,
      Signature signature,
      Expression onNoRows,
      ForeignTrait... traits) {
    Set<Trait> own = EnumSet.noneOf(Trait.class);
    if (!List.of(traits).contains(ForeignTrait.NULL_STRICT)) {
      own.add(Trait.SEES_NULLS);
    }
    if (!List.of(traits).contains(ForeignTrait.DETERMINISTIC)) {
      own.add(Trait.ORDER_SENSITIVE);
    }
    if (!List.of(traits).contains(ForeignTrait.NEVER_FAILS)) {
      own.add(Trait.CAN_FAIL);
    }
    return new AggregateFunction(
        name, signature, new Foreign(name, handle, onNoRows), ImmutableSet.copyOf(own), null);
  }

  /** That of a {@link #foreign} function. */
  public Optional<Object> handle() {
    return accumulators instanceof Foreign foreign ? Optional.of(foreign.handle) : Optional.empty();
  }

  public AggregateFunction decomposedBy(Decomposition how) {
    return new AggregateFunction(name, signature, accumulators, traits, how);
  }

  /** This function, merged by applying it again to its partial results, as a minimum is. */
  public AggregateFunction mergedByItself() {
    return decomposedBy((arguments, parts) -> parts.merged(this, arguments, this));
  }

  /** This function, of which more is promised. */
  public AggregateFunction having(Trait... more) {
    return new AggregateFunction(
        name,
        signature,
        accumulators,
        ImmutableSet.<Trait>builder().addAll(traits).add(more).build(),
        decomposition);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** What a call of this type gives for a group with no rows, unless that is NULL. */
  public Optional<Expression> onNoRows(Type type) {
    Expression value =
        accumulators instanceof Foreign foreign
            ? foreign.onNoRows
            : new Literal(valueOnNoRows(), type);
    return value instanceof Literal literal && literal.isNull()
        ? Optional.empty()
        : Optional.of(value);
  }

  /** As {@link #onNoRows}, for a function that is not foreign. */
  public @Nullable Object valueOnNoRows() {
    return accumulators.get().result();
  }

  @Override
  public String toString() {
    return name;
  }
}
