package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.json.Json;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Judges the trials of a range of seeds. It prints each failure and goes on. */
final class RandomRun {
  /** A losing plan of a small result may still pass through billions of rows. */
  private static final int MOST_SECONDS = 60;

  private static final int QUERIES_PER_REPORT = 5_000;

  private enum Verdict {
    AGREES,
    FAILS,
    UNANSWERED,
    SKIPPED
  }

  private final Multiset<Verdict> verdicts = ConcurrentHashMultiset.create();
  private final Multiset<Kind> kindsWithRows = ConcurrentHashMultiset.create();
  private final AtomicInteger queries = new AtomicInteger();
  private final AtomicInteger withRows = new AtomicInteger();
  private final ScheduledExecutorService alarms = Executors.newSingleThreadScheduledExecutor();

  private RandomRun() {}

  /** Takes the first seed, the number of seeds, and the number of threads. */
  public static void main(String[] arguments) throws InterruptedException, ExecutionException {
    of(Long.parseLong(arguments[0]), Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]))
        .assertPassed();
  }

  static RandomRun of(long firstSeed, int seeds, int threads)
      throws InterruptedException, ExecutionException {
    RandomRun run = new RandomRun();
    AtomicLong next = new AtomicLong(firstSeed);
    Callable<Void> worker =
        () -> {
          try (Referee referee = new Referee()) {
            for (long seed = next.getAndIncrement();
                seed < firstSeed + seeds;
                seed = next.getAndIncrement()) {
              run.judgeBatch(seed, referee);
            }
          }
          return null;
        };
    ExecutorService workers = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Void> done : workers.invokeAll(Collections.nCopies(threads, worker))) {
        done.get();
      }
    } finally {
      workers.shutdownNow();
      run.alarms.shutdownNow();
      System.out.println(run);
    }
    return run;
  }

  void assertPassed() {
    assertThat(verdicts.count(Verdict.FAILS)).as("failures").isZero();
    assertThat(verdicts.count(Verdict.UNANSWERED)).isLessThanOrEqualTo(queries.get() / 100);
    assertThat(verdicts.count(Verdict.SKIPPED)).isLessThanOrEqualTo(queries.get() / 500);
    assertThat(withRows.get()).isGreaterThan(queries.get() / 3);
  }

  /** How many results with rows had a column of this kind. */
  int resultsWith(Kind kind) {
    return kindsWithRows.count(kind);
  }

  private void judgeBatch(long seed, Referee referee) throws SQLException {
    Trial.Batch batch = Trial.batch(seed);
    referee.load(batch);
    for (Trial trial : batch.trials()) {
      String name = "Seed " + seed + "/" + batch.trials().indexOf(trial);
      Future<?> alarm =
          alarms.schedule(Thread.currentThread()::interrupt, MOST_SECONDS, TimeUnit.SECONDS);
      try {
        verdicts.add(judge(name, trial, referee));
      } catch (CancellationException overdue) {
        System.out.println(name + " is skipped: its plans run too long");
        verdicts.add(Verdict.SKIPPED);
      } catch (AssertionError | RuntimeException e) {
        verdicts.add(Verdict.FAILS);
        System.out.printf(
            "%n%s fails: %s%n%s%s;%n%s%n",
            name,
            e instanceof AssertionError ? e.getMessage() : Throwables.getStackTraceAsString(e),
            batch.script(),
            trial.sql(),
            Json.print(trial.cluster().toJson()));
      } finally {
        alarm.cancel(false);
        Thread.interrupted();
      }
      if (queries.incrementAndGet() % QUERIES_PER_REPORT == 0) {
        System.out.println(this);
      }
    }
  }

  private Verdict judge(String name, Trial trial, Referee referee) {
    List<List<Object>> expected;
    try {
      expected = referee.answer(trial);
    } catch (SQLException refusal) {
      System.out.println(name + " is unanswered: " + refusal.getMessage());
      trial.runEveryWay();
      return Verdict.UNANSWERED;
    }
    if (expected.size() > Referee.MOST_ROWS) {
      System.out.println(name + " is skipped: it has too many rows");
      return Verdict.SKIPPED;
    }
    List<List<Object>> actual = trial.runEveryWay();
    if (!trial.agree(expected, actual)) {
      throw new AssertionError(trial.difference(expected, actual));
    }
    if (!actual.isEmpty()) {
      withRows.incrementAndGet();
      kindsWithRows.addAll(mapAll(trial.columns(), Value::kind));
    }
    return Verdict.AGREES;
  }

  @Override
  public String toString() {
    return "%s queries: %d agree (%s with rows), %d fail, %d unanswered, %d skipped"
        .formatted(
            queries,
            verdicts.count(Verdict.AGREES),
            withRows,
            verdicts.count(Verdict.FAILS),
            verdicts.count(Verdict.UNANSWERED),
            verdicts.count(Verdict.SKIPPED));
  }
}
