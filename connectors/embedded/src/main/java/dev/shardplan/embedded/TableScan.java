package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterators;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.ShardPruning;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table's shards, each source once, and checks what the cluster state promises of them. */
final class TableScan {
  private static final int SPOT_CHECKED_ROWS = 1000;

  /** How a source that takes requests is asked. */
  private interface Asking {
    Stream<@Nullable Object[]> ask(FilterableTable source, ScanRequest request);
  }

  private final ShardReads reads;
  private final SourceReads sources;
  private final ClusterTable table;
  private final Placement placement;
  private final Operator.Scan scan;
  private final List<Column> outputs;
  private final ColumnCheck[] checks;

  /** Whether each row's key is read, to find its shard or to check it. */
  private final boolean locates;

  /** What the rows that anyone has a use for pass, beyond the scan's filter. */
  private Expression wanted = Literal.TRUE;

  TableScan(Operator.Scan scan, List<Column> outputs, ShardReads reads, SourceReads sources) {
    this.reads = reads;
    this.sources = sources;
    this.table = reads.table();
    this.placement = table.placement();
    this.scan = scan;
    this.outputs = outputs;
    this.checks =
        table.columns().stream()
            .map(
                column ->
                    new ColumnCheck(
                        column.name(), column.type(), column.nullable(), table.belongsToCaller()))
            .toArray(ColumnCheck[]::new);
    this.locates = reads.isSharded() && placement.locatesRows();
  }

  /** Rows that do not pass the condition may be left out. */
  Stream<Row> rows(Expression condition) {
    wanted = condition;
    Set<Integer> shards = wantedShards();
    if (shards.isEmpty() || table.source().isEmpty()) {
      for (int skipped : Sets.difference(reads.readers().keySet(), shards)) {
        sources.ended(reads.sourceOf(skipped), reads.readers().get(skipped).size());
      }
    }
    if (shards.isEmpty()) {
      return Stream.empty();
    }
    if (table.source().isEmpty()) {
      return RowStreams.inTurn(
          shards,
          shard ->
              readShard(shard, this::all)
                  .onClose(
                      () ->
                          sources.ended(reads.sourceOf(shard), reads.readers().get(shard).size())));
    }
    if (reads.isSharded() && placement.function() != null) {
      throw new InvalidClusterException(
              "one source cannot be split by the foreign hash function \""
                  + placement.function()
                  + "\"; give each shard its own source")
          .at("table " + table.name());
    }
    return RowStreams.inTurn(
        List.of(reads.sourceOf(0)),
        whole -> split(whole).onClose(() -> sources.ended(whole, reads.readers().size())));
  }

  private Set<Integer> wantedShards() {
    if (Junction.conjuncts(wanted).contains(Literal.FALSE)) {
      return Set.of();
    }
    BitSet possible =
        wanted.equals(Literal.TRUE)
            ? null
            : ShardPruning.shards(table, scan.positions(), Junction.and(wanted, scan.filter()));
    return Sets.filter(reads.readers().keySet(), shard -> possible == null || possible.get(shard));
  }

  /**
   * Checks where the first rows of a shard belong, for a scan that its source will run out of
   * sight. That shows shards which are swapped or placed by another key, without reading what
   * pushing down is meant to spare.
   */
  static void spotCheck(Operator.Scan scan, ShardReads reads, int shard, SourceReads sources) {
    Operator.Scan unfiltered =
        new Operator.Scan(
            scan.table(), scan.alias(), scan.positions(), Literal.TRUE, scan.shards());
    TableScan keys = new TableScan(unfiltered, List.of(), reads, sources);
    if (keys.locates) {
      RowStreams.drain(
          keys.readShard(
              shard,
              (source, request) -> source.peek(request, SPOT_CHECKED_ROWS, sources.snapshots())),
          row -> {});
    }
  }

  private Stream<@Nullable Object[]> all(FilterableTable source, ScanRequest request) {
    return source.scan(request, sources.snapshots());
  }

