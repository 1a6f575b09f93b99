package dev.shardplan.cluster;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;

/**
 * What the engine that will run the plans can do, and how fast. The optimizer plans within this.
 *
 * @param joins the join algorithms that it has
 * @param buildLeft the kinds of join that it can run with the left input as the build side
 * @param shuffleJoins whether a join can have a divided right side; if not, that side is whole on
 *     each of its machines
 * @param temps whether it can keep rows for several readers
 * @param storedPartitioning whether it can use a table's placement to join or group without a send
 * @param skewJoins whether its hash sends can spread and replicate heavy keys
 * @param extras what it can do beyond the first contract for executors
 * @param rounds after so many rounds, a recursion that still gives rows fails
 * @param rates measured rates; the others keep their defaults
 */
public record Engine(
    ImmutableSet<Operator.JoinAlgorithm> joins,
    ImmutableSet<JoinKind> buildLeft,
    boolean shuffleJoins,
    boolean bloomFilters,
    boolean temps,
    boolean storedPartitioning,
    boolean skewJoins,
    ImmutableSet<Extra> extras,
    int rounds,
    Broadcasts broadcasts,
    ImmutableMap<Rate, Double> rates) {
  private static final int USUAL_ROUNDS = 100_000;

  /** Each round is a job of its own there. */
  private static final int ROUNDS_ON_SPARK = 1_000;

  /** An engine that can run any plan, as the embedded one can. */
  public static final Engine GENERIC =
      new Engine(
          ImmutableSet.copyOf(Operator.JoinAlgorithm.values()),
          ImmutableSet.copyOf(JoinKind.values()),
          true,
          true,
          true,
          true,
          true,
          ImmutableSet.copyOf(Extra.values()),
          USUAL_ROUNDS,
          Broadcasts.ANY,
          ImmutableMap.of());

  public static final Engine SPARK =
      new Engine(
          Sets.immutableEnumSet(
              Operator.JoinAlgorithm.HASH,
              Operator.JoinAlgorithm.MERGE,
              Operator.JoinAlgorithm.NESTED_LOOP),
          ImmutableSet.of(JoinKind.INNER, JoinKind.LEFT, JoinKind.FULL),
          true,
          true,
          true,
          true,
          false,
          ImmutableSet.of(Extra.GROUP_LIMITS, Extra.RANGE_BUCKETS, Extra.AGGREGATE_STATES),
          ROUNDS_ON_SPARK,
          new Broadcasts(512_000_000, 1L << 30),
          ImmutableMap.of());

  /**
   * The right side of each join is a lookup, or inline rows or a query's result that is broadcast.
   */
  public static final Engine DRUID =
      new Engine(
          ImmutableSet.of(Operator.JoinAlgorithm.HASH, Operator.JoinAlgorithm.NESTED_LOOP),
          ImmutableSet.of(),
          false,
          false,
          false,
          true,
          false,
          ImmutableMap.of());

  /** The built-in profiles, by name. */
  public static final ImmutableMap<String, Engine> PROFILES =
      ImmutableMap.of("generic", GENERIC, "spark", SPARK, "druid", DRUID);

  /** The most that one broadcast may hold. */
  public record Broadcasts(long rows, long bytes) {
    public static final Broadcasts ANY = new Broadcasts(Long.MAX_VALUE, Long.MAX_VALUE);

    public boolean allows(double sentRows, double sentBytes) {
      return equals(ANY) || (sentRows <= (double) rows && sentBytes <= (double) bytes);
    }
  }

  /** What a plan uses only if its engine has it. See docs/executors.md. */
  public enum Extra {
    /** Keeping the first rows of each group. */
    GROUP_LIMITS,
    /** The functions that cut numbers and times into ranges, for joins and for running totals. */
    RANGE_BUCKETS,
    /** The functions that compute lists, and the statistics of doubles, in phases. */
    AGGREGATE_STATES,

    /** Windows, groupings and merge joins that rely on the order of their input, and keep it. */
    SORTED_INPUTS,
    /** Reading range shards in order until there are enough rows. */
    ORDERED_SHARDS,
    /** Skipping the shards and partitions that a runtime filter's keys are not in. */
    RUNTIME_PRUNING,
    /** Reading a table through its indexes. */
    INDEXES,
    /** Sending rows to a table's shards by its own function or lists. */
    SHARD_ROUTING
  }

  /**
   * The seconds that one core takes for a unit of work. The defaults suit a compiled or vectorized
   * engine.
   */
  public enum Rate {
    /** Reading, writing or giving out a row. */
    PASS_ROW(5e-9),
    COPY_BYTE(0.5e-9),
    /** Decoding a byte of a stored table. */
    DECODE_BYTE(0.5e-9),
    /** One node of an expression, on one row. */
    OPERATION(2e-9),
    /** One that computes a decimal. */
    DECIMAL_OPERATION(2e-9),
    HASH_INSERT(40e-9),
    HASH_PROBE(20e-9),
    SORT_COMPARISON(5e-9),
    /** Trying one pair of rows in a nested loop. */
    TRY_PAIR(5e-9),
    /** Packing or unpacking a row that is sent. */
    PACK_ROW(20e-9),
    /** Finding a key in an index, or a row by its address, beside the time of the disk. */
    SEEK_ROW(500e-9),
    /** Starting to read a table, whatever its size. */
    START_SCAN(1e-6),
    /** Starting a send or a temp, whatever its size. */
    START_FRAGMENT(500e-6);

    private final double usual;

    Rate(double usual) {
      this.usual = usual;
    }
  }

  /** One with no extras, and the usual limit on rounds. */
  public Engine(
      ImmutableSet<Operator.JoinAlgorithm> joins,
      ImmutableSet<JoinKind> buildLeft,
      boolean shuffleJoins,
      boolean bloomFilters,
      boolean temps,
      boolean storedPartitioning,
      boolean skewJoins,
      ImmutableMap<Rate, Double> rates) {
    this(
        joins,
        buildLeft,
        shuffleJoins,
        bloomFilters,
        temps,
        storedPartitioning,
        skewJoins,
        ImmutableSet.of(),
        USUAL_ROUNDS,
        Broadcasts.ANY,
        rates);
  }

  /** Whether it can compute the aggregate on parts of a group, and merge them. */
  public boolean splits(AggregateCall call) {
    return call.isDecomposable()
        && (has(Extra.AGGREGATE_STATES)
            || !call.function().has(AggregateFunction.Trait.SPLITS_INTO_STATES));
  }

  public boolean has(Extra extra) {
    return extras.contains(extra);
  }

  public double seconds(Rate rate) {
    return rates.getOrDefault(rate, rate.usual);
  }
}
