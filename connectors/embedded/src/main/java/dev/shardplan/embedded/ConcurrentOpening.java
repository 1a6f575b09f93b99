package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens several streams at the same time. No other thread is at work once it returns. */
final class ConcurrentOpening {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("shardplan-shard-%d").build());

  private ConcurrentOpening() {}

  /**
   * The streams' rows, one stream after another. One that could not be opened fails in its turn,
   * which a limit may spare.
   */
  static Stream<Row> rows(List<Supplier<Stream<Row>>> openers) {
    if (openers.size() == 1) {
      return openers.get(0).get();
    }
    List<Opening> all = mapAll(openers, Opening::new);
    List<Opening> others = all.subList(1, all.size());
    others.forEach(THREADS::execute);
    all.get(0).run();
    boolean isInterrupted = false;
    try {
      if (all.get(0).failure == null) {
        for (Opening other : others) {
          other.ended.await();
        }
      }
    } catch (InterruptedException e) {
      isInterrupted = true;
    }
    others.forEach(Opening::stop);
    others.forEach(other -> Uninterruptibles.awaitUninterruptibly(other.ended));
    Stream<Row> rows = RowStreams.inTurn(all, Opening::rows);
    for (Opening opening : all) {
      rows = rows.onClose(opening::close);
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
      rows.close();
      throw RowStreams.interrupted();
    }
    return rows;
  }

  private static final class Opening implements Runnable {
    private final Supplier<Stream<Row>> opener;
    private final CountDownLatch ended = new CountDownLatch(1);
    private @Nullable Stream<Row> rows;
    private @Nullable Throwable failure;
    private @Nullable Thread thread;
    private boolean isStopped;

    Opening(Supplier<Stream<Row>> opener) {
      this.opener = opener;
    }

    @Override
    public void run() {
      try {
        runOn(Thread.currentThread());
        rows = opener.get();
      } catch (RuntimeException | Error e) {
        failure = e;
      } finally {
        runOn(null);
        ended.countDown();
      }
    }

    private synchronized void runOn(@Nullable Thread runner) {
      thread = runner;
      if (runner != null && isStopped) {
        throw RowStreams.interrupted();
      }
    }

    synchronized void stop() {
      isStopped = true;
      if (thread != null) {
        thread.interrupt();
      }
    }

    Stream<Row> rows() {
      if (failure != null) {
        Throwables.throwIfUnchecked(failure);
      }
      return requireNonNull(rows);
    }

    void close() {
      if (rows != null) {
        rows.close();
      }
    }
  }
}
