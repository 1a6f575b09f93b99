package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.access.AccessPath;
import dev.shardplan.optimizer.access.AccessPaths;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scan that is asked for the keys which a join gives it, through one index. */
public final class Lookup {
  /** Batching a key, or matching a fetched row with the batch. */
  private static final int OPERATIONS_PER_ROW = 15;

  private final Candidate scan;
  private final ScanPrice price;
  private final AccessPaths paths;
  private final AccessPath perKey;
  private final boolean isRouted;

  /** The share of the rows that the index finds which pass the rest of the filter. */
  private final double passing;

  private Lookup(Candidate scan, AccessPaths paths, AccessPath perKey) {
    this.scan = scan;
    this.price = (ScanPrice) scan.price();
    this.paths = paths;
    this.perKey = perKey;
    List<Column> keys = requireNonNull(perKey.index()).lookupKeys();
    this.isRouted = paths.routes(keys);
    this.passing = paths.shareLeftByFilter(requireNonNull(perKey.index()));
  }

  /** The ways to ask a scan for values of these columns; none for any other operator. */
  public static List<Lookup> of(Candidate scan, Collection<Column> joined) {
    AccessPaths paths = ScanPrice.indexesOf(scan);
    return paths == null
        ? List.of()
        : mapAll(paths.forKeys(joined), path -> new Lookup(scan, paths, path));
  }

  /** That of a scan which names its lookup keys, or else null. */
  public static @Nullable Lookup named(Candidate scan) {
    return scan.operator() instanceof Operator.Scan read
            && !read.lookupKeys().isEmpty()
            && scan.price() instanceof ScanPrice price
            && price.paths() != null
        ? new Lookup(scan, price.paths(), price.paths().named(read.index()))
        : null;
  }

  /** How many of a join's rows each show a row of the table that is looked up. */
  public static double matchesOf(JoinKind kind, Operator.Side table, double outputRows) {
    return kind == JoinKind.INNER || table == Operator.Side.LEFT ? outputRows : 0;
  }

  /** The scan as the input of a lookup join. */
  public Candidate asInput() {
    return price.reading(perKey, 1, scan);
  }

  /** The scan below a runtime filter, which has so many keys on each machine. */
  public Candidate belowFilter(double keys, double fraction) {
    double rows = paths.filtered().rows() * fraction;
    // A share of 1 would stand for a lookup that its join pays for.
    return price.reading(read(keys, rows, true), Math.min(fraction, Math.nextDown(1.0)), scan);
  }

  /**
   * The price of the join with its lookups.
   *
   * @param matches the rows that the lookups are known to give, at the least
   * @param areKeysCopied whether each machine has all keys, and not just those of its own shards
   */
  public double seconds(
      Spread on,
      double keys,
      double matches,
      double outputRows,
      boolean areKeysCopied,
      Meter meter) {
    AccessPath read = read(keys, matches, areKeysCopied);
    double batched = keys * (areKeysCopied ? on.machines().size() : 1);
    return price.secondsOf(read, on, meter)
        + price
            .model()
            .evaluate(on, batched + fetched(keys, matches) + outputRows, OPERATIONS_PER_ROW, meter);
  }

  /** The rows that the scan gives. */
  double fetched(double keys, double matches) {
    return Math.max(Math.max(1, matches), keys * perKey.rows() * passing);
  }

  private AccessPath read(double keys, double matches, boolean areKeysCopied) {
    double shardsAsked =
        isRouted
            ? 1
            : areKeysCopied || scan.partitioning().isReplicated()
                ? paths.shardsRead()
                : (double) paths.shardsRead() / scan.spread().machines().size();
    return perKey.scaled(keys * shardsAsked, Math.max(keys, matches / perKey.rows()));
  }
}
