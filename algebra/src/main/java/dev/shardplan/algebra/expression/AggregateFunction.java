package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A function of a group of rows. Rows whose first argument is NULL are left out. A function whose
 * value on no rows is not NULL must never give NULL.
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
    NEEDS_SORTED_VALUES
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

  public AggregateFunction decomposedBy(Decomposition how) {
    return new AggregateFunction(name, signature, accumulators, traits, how);
  }

  /** This function, merged by applying it again to its partial results, as a minimum is. */
  public AggregateFunction mergedByItself() {
    return decomposedBy((arguments, parts) -> parts.merged(this, arguments, this));
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public @Nullable Object valueOnNoRows() {
    return accumulators.get().result();
  }

  @Override
  public String toString() {
    return name;
  }
}
