package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table's shards, each source once, and checks what the cluster state promises of them. */
final class TableScan {
  private static final int SPOT_CHECKED_ROWS = 1000;

  /** For each table, the shards that have passed their spot check. */
  private static final Map<ClusterTable, Set<Integer>> SPOT_CHECKED =
      new MapMaker().weakKeys().makeMap();

  /** How a source that takes requests is asked. */
  private interface Asking {
    Stream<@Nullable Object[]> ask(
        FilterableTable source, ScanRequest request, Snapshots snapshots);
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

  /** The shards that are read. One source that is split on reading counts as shard 0. */
  private final Set<Integer> shards;

  private final Map<Integer, Set<Integer>> shardsByMachine = new HashMap<>();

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
    this.shards = isSplit() && !reads.readers().isEmpty() ? Set.of(0) : reads.readers().keySet();
  }

  private boolean isSplit() {
    return table.source().isPresent();
  }

  /** The scan's rows, of which those that do not pass the condition may be left out. */
  Stream<Row> rows(Expression wanted, boolean isBrief) {
    Set<Integer> possible = shardsWith(wanted);
    InList keys = keysToLookUp(wanted);
    ListMultimap<Integer, Expression> batches = LinkedListMultimap.create();
    if (keys != null) {
      KeyConditions conditions = conditionsOn(List.of(keys.operand()));
      ListMultimap<Integer, List<Literal>> byShard = LinkedListMultimap.create();
      Set<Object> seen = new HashSet<>();
      for (Literal item : keepIf(keys.items(), key -> seen.add(HashKey.ofOne(key.value())))) {
        conditions
            .shardsOf(List.of(item), possible)
            .forEach(own -> byShard.put(own, List.of(item)));
      }
      possible = byShard.keySet();
      byShard.asMap().forEach((shard, own) -> batches.putAll(shard, conditions.batches(own)));
    }
    Expression others = Junction.and(keepIf(Junction.conjuncts(wanted), part -> part != keys));
    ListMultimap<Integer, Expression> requests = LinkedListMultimap.create();
    for (int shard : Sets.intersection(shards, possible)) {
      requests.putAll(
          shard,
          keys != null && takesAll(shard, batches.get(shard))
              ? mapAll(batches.get(shard), batch -> Junction.and(batch, others))
              : List.of(wanted));
    }
    return ask(requests, isBrief, true);
  }

  /** A list of an index's keys that came at run time, or is too long for one request. */
  private @Nullable InList keysToLookUp(Expression wanted) {
    IndexRead index = scan.index();
    List<Expression> late = Junction.conjuncts(wanted);
    for (Expression conjunct : concat(late, Junction.conjuncts(scan.filter()))) {
      if (index != null
          && conjunct instanceof InList list
          && KeyConditions.readsAny(list, scan, index.columns())
          && (late.contains(list) || KeyConditions.isTooLong(list))) {
        return list;
      }
    }
    return null;
  }

  private Set<Integer> shardsWith(Expression wanted) {
    if (Junction.conjuncts(wanted).contains(Literal.FALSE)) {
      return Set.of();
    }
    BitSet possible =
        wanted.equals(Literal.TRUE)
            ? null
            : table.shardsRead(scan.positions(), Junction.and(wanted, scan.filter()));
    Set<Integer> left =
        Sets.filter(reads.readers().keySet(), shard -> possible == null || possible.get(shard));
    return isSplit() && !left.isEmpty() ? shards : left;
  }

  KeyConditions conditionsOn(List<? extends Expression> key) {
    return new KeyConditions(scan, table, key);
  }

  /** The shards that give rows to a machine. */
  Set<Integer> shardsOn(int machine) {
    return isSplit()
        ? shards
        : shardsByMachine.computeIfAbsent(
            machine,
            unused ->
                ImmutableSet.copyOf(
                    keepIf(shards, shard -> reads.readers().containsEntry(shard, machine))));
  }

  /** Whether a shard's source gives just the rows that pass, for each of these conditions. */
  boolean takesAll(int shard, List<Expression> conditions) {
    ScannableTable source = reads.sourceOf(shard);
    // Rows that are dealt out in turn would reach other machines in each request.
    boolean isDealt = isSplit() && reads.isSharded() && !locates;
    return !isDealt
        && Iterables.all(
            conditions,
            condition -> Iterables.all(Junction.conjuncts(condition), part -> takes(source, part)));
  }

