package dev.shardplan.cluster.adapter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What the sources of one query keep open between its scans, so that all scans of a database see
 * the same rows. Whoever runs the query closes it. Its scans run on one thread at a time.
 */
public final class Snapshots implements AutoCloseable {
  /** One view of a source's rows, such as an open transaction. */
  public interface Snapshot extends AutoCloseable {
    @Override
    void close();
  }

  private final Map<Object, Snapshot> open = new HashMap<>();

  /** Holds nothing until a scan asks. */
  public Snapshots() {}

  /**
   * The query's snapshot of a source, which the first scan to ask for it takes.
   *
   * @param key the table's {@link ScannableTable#snapshotKey}
   */
  public synchronized <T extends Snapshot> T of(Object key, Class<T> type, Supplier<T> take) {
    return type.cast(open.computeIfAbsent(key, unused -> take.get()));
  }

  /** Closes a snapshot that no further scan needs. */
  public synchronized void release(Object key) {
    Snapshot snapshot = open.remove(key);
    if (snapshot != null) {
      snapshot.close();
    }
  }

  @Override
  public synchronized void close() {
    RuntimeException failure = null;
    for (Object key : List.copyOf(open.keySet())) {
      try {
        release(key);
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
