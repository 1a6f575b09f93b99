package dev.shardplan.cluster.adapter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What the sources of one query keep open between its scans, so that all scans of a database see
 * the same rows. Whoever runs the query closes it. The scans of one snapshot run on one thread at a
 * time.
 */
public final class Snapshots implements AutoCloseable {
  /** One view of a source's rows, such as an open transaction. */
  public interface Snapshot extends AutoCloseable {
    @Override
    void close();
  }

  private final Map<Object, Snapshot> open;
  private final boolean isBrief;
  private final boolean isLast;

  /** Holds nothing until a scan asks. */
  public Snapshots() {
    this(new HashMap<>(), false, false);
  }

  private Snapshots(Map<Object, Snapshot> open, boolean isBrief, boolean isLast) {
    this.open = open;
    this.isBrief = isBrief;
    this.isLast = isLast;
  }

  /** These same snapshots, for a scan of which {@link #isBrief} and {@link #isLast} are known. */
  public Snapshots forScan(boolean brief, boolean last) {
    return new Snapshots(open, brief, last);
  }

  /** Whether the scan is expected to touch few rows. That is no promise. */
  public boolean isBrief() {
    return isBrief;
  }

  /** Whether no later scan will need the snapshot that this one reads. */
  public boolean isLast() {
    return isLast;
  }

  /**
   * The query's snapshot of a source, which the first scan to ask for it takes.
   *
   * @param key the table's {@link ScannableTable#snapshotKey}
   */
  public <T extends Snapshot> T of(Object key, Class<T> type, Supplier<T> take) {
    synchronized (open) {
      return type.cast(open.computeIfAbsent(key, unused -> take.get()));
    }
  }

  /** Closes a snapshot that no further scan needs. */
  public void release(Object key) {
    Snapshot snapshot;
    synchronized (open) {
      snapshot = open.remove(key);
    }
    if (snapshot != null) {
      snapshot.close();
    }
  }

  @Override
  public void close() {
    List<Object> keys;
    synchronized (open) {
      keys = List.copyOf(open.keySet());
    }

    RuntimeException failure = null;
    for (Object key : keys) {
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
