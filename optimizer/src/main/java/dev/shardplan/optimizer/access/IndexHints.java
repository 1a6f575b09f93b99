package dev.shardplan.optimizer.access;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.TableIndex;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.search.Hint;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The user's hints on indexes, as they bear on scans. */
public final class IndexHints {
  private IndexHints() {}

  /**
   * Refuses a hint that names no table of the query.
   *
   * @throws InvalidQueryException naming the hint
   */
  public static void checkFit(List<Hint> hints, Collection<TableRead> reads) {
    for (Hint.Index hint : Iterables.filter(hints, Hint.Index.class)) {
      if (!Iterables.any(reads, read -> names(hint, read.scan()))) {
        throw new InvalidQueryException(
            "the hint \"" + hint + "\" names no table that the query needs");
      }
    }
  }

  /** The only indexes that a scan may read, if a hint says so. */
  static Optional<List<TableIndex>> allowedFor(
      TableRead read, List<Hint> hints, List<TableIndex> indexes) {
    for (Hint.Index hint : Iterables.filter(hints, Hint.Index.class)) {
      if (names(hint, read.scan())) {
        List<Integer> positions = mapAll(hint.columns(), read.table()::positionOf);
        List<TableIndex> named = keepIf(indexes, index -> index.columns().equals(positions));
        if (named.isEmpty() && !positions.isEmpty()) {
          throw new InvalidQueryException(
              "the hint \"" + hint + "\" names no index that the engine can read");
        }
        return Optional.of(named);
      }
    }
    return Optional.empty();
  }

  private static boolean names(Hint.Index hint, Scan scan) {
    return Names.same(scan.alias(), hint.table()) || Names.same(scan.table().name(), hint.table());
  }
}