  private Stream<Row> readShard(int shard, Asking asking) {
    String place = reads.placeOf(shard);
    return read(
        reads.sourceOf(shard),
        asking,
        place,
        row -> {
          int home = locates ? placement.shardOf(keyOf(row, place)) : shard;
          if (home != shard) {
            throw new InvalidDataException(
                    "a row belongs in shard "
                        + home
                        + " by its "
                        + String.join(
                            ", ", mapAll(placement.columns(), position -> checks[position].name())))
                .at(place);
          }
          return shard;
        });
  }

  /** Rows that have no key to be placed by are dealt out in turn. */
  private Stream<Row> split(ScannableTable whole) {
    String place = "table " + table.name();
    if (!reads.isSharded()) {
      return read(whole, this::all, place, row -> 0);
    }
    Iterator<Integer> turns =
        Iterators.cycle(IntStream.range(0, placement.shards().size()).boxed().toList());
    return read(
        whole,
        this::all,
        place,
        row -> locates ? placement.shardOf(keyOf(row, place)) : turns.next());
  }

  private List<@Nullable Object> keyOf(@Nullable Object[] row, String place) {
    List<@Nullable Object> key = new ArrayList<>(placement.columns().size());
    for (int position : placement.columns()) {
      key.add(checks[position].admit(row[position], place));
    }
    return key;
  }

  private Stream<Row> read(
      ScannableTable source,
      Asking asking,
      String place,
      ToIntFunction<@Nullable Object[]> shardOf) {
    List<Expression> taken = new ArrayList<>();
    List<Expression> left = new ArrayList<>();
    for (Expression conjunct : Junction.conjuncts(scan.filter())) {
      (takes(source, conjunct) ? taken : left).add(conjunct);
    }
    List<Expression> hints = new ArrayList<>(left);
    for (Expression implied :
        concat(
            Junction.conjuncts(wanted),
            table
                .partitions()
                .boundsImpliedBy(scan.positions(), Junction.and(wanted, scan.filter())))) {
      (takes(source, implied) ? taken : hints).add(implied);
    }
    Expression filter = Junction.and(left);
    List<Column> needed =
        ImmutableSet.<Column>builder().addAll(outputs).addAll(filter.columns()).build().asList();
    Layout scanned = new Layout(scan.positions().keySet().asList());
    int[] positions =
        needed.stream()
            .mapToInt(column -> scan.positions().values().asList().get(scanned.positionOf(column)))
            .toArray();
    Layout layout = new Layout(needed);
    Predicate<@Nullable Object[]> passes = layout.condition(filter);
    UnaryOperator<@Nullable Object[]> narrow = layout.narrowingTo(outputs);
    int[][] readers = new int[placement.shards().size()][];
    Arrays.setAll(readers, shard -> Ints.toArray(reads.readers().get(shard)));
    return SourceRows.open(
            place,
            checks.length,
            () ->
                source instanceof FilterableTable filterable
                    ? asking.ask(filterable, request(positions, taken, hints))
                    : source.scan(sources.snapshots()))
        .mapMulti(
            (row, out) -> {
              int[] machines = readers[shardOf.applyAsInt(row)];
              if (machines.length == 0) {
                return;
              }
              @Nullable Object[] values = new Object[positions.length];
              for (int i = 0; i < values.length; i++) {
                values[i] = checks[positions[i]].admit(row[positions[i]], place);
              }
              for (int machine : machines) {
                if (passes.test(values)) {
                  out.accept(new Row(machine, narrow.apply(values)));
                }
              }
            });
  }

  /** A source may apply filters in any order, so one that needs its guard stays here. */
  private boolean takes(ScannableTable source, Expression conjunct) {
    return source instanceof FilterableTable filterable
        && conjunct.isMovable()
        && filterable.takes(conjunct, scan.positions());
  }

  private ScanRequest request(int[] positions, List<Expression> filters, List<Expression> hints) {
    List<Integer> read = concat(Ints.asList(positions), locates ? placement.columns() : List.of());
    return new ScanRequest(
        ImmutableSortedSet.copyOf(read).asList(),
        ImmutableList.copyOf(filters),
        scan.positions(),
        // A user's function may be meant only for the rows that reach it.
        keepIf(hints, hint -> !hint.isVolatile() && Functions.standard().cover(hint)));
  }
}
