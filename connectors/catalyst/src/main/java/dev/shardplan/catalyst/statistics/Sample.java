package dev.shardplan.catalyst.statistics;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import dev.shardplan.catalyst.trees.Trees;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.StructType;

/**
 * Rows from the starts of some of a table's splits, and what follows from them for the whole table.
 */
public final class Sample {
  /** A count of sampled rows is taken to be within so many standard deviations of its mean. */
  private static final double DEVIATIONS = 2;

  /** A column is taken to be stored in order if fewer of its changes than this go one way. */
  private static final double SORTED = 0.05;

  private static final int MOST_REMEMBERED_TESTS = 1000;

  /** Fewer rows may lie close together by chance. */
  private static final int FEWEST_ROWS_OF_A_SPAN = 8;

  /** The rows that pass a test, and the spans of their columns that have been asked for. */
  private record Hits(BitSet rows, Map<String, Optional<Range<Long>>> spans) {}

  private final StructType schema;
  private final List<Block> blocks;
  private final List<UnsafeRow> rows;
  private final long rowsRead;
  private final double tableRows;
  private final Map<String, Boolean> shown = new ConcurrentHashMap<>();
  private final Cache<Expression, Hits> passing =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED_TESTS).build();

  Sample(StructType schema, List<Block> blocks, double tableRows) {
    double rate = blocks.stream().mapToDouble(Block::rate).min().orElse(1);
    this.schema = schema;
    this.blocks = blocks;
    this.rows =
        blocks.stream()
            .flatMap(block -> block.rows().stream())
            .filter(drawn -> drawn.number() < rate)
            .map(Block.Drawn::row)
            .toList();
    this.rowsRead = blocks.stream().mapToLong(Block::rowsRead).sum();
    this.tableRows = Math.max(tableRows, (double) rowsRead);
  }

  double tableRows() {
    return tableRows;
  }

  public int size() {
    return rows.size();
  }

  /** Whether it was drawn from all rows of the table. */
  private boolean sawAll() {
    return rowsRead >= tableRows;
  }

  boolean isWholeTable() {
    return rows.size() >= tableRows;
  }

  boolean has(Attribute column) {
    return Arrays.asList(schema.fieldNames()).contains(column.name());
  }

  /** The column's values that are not NULL, in their stored order. */
  List<Object> values(Attribute column) {
    int position = schema.fieldIndex(column.name());
    return rows.stream()
        .filter(row -> !row.isNullAt(position))
        .map(row -> row.get(position, column.dataType()))
        .toList();
  }

  /** Of a column that is stored in order, the starts of a few splits show only a few stretches. */
  boolean shows(Attribute column) {
    return sawAll()
        || shown.computeIfAbsent(
            column.name(),
            unused -> !RowOrdering.isOrderable(column.dataType()) || !isSorted(column));
  }

  private boolean isSorted(Attribute column) {
    Comparator<Object> order = TypeUtils.getInterpretedOrdering(column.dataType());
    List<Object> values = values(column);
    int rises = 0;
    int falls = 0;
    for (int i = 1; i < values.size(); i++) {
      int change = order.compare(values.get(i), values.get(i - 1));
      rises += change > 0 ? 1 : 0;
      falls += change < 0 ? 1 : 0;
    }
    return Math.min(rises, falls) <= SORTED * (rises + falls);
  }

  /**
   * The most rows of the table that pass a test which it {@link #canRun}. Any row that was not read
   * may.
   */
  public double mostPassing(Expression test) {
    return tableRows
        - (rows.isEmpty() ? 0 : rowsRead * (1 - fractionPassing(test).upperEndpoint()));
  }

  double averageWidth(Attribute column) {
    int position = schema.fieldIndex(column.name());
    return UnsafeRow.isFixedLength(column.dataType())
        ? column.dataType().defaultSize()
        : rows.stream()
            .filter(row -> !row.isNullAt(position))
            .mapToInt(row -> (int) row.getLong(position))
            .average()
            .orElse(1);
  }

  /**
   * The estimator of Haas and Stokes, with each value counted once in each block (Chaudhuri, Das
   * and Srivastava, 2004). Rows that lie together are often alike, which would else hide the values
   * of the blocks that were not read.
   */
  double distinct(Attribute column) {
    int position = schema.fieldIndex(column.name());
    SortedMultiset<Long> hashes = TreeMultiset.create();
    blocks.forEach(block -> hashes.addAll(block.leastHashes().get(position)));
    List<Multiset.Entry<Long>> least =
        ImmutableList.copyOf(Iterables.limit(hashes.entrySet(), Block.HASHES));
    if (least.isEmpty()) {
      return 0;
    }
    double seen =
        least.size() < Block.HASHES
            ? least.size()
            : (Block.HASHES - 1.0)
                * Long.MAX_VALUE
                / requireNonNull(least.get(least.size() - 1).getElement());
    double inOneBlock = keepIf(least, hash -> hash.getCount() == 1).size();
    double inAll = least.stream().mapToInt(Multiset.Entry::getCount).sum();
    // One block says nothing of others. There, values that have stopped being new are all that
    // there are.
    double unseen = blocks.size() > 1 ? inOneBlock / inAll : Math.min(1, 10 * seen / rowsRead);
    return Math.min(tableRows, seen / (1 - unseen * (1 - rowsRead / tableRows)));
  }

  /**
   * The driver runs no subquery and none of the user's code, and learns nothing from columns that
   * the sample does not show well.
   */
  public boolean canRun(Expression test) {
    return !Trees.holds(
        test,
        part ->
            part instanceof Attribute column
                ? !has(column) || !shows(column)
                : part instanceof Unevaluable
                    || part instanceof UserDefinedExpression
                    || part instanceof Invoke);
  }

  /** Between which fractions of the table's rows pass a test that it {@link #canRun}. */
  public Range<Double> fractionPassing(Expression test) {
    double hits = hitsOf(test).rows.cardinality();
    double doubt = isWholeTable() ? 0 : DEVIATIONS * Math.sqrt(hits * (1 - hits / rows.size()));
    return Range.closed(
        Math.max(0, hits - doubt) / rows.size(),
        Math.min(1, (hits + doubt + (isWholeTable() ? 0 : DEVIATIONS)) / rows.size()));
  }

  /**
   * From where to where an integer or a date lies in the rows that pass a test which it {@link
   * #canRun}, if the sample shows that.
   */
  public Optional<Range<Long>> spanPassing(Expression test, Attribute column) {
    Hits hits = hitsOf(test);
    return has(column) && shows(column)
        ? hits.spans.computeIfAbsent(column.name(), unused -> span(hits.rows, column))
        : Optional.empty();
  }

  private Optional<Range<Long>> span(BitSet passed, Attribute column) {
    int position = schema.fieldIndex(column.name());
    LongSummaryStatistics values =
        passed.stream()
            .mapToObj(rows::get)
            .filter(row -> !row.isNullAt(position))
            .mapToLong(row -> ((Number) row.get(position, column.dataType())).longValue())
            .summaryStatistics();
    return values.getCount() < FEWEST_ROWS_OF_A_SPAN
        ? Optional.empty()
        : Optional.of(Range.closed(values.getMin(), values.getMax()));
  }

  private Hits hitsOf(Expression test) {
    Expression bound =
        Trees.replace(
            test,
            part ->
                part instanceof Attribute column
                    ? new BoundReference(schema.fieldIndex(column.name()), column.dataType(), true)
                    : null);
    return passing
        .asMap()
        .computeIfAbsent(
            bound.canonicalized(), unused -> new Hits(run(bound), new ConcurrentHashMap<>()));
  }

  private BitSet run(Expression test) {
    BasePredicate predicate =
        org.apache.spark.sql.catalyst.expressions.Predicate.createInterpreted(test);
    predicate.initialize(0);
    BitSet passed = new BitSet();
    for (int i = 0; i < rows.size(); i++) {
      passed.set(i, passes(predicate, rows.get(i)));
    }
    return passed;
  }

  private static boolean passes(BasePredicate predicate, InternalRow row) {
    try {
      return predicate.eval(row);
    } catch (RuntimeException e) {
      // If the query fails on this row, it is for the query to say so.
      return false;
    }
  }
}
