package dev.shardplan.optimizer.access;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.TableIndex;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.search.AccessMethod;
import dev.shardplan.optimizer.search.Hint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The access paths of one scan with its filter (Selinger et al., 1979). */
public final class AccessPaths {
  /** An index serves an order that goes on beyond its columns, if it leaves no more rows tied. */
  private static final double MOST_TIES_IN_A_SHARD = 64;

  private final TableRead read;
  private final RelationEstimate stored;
  private final Function<List<Expression>, RelationEstimate> estimator;
  private final List<AccessMethod> methods;
  private final KeyConditions conditions;
  private final List<TableIndex> indexes;
  private final boolean isIndexForced;
  private final boolean looksUp;

  /** By their positions in the table; null for one that the scan does not read. */
  private final @Nullable Column[] byPosition;

  private final Map<List<Expression>, RelationEstimate> estimates = new HashMap<>(4);

  /** The function estimates the table's rows that pass some conjuncts. */
  public AccessPaths(
      TableRead read,
      Function<List<Expression>, RelationEstimate> estimator,
      Engine engine,
      List<Hint> hints,
      List<AccessMethod> methods) {
    this.read = read;
    this.estimator = estimator;
    this.stored = estimator.apply(List.of());
    this.methods = methods;
    this.conditions = new KeyConditions(Junction.conjuncts(read.filter()));
    List<TableIndex> readable =
        engine.has(Engine.Extra.INDEXES) ? read.table().readableIndexes() : List.of();
    Optional<List<TableIndex>> hinted =
        hints.isEmpty() ? Optional.empty() : IndexHints.allowedFor(read, hints, readable);
    this.indexes = hinted.orElse(readable);
    this.isIndexForced = hinted.isPresent() && !indexes.isEmpty();
    this.byPosition = new Column[readable.isEmpty() ? 0 : read.table().columns().size()];
    if (!readable.isEmpty()) {
      read.scan().positions().forEach((column, position) -> byPosition[position] = column);
    }
    // A row that two batches ask for would be tested twice.
    this.looksUp =
        !indexes.isEmpty()
            && engine.joins().contains(Operator.JoinAlgorithm.LOOKUP)
            && !read.filter().isVolatile();
  }

  /** Whether a column is in any index of a scan's table. */
  public static boolean isIndexed(Column column, Scan scan) {
    return Iterables.any(
        ((ClusterTable) scan.table()).readableIndexes(),
        index -> index.columns().contains(scan.positions().get(column)));
  }

  public boolean hasIndexes() {
    return !indexes.isEmpty();
  }

  public boolean looksUp() {
    return looksUp;
  }

  public boolean hasStoredOrder() {
    return Iterables.any(indexes, TableIndex::clustered);
  }

  /** The rows that pass the whole filter. */
  public RelationEstimate filtered() {
    return passing(conditions.conjuncts());
  }

  public RelationEstimate passing(List<Expression> conjuncts) {
    return conjuncts.isEmpty() ? stored : estimates.computeIfAbsent(conjuncts, estimator);
  }

  public double rowsInShardsRead() {
    return stored.rows() * read.fraction();
  }

  private AccessPath fullScan() {
    return AccessPath.fullScan(rowsInShardsRead(), stored.width(read.scan().columns()));
  }

  /** The full scan, and each index that the filter narrows. */
  public List<AccessPath> forFilter() {
    List<AccessPath> paths = new ArrayList<>(2);
    if (!isIndexForced) {
      paths.add(fullScan());
    }
    for (TableIndex index : indexes) {
      IndexMatch match = match(index, List.of());
      if (isIndexForced || !match.served().isEmpty()) {
        paths.add(through(index, match, ImmutableList.of()));
      }
    }
    return paths;
  }

  /** Each index that can be asked for the values which a join gives these columns. */
  public List<AccessPath> forKeys(Collection<Column> joined) {
    List<AccessPath> paths = new ArrayList<>(2);
    for (TableIndex index : looksUp ? indexes : List.<TableIndex>of()) {
      IndexMatch match = match(index, joined);
      if (!match.lookupKeys().isEmpty()) {
        paths.add(lookup(index, match, joined));
      }
    }
    return paths;
  }

  /** Each index that brings some columns' equal values together, in the order of further keys. */
  public List<AccessPath> forOrder(Set<Column> grouped, List<SortKey> then) {
    List<AccessPath> paths = new ArrayList<>(2);
    for (TableIndex index : keepIf(indexes, any -> any.method().equals(TableIndex.BTREE))) {
      IndexOrder own = orderOf(index);
      if (Iterables.all(grouped, column -> column.type().isOrdered())) {
        ImmutableList<SortKey> order = own.completing(grouped, then);
        if (!own.given(order).isEmpty()) {
          paths.add(through(index, match(index, List.of()), order));
        }
      }
    }
    return keepIf(paths, path -> path.ties() <= MOST_TIES_IN_A_SHARD * shardsRead());
  }

