package dev.shardplan.catalyst.statistics;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.StructType;

/**
 * What one task learns from the first rows of one split.
 *
 * @param rowsRead how many rows it looked at
 * @param rate the chance that a row had to be among {@code rows}
 * @param rows in their stored order
 * @param leastHashes for each column, the smallest hashes of its values: a KMV sketch
 */
@SuppressWarnings("serial") // The lists are ArrayLists.
record Block(long rowsRead, double rate, List<Drawn> rows, List<NavigableSet<Long>> leastHashes)
    implements Serializable {
  static final int HASHES = 1024;

  /** A row is in each sample whose rate is above its number. */
  record Drawn(double number, UnsafeRow row) implements Serializable {}

  /** Runs on an executor. */
  record Reader(StructType schema, long mostRead, int mostKept, long mostBytes)
      implements Serializable {
    Iterator<Block> read(Iterator<InternalRow> split) {
      UnsafeProjection toUnsafe = UnsafeProjection.create(schema);
      SplittableRandom random = new SplittableRandom(TaskContext.getPartitionId());
      List<NavigableSet<Long>> hashes = new ArrayList<>();
      long[] bounds = new long[schema.size()];
      boolean[] isFixed = new boolean[schema.size()];
      for (int column = 0; column < bounds.length; column++) {
        hashes.add(new TreeSet<>());
        bounds[column] = Long.MAX_VALUE;
        isFixed[column] = UnsafeRow.isFixedLength(schema.fields()[column].dataType());
      }
      List<Drawn> kept = new ArrayList<>();
      double rate = 1;
      long read = 0;
      long bytes = 0;
      for (; read < mostRead && split.hasNext(); read++) {
        InternalRow next = split.next();
        UnsafeRow row = next instanceof UnsafeRow unsafe ? unsafe : toUnsafe.apply(next);
        for (int column = 0; column < bounds.length; column++) {
          long hash = row.isNullAt(column) ? Long.MAX_VALUE : hash(row, column, isFixed[column]);
          NavigableSet<Long> least = hashes.get(column);
          if (hash < bounds[column] && least.add(hash) && least.size() > HASHES) {
            bounds[column] = requireNonNull(least.pollLast());
          }
        }
        double number = random.nextDouble();
        if (number < rate) {
          kept.add(new Drawn(number, row.copy()));
          bytes += row.getSizeInBytes();
        }
        if (kept.size() > mostKept || bytes > mostBytes) {
          double lower = rate * 0.75;
          kept.removeIf(drawn -> drawn.number >= lower);
          bytes = kept.stream().mapToLong(drawn -> drawn.row.getSizeInBytes()).sum();
          rate = lower;
        }
      }
      return List.of(new Block(read, rate, kept, hashes)).iterator();
    }

    /** Never negative. */
    private static long hash(UnsafeRow row, int column, boolean isFixed) {
      long word = row.getLong(column);
      // The word of any other value holds where its bytes start, and how many they are.
      return (isFixed
              ? XXH64.hashLong(word, 0)
              : XXH64.hashUnsafeBytes(
                  row.getBaseObject(), row.getBaseOffset() + (word >> Integer.SIZE), (int) word, 0))
          >>> 1;
    }
  }
}
