package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The Bloom filters of {@link KeyFilters}, made for generated code: all the bits of a key lie in
 * one word, so a test is a few multiplications and one read of memory.
 */
final class KeyBits implements LongPredicate, Serializable {
  private static final long serialVersionUID = 1;
  private static final int BITS_SET = 5;

  /** What it takes, with all bits in one word, to keep {@link KeyFilters#FALSE_POSITIVE_RATE}. */
  private static final int BITS_PER_KEY = 10;

  private static final int LEAST_WORDS = 128;
  private static final Codec FILTER = Codec.of(Type.OPAQUE);

  private @Nullable Broadcast<long[]> sent;
  private transient long @Nullable [] words;

  /** The aggregate, if all that it does is build filters or merge them. */
  static Optional<Rows> aggregate(Operator.Aggregate aggregate, Rows input, Translator translator) {
    List<AggregateCall> calls = aggregate.calls();
    if (calls.isEmpty()
        || !aggregate.keys().isEmpty()
        || !calls.stream()
            .allMatch(
                call ->
                    call.filter().equals(Literal.TRUE)
                        && (merges(call) || expectedKeys(call) >= 0))) {
      return Optional.empty();
    }
    List<Column> columns = mapAll(calls, AggregateCall::column);
    List<Codec> filters = Collections.nCopies(calls.size(), FILTER);
    long[] sizes = calls.stream().mapToLong(KeyBits::expectedKeys).toArray();
    Rows keys =
        input.project(
            columns,
            mapAll(
                calls,
                call ->
                    merges(call)
                        ? translator.value(call.arguments().get(0))
                        : asLong(call.arguments().get(0), translator)));
    return Optional.of(
        Rows.computed(
            "BloomFilter",
            columns,
            mapAll(filters, Codec::held),
            List.of(keys.plan()),
            inputs ->
                Scala.run(inputs.get(0))
                    .mapPartitions(
                        rows -> Codec.write(List.of(build(rows, sizes)).iterator(), filters))));
  }

  private static boolean merges(AggregateCall call) {
    return call.function().accumulators() == KeyFilters.MERGE.accumulators();
  }

  /** Negative unless the call builds a filter. */
  private static long expectedKeys(AggregateCall call) {
    return call.function() == KeyFilters.BUILD
            && call.arguments().get(1) instanceof Literal size
            && size.value() instanceof Long keys
        ? Math.max(0, Math.min(keys, KeyFilters.MOST_KEYS))
        : -1;
  }

  private static List<@Nullable Object> build(Iterator<InternalRow> rows, long[] sizes) {
    long[][] filters = new long[sizes.length][];
    rows.forEachRemaining(
        row -> {
          for (int i = 0; i < sizes.length; i++) {
            if (row.isNullAt(i)) {
              continue;
            }
            if (sizes[i] < 0) {
              filters[i] = merge(filters[i], row, i);
              continue;
            }
            if (filters[i] == null) {
              filters[i] =
                  new long[(int) Math.max(LEAST_WORDS, sizes[i] * BITS_PER_KEY / Long.SIZE)];
            }
            long hash = mix(row.getLong(i));
            filters[i][word(hash, filters[i].length)] |= bits(hash);
          }
        });
    return Arrays.asList(Arrays.stream(filters).map(KeyBits::bytesOf).toArray());
  }

  private static byte @Nullable [] bytesOf(long @Nullable [] filter) {
    if (filter == null) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate(filter.length * Long.BYTES);
    bytes.asLongBuffer().put(filter);
    return bytes.array();
  }

  private static long[] merge(long @Nullable [] merged, InternalRow row, int position) {
    if (!(FILTER.read(row, position) instanceof byte[] bytes)) {
      throw new EvaluationException("expected a Bloom filter");
    }
    LongBuffer more = ByteBuffer.wrap(bytes).asLongBuffer();
    long[] words = merged == null ? new long[more.remaining()] : merged;
    if (words.length != more.remaining()) {
      throw new EvaluationException("cannot merge Bloom filters of different sizes");
    }
    for (int i = 0; i < words.length; i++) {
      words[i] |= more.get(i);
    }
    return words;
  }

  /** The call of a join that does nothing but test its left rows against a filter on its right. */
  static Optional<Call> testOf(Operator.Join join, PhysicalNode node) {
    return join.kind() == JoinKind.SEMI
            && join.keys().isEmpty()
            && join.residual() instanceof Call call
            && call.function() == KeyFilters.MIGHT_CONTAIN
            && node.inputs().get(1).columns().contains(call.operands().get(0))
            && node.input().columns().containsAll(call.operands().get(1).columns())
        ? Optional.of(call)
        : Optional.empty();
  }

  /** Broadcasts the filter. It must come before any task that tests a key. */
  void send(SparkPlan filters) {
    long[] merged = null;
    for (InternalRow row : filters.executeCollect()) {
      merged = row.isNullAt(0) ? merged : merge(merged, row, 0);
    }
    sent =
        JavaSparkContext.fromSparkContext(filters.sparkContext())
            .broadcast(merged == null ? new long[1] : merged);
  }

  org.apache.spark.sql.catalyst.expressions.Expression mightContain(
      Expression key, Translator translator) {
    return Catalyst.invoke(
        this, LongPredicate.class, "test", asLong(key, translator), DataTypes.BooleanType, true);
  }

  static boolean isTestedBy(org.apache.spark.sql.catalyst.expressions.Expression condition) {
    return condition.exists(
        part ->
            part instanceof org.apache.spark.sql.catalyst.expressions.Literal constant
                && constant.value() instanceof KeyBits);
  }

  @Override
  public boolean test(long key) {
    if (words == null) {
      words = requireNonNull(sent).value();
    }
    long hash = mix(key);
    long bits = bits(hash);
    return (words[word(hash, words.length)] & bits) == bits;
  }

  @Override
  public String toString() {
    return "BloomFilter";
  }

  /** Equal keys give equal numbers, whatever their types. */
  private static org.apache.spark.sql.catalyst.expressions.Expression asLong(
      Expression key, Translator translator) {
    return key.type().isInteger()
        ? Catalyst.cast(translator.value(key), DataTypes.LongType)
        : translator.apply(
            List.of(key),
            values -> {
              Object value = values[0];
              return value == null
                  ? null
                  : Values.key(value) instanceof Long whole
                      ? whole
                      : (Object) (long) RowHash.hash(List.of(value));
            },
            DataTypes.LongType);
  }

  private static long mix(long key) {
    return XXH64.hashLong(key, 0);
  }

  private static int word(long hash, int words) {
    return (int) (((hash >>> Integer.SIZE) * words) >>> Integer.SIZE);
  }

  /** A shift uses the lowest 6 bits of its distance. */
  private static long bits(long hash) {
    long bits = 0;
    for (int i = 0; i < BITS_SET; i++) {
      bits |= 1L << (hash >>> (6 * i));
    }
    return bits;
  }
}