  /**
   * For each condition that a shard {@linkplain #takesAll takes}, its rows that pass.
   *
   * @param isFinal whether the scan will ask for nothing more
   */
  Stream<Row> lookUp(ListMultimap<Integer, Expression> conditions, boolean isFinal) {
    return ask(conditions, true, isFinal);
  }

  /** The rows of some shards, for a scan that will ask for more. */
  Stream<Row> whole(List<Integer> some) {
    ListMultimap<Integer, Expression> requests = LinkedListMultimap.create();
    some.forEach(shard -> requests.put(shard, Literal.TRUE));
    return ask(requests, false, false);
  }

  private Stream<Row> ask(
      ListMultimap<Integer, Expression> wanted, boolean isBrief, boolean isFinal) {
    List<SourceRequest> requests = new ArrayList<>();
    for (int shard : isFinal ? shards : wanted.keySet()) {
      ScannableTable source = reads.sourceOf(shard);
      int readers = isSplit() ? reads.readers().size() : reads.readers().get(shard).size();
      if (!wanted.containsKey(shard)) {
        sources.ended(source, readers);
      }
      for (Iterator<Expression> rest = wanted.get(shard).iterator(); rest.hasNext(); ) {
        Expression condition = rest.next();
        requests.add(
            new SourceRequest(
                source,
                isFinal && !rest.hasNext() ? readers : 0,
                isBrief,
                snapshots ->
                    isSplit()
                        ? split(source, condition, snapshots)
                        : readShard(shard, FilterableTable::scan, condition, snapshots)));
      }
    }
    return sources.rows(requests);
  }

  /**
   * Checks where the first rows of a shard belong, for a scan that its source will run out of
   * sight. That shows shards which are swapped or placed by another key, without reading what
   * pushing down is meant to spare. It is done once, and not for a read through an index, which
   * costs less than the check.
   */
  static void spotCheck(Operator.Scan scan, ShardReads reads, int shard, SourceReads sources) {
    if (scan.index() != null || !reads.isSharded() || !reads.table().placement().locatesRows()) {
      return;
    }
    Set<Integer> checked =
        SPOT_CHECKED.computeIfAbsent(reads.table(), unused -> ConcurrentHashMap.newKeySet());
    if (!checked.contains(shard)) {
      RowStreams.drain(
          new TableScan(scan.withFilter(Literal.TRUE), List.of(), reads, sources)
              .readShard(
                  shard,
                  (source, request, own) -> source.peek(request, SPOT_CHECKED_ROWS, own),
                  Literal.TRUE,
                  sources.snapshots()),
          row -> {});
      checked.add(shard);
    }
  }

  private Stream<Row> readShard(int shard, Asking asking, Expression wanted, Snapshots snapshots) {
    String place = reads.placeOf(shard);
    return read(
        reads.sourceOf(shard),
        asking,
        wanted,
        snapshots,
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
  private Stream<Row> split(ScannableTable whole, Expression wanted, Snapshots snapshots) {
    String place = "table " + table.name();
    if (!reads.isSharded()) {
      return read(whole, FilterableTable::scan, wanted, snapshots, place, row -> 0);
    }
    if (placement.isForeign()) {
      throw new InvalidClusterException(
              "one source cannot be split by the foreign hash function \""
                  + placement.function()
                  + "\"; give each shard its own source")
          .at(place);
    }
    Iterator<Integer> turns =
        Iterators.cycle(IntStream.range(0, placement.shards().size()).boxed().toList());
    return read(
        whole,
        FilterableTable::scan,
        wanted,
        snapshots,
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
      Expression wanted,
      Snapshots snapshots,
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
    reads.readers().asMap().forEach((shard, own) -> readers[shard] = Ints.toArray(own));
    return SourceRows.open(
            place,
            checks.length,
            () ->
                source instanceof FilterableTable filterable
                    ? asking.ask(filterable, request(positions, taken, hints), snapshots)
                    : source.scan(snapshots))
        .mapMulti(
            (row, out) -> {
              int[] machines = readers[shardOf.applyAsInt(row)];
              if (machines == null) {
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
