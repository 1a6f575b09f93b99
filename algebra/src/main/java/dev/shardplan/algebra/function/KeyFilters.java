package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.AggregateFunction.Trait;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bloom filters over join keys, as ordinary functions, so that a plan needs no operator for them.
 * The optimizer uses a filter only ahead of the join itself, so an executor may put in any filter
 * that has no false negatives.
 */
public final class KeyFilters {
  public static final double FALSE_POSITIVE_RATE = 0.02;
  public static final long MOST_KEYS = 500_000_000;

  /**
   * {@code bloom_merge(filter)}: the union of filters that were built for the same number of keys.
   */
  public static final AggregateFunction MERGE =
      new AggregateFunction(
              "bloom_merge",
              Signature.of(Type.OPAQUE, ANY),
              () -> new Builder(true),
              Trait.IGNORES_DUPLICATES)
          .mergedByItself();

  /** {@code bloom_filter(key, expectedKeys)}: a filter of the keys; NULL if there are none. */
  public static final AggregateFunction BUILD =
      new AggregateFunction(
          "bloom_filter",
          Signature.of(Type.OPAQUE, ANY, INTEGER),
          () -> new Builder(false),
          Trait.IGNORES_DUPLICATES);

  /**
   * {@code might_contain(filter, key)}: TRUE for each key that went into the filter, and a few
   * more.
   */
  public static final ScalarFunction MIGHT_CONTAIN =
      new ScalarFunction(
          "might_contain",
          Signature.of(Type.BOOLEAN, ANY, ANY),
          in -> filter(in).mightContain(RowHash.hash(List.of(in.value(1)))));

  private KeyFilters() {}

  static List<FunctionDefinition> all() {
    return List.of(BUILD, MERGE, MIGHT_CONTAIN);
  }

  /** The size of a filter for so many keys. */
  public static double bytesFor(double keys) {
    return Math.ceil(
        -keys * Math.log(FALSE_POSITIVE_RATE) / (Math.log(2) * Math.log(2)) / Byte.SIZE);
  }

  /**
   * The opaque value that the aggregates give. It lists its keys' hashes until that takes more room
   * than the bits would, so a wrong estimate of the keys costs no memory.
   */
  public static final class KeyFilter {
    private static final int BYTES_PER_LISTED_HASH = 48;

    private final long expectedKeys;
    private final Set<Integer> hashes = new HashSet<>();
    private @Nullable BloomFilter<Integer> bits;

    private KeyFilter(long expectedKeys) {
      this.expectedKeys = Math.max(1, Math.min(expectedKeys, MOST_KEYS));
    }

    /** What it takes to send. */
    public long bytes() {
      return bits == null
          ? (long) Integer.BYTES * hashes.size()
          : (long) bytesFor((double) expectedKeys);
    }

    private boolean mightContain(int hash) {
      return bits == null ? hashes.contains(hash) : bits.mightContain(hash);
    }

    private void add(int hash) {
      if (bits == null && hashes.size() < bytesFor((double) expectedKeys) / BYTES_PER_LISTED_HASH) {
        hashes.add(hash);
      } else {
        bits().put(hash);
      }
    }

    private void addAll(KeyFilter other) {
      if (other.expectedKeys != expectedKeys) {
        throw new EvaluationException("cannot merge Bloom filters of different sizes");
      }
      other.hashes.forEach(this::add);
      if (other.bits != null) {
        bits().putAll(other.bits);
      }
    }

    private BloomFilter<Integer> bits() {
      if (bits == null) {
        bits = BloomFilter.create(Funnels.integerFunnel(), expectedKeys, FALSE_POSITIVE_RATE);
        hashes.forEach(bits::put);
        hashes.clear();
      }
      return bits;
    }

    @Override
    public String toString() {
      return "a Bloom filter of " + bytes() + " bytes";
    }
  }

  private static KeyFilter filter(Arguments in) {
    if (!(in.value(0) instanceof KeyFilter filter)) {
      throw new EvaluationException("expected a Bloom filter");
    }
    return filter;
  }

  private static final class Builder implements Accumulator {
    private final boolean merges;
    private @Nullable KeyFilter filter;

    Builder(boolean merges) {
      this.merges = merges;
    }

    @Override
    public void add(Arguments in) {
      if (filter == null) {
        filter = new KeyFilter(merges ? filter(in).expectedKeys : in.integer(1));
      }
      if (merges) {
        filter.addAll(filter(in));
      } else {
        filter.add(RowHash.hash(List.of(in.value(0))));
      }
    }

    @Override
    public @Nullable Object result() {
      return filter;
    }
  }
}
