package dev.shardplan.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Watches a thread that waits inside a driver, where it notices neither an interrupt nor a server
 * that will never answer, and ends the wait in both cases.
 */
final class Watch implements AutoCloseable {
  private static final int TICK_MILLIS = 100;
  private static final ThreadFactory DAEMONS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("shardplan-watch-%d").build();
  private static final ScheduledThreadPoolExecutor CLOCK = newClock();

  /** Stopping and probing may block, which the clock must not. */
  private static final Executor HELPERS = Executors.newCachedThreadPool(DAEMONS);

  /** A call into a driver. */
  @FunctionalInterface
  interface Call<T extends @Nullable Object> {
    T make() throws SQLException;
  }

  /** Tells a long query from a lost one. */
  interface Probe {
    /** How long a silence may last before it is looked into, and again after that. */
    Duration interval();

    /** Why no answer will come, if none will, for a wait that was probed so often before. */
    Optional<String> diagnose(int earlierProbes);
  }

  /** One call. Only the clock counts its ticks. */
  private static final class Wait {
    final Thread thread = Thread.currentThread();
    long ticks;
    int probes;
  }

  private final Runnable stop;
  private final @Nullable Probe probe;
  private final Future<?> ticking;
  private final AtomicBoolean isStopping = new AtomicBoolean();
  private final AtomicBoolean isProbing = new AtomicBoolean();
  private volatile @Nullable Wait current;
  private volatile @Nullable String diagnosis;
  private boolean hasStopped;

  /**
   * Starts to watch.
   *
   * @param stop makes the call fail; it runs on another thread
   */
  Watch(Runnable stop, @Nullable Probe probe) {
    this.stop = stop;
    this.probe = probe;
    ticking = CLOCK.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
  }

  private static ScheduledThreadPoolExecutor newClock() {
    ScheduledThreadPoolExecutor clock = new ScheduledThreadPoolExecutor(1, DAEMONS);
    clock.setRemoveOnCancelPolicy(true);
    clock.setKeepAliveTime(1, SECONDS);
    clock.allowCoreThreadTimeOut(true);
    return clock;
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the query's thread was interrupted");
    }
  }

  <T extends @Nullable Object> T during(Call<T> call) throws SQLException {
    checkInterrupt();
    current = new Wait();
    try {
      return call.make();
    } catch (SQLException e) {
      checkInterrupt();
      throw diagnosis == null ? e : new SQLException(diagnosis, e);
    } finally {
      current = null;
    }
  }

  /** Whether a call was stopped, or is about to be. Between calls, the answer is final. */
  synchronized boolean hasStopped() {
    return hasStopped;
  }

  /** A call that has ended is not stopped: by then the connection may serve another query. */
  private synchronized boolean mayStop(Wait wait) {
    boolean isWaiting = wait.equals(current);
    hasStopped |= isWaiting;
    return isWaiting;
  }

  private void tick() {
    Wait wait = current;
    if (wait == null) {
      return;
    }
    wait.ticks++;
    if (wait.thread.isInterrupted() && mayStop(wait)) {
      runAlone(isStopping, stop);
    } else if (probe != null
        && wait.ticks % Math.max(1, probe.interval().toMillis() / TICK_MILLIS) == 0) {
      runAlone(isProbing, () -> examine(probe, wait));
    }
  }

  private void examine(Probe prober, Wait wait) {
    Optional<String> found = prober.diagnose(wait.probes++);
    if (found.isPresent() && mayStop(wait)) {
      diagnosis = found.get();
      stop.run();
    }
  }

  private static void runAlone(AtomicBoolean isRunning, Runnable task) {
    if (isRunning.compareAndSet(false, true)) {
      HELPERS.execute(
          () -> {
            try {
              task.run();
            } finally {
              isRunning.set(false);
            }
          });
    }
  }

  @Override
  public void close() {
    ticking.cancel(false);
  }
}