  /** The path that a finished plan names. Its index is one of the table's. */
  public AccessPath named(@Nullable IndexRead named) {
    if (named == null) {
      return fullScan();
    }
    TableIndex index = requireNonNull(find(read.table(), named));
    IndexMatch match = match(index, named.lookupKeys());
    return named.lookupKeys().isEmpty()
        ? through(index, match, named.order())
        : lookup(index, match, named.lookupKeys());
  }

  /** Of two indexes that a plan cannot tell apart, the one that holds more. */
  public static @Nullable TableIndex find(ClusterTable table, IndexRead named) {
    TableIndex best = null;
    for (TableIndex index : table.readableIndexes()) {
      if (index.columns().equals(named.columns())
          && index.method().equals(named.method())
          && (best == null
              || index.clustered()
              || (!best.clustered() && index.included().size() > best.included().size()))) {
        best = index;
      }
    }
    return best;
  }

  /** The share of the rows that an index finds which pass the rest of the filter. */
  public double shareLeftByFilter(IndexRead named) {
    IndexMatch match = match(requireNonNull(find(read.table(), named)), named.lookupKeys());
    return Math.min(1, filtered().rows() / passing(match.served()).rows());
  }

  /** Whether a key's values, with the filter, say which shard to ask. */
  public boolean routes(Collection<Column> keys) {
    Placement placement = read.table().placement();
    return placement.locatesRows()
        && Iterables.all(
            placement.columns(),
            position -> {
              Column column = columnAt(position);
              return column != null && (keys.contains(column) || conditions.fixing(column) != null);
            });
  }

  public int shardsRead() {
    return read.table().shardCount() == 1 ? 1 : Math.max(1, read.readings().get(0).reads().size());
  }

  private IndexMatch match(TableIndex index, Collection<Column> joined) {
    if (index.method().equals(TableIndex.BTREE) || index.method().equals(TableIndex.HASH)) {
      return IndexMatch.of(index, firstColumnsOf(index), conditions, joined);
    }
    List<Column> indexed = new ArrayList<>();
    index
        .columns()
        .forEach(position -> Optional.ofNullable(columnAt(position)).ifPresent(indexed::add));
    AccessMethod method = Iterables.find(methods, any -> any.name().equals(index.method()), null);
    return method == null
        ? new IndexMatch(List.of(), List.of(), 1)
        : new IndexMatch(
            keepIf(conditions.conjuncts(), conjunct -> method.finds(conjunct, indexed)),
            List.of(),
            method.seeks());
  }

  private AccessPath through(TableIndex listed, IndexMatch match, ImmutableList<SortKey> order) {
    IndexRead named = new IndexRead(listed.columns(), listed.method(), ImmutableList.of(), order);
    RelationEstimate found = passing(match.served());
    double rows = Math.min(found.rows(), rowsInShardsRead());
    double ties = 0;
    if (!order.isEmpty()) {
      IndexOrder own = orderOf(listed);
      List<Column> given = own.given(order);
      ties = given.size() == own.varying(order).size() ? 0 : rows / found.groups(given);
    }
    return path(named, match.ranges() * shardsForOneRange(), rows, ties);
  }

  /** Where each value of the shard key is a range of its own, a range lies in one shard. */
  private double shardsForOneRange() {
    return routes(List.of()) ? 1 : shardsRead();
  }

  /** The join's values of the shard key go along, since they say which shard to ask. */
  private AccessPath lookup(TableIndex index, IndexMatch match, Collection<Column> joined) {
    List<Column> shardKey =
        keepIf(
            joined,
            column ->
                read.table().placement().columns().contains(read.scan().positions().get(column)));
    RelationEstimate found = passing(match.served());
    return path(
        new IndexRead(
            index.columns(),
            index.method(),
            ImmutableSet.copyOf(concat(match.lookupKeys(), shardKey)).asList(),
            ImmutableList.of()),
        match.ranges(),
        found.rows() / found.groups(match.lookupKeys()),
        0);
  }

  private AccessPath path(IndexRead named, double searches, double rows, double ties) {
    return new AccessPath(
        named,
        searches,
        rows,
        stored.width(read.scan().columns()),
        !requireNonNull(find(read.table(), named)).covers(read.scan().positions().values()),
        ties);
  }

  private IndexOrder orderOf(TableIndex index) {
    return new IndexOrder(
        firstColumnsOf(index),
        conditions,
        Filter.of(read.scan(), conditions.conjuncts()).properties()::isNeverNull);
  }

  private List<Column> firstColumnsOf(TableIndex index) {
    List<Column> columns = new ArrayList<>(index.columns().size());
    for (int position : index.columns()) {
      Column column = columnAt(position);
      if (column == null || !column.type().hasEquality()) {
        break;
      }
      columns.add(column);
    }
    return columns;
  }

  private @Nullable Column columnAt(int position) {
    return byPosition[position];
  }
}
