package dev.shardplan.conformance.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.conformance.Reference;
import dev.shardplan.conformance.Rows;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Random queries on random clusters give DuckDB's rows. See docs/testing.md. */
class RandomQueriesTest {
  /** A few products have millions of rows, which the heap cannot hold four times over. */
  private static final int MOST_ROWS = 100_000;

  /** A losing plan of a small result may still pass through billions. */
  private static final int MOST_SECONDS = 60;

  private enum Verdict {
    AGREES_WITH_DUCKDB,
    AGREES_WITH_REFEREE,
    UNANSWERED,
    TOO_MANY_ROWS,
    FAILS
  }

  private final Map<Verdict, Integer> verdicts = new EnumMap<>(Verdict.class);
  private final ScheduledExecutorService alarms = Executors.newSingleThreadScheduledExecutor();
  private int queries;
  private int withRows;
  private Reference duckDb;

  @BeforeProperty
  void open() throws SQLException {
    duckDb = Reference.duckDb();
    // Its join ordering can crash the JVM on these queries, and tables this small need none.
    duckDb.execute("PRAGMA disable_optimizer");
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(random -> random.nextLong() + Long.getLong("shardplan.seed", 0));
  }

  /** A long run should show all its failures, so they are printed here and asserted at the end. */
  @Property(seed = "2015", shrinking = ShrinkingMode.OFF)
  void noPlanChangesAnAnswer(@ForAll("seeds") long seed) throws SQLException {
    Trial.Batch batch = Trial.batch(seed);
    batch.loadInto(duckDb);
    for (Trial trial : batch.trials()) {
      Verdict verdict;
      Future<?> alarm =
          alarms.schedule(Thread.currentThread()::interrupt, MOST_SECONDS, TimeUnit.SECONDS);
      try {
        verdict = judge(trial, batch.script());
      } catch (CancellationException overdue) {
        verdict = Verdict.TOO_MANY_ROWS;
      } catch (AssertionError | RuntimeException e) {
        verdict = Verdict.FAILS;
        System.out.printf(
            "%nSeed %d/%d: %s%n%s%s;%n%s%n",
            seed,
            batch.trials().indexOf(trial),
            e,
            batch.script(),
            trial.sql(),
            Json.print(trial.cluster().toJson()));
      } finally {
        alarm.cancel(false);
        Thread.interrupted();
      }
      verdicts.merge(verdict, 1, Integer::sum);
      if (++queries % 5_000 == 0) {
        report();
      }
    }
  }

  @AfterProperty
  void noneFailed() throws SQLException {
    alarms.shutdownNow();
    duckDb.close();
    report();
    assertThat(verdicts).doesNotContainKey(Verdict.FAILS);
    assertThat(verdicts.getOrDefault(Verdict.UNANSWERED, 0)).isLessThan(queries / 100);
    assertThat(verdicts.getOrDefault(Verdict.TOO_MANY_ROWS, 0)).isLessThan(queries / 500);
    assertThat(withRows).isGreaterThan(queries / 3);
  }

  private void report() {
    System.out.printf("%d queries, %d with rows: %s%n", queries, withRows, verdicts);
  }

  private Verdict judge(Trial trial, String script) throws SQLException {
    Optional<List<List<Object>>> expected = askDuckDb(trial, script);
    boolean isRefereed = expected.isEmpty();
    if (isRefereed) {
      expected = referee(trial, script);
    }
    if (expected.isPresent() && expected.get().size() > MOST_ROWS) {
      return Verdict.TOO_MANY_ROWS;
    }
    List<List<Object>> actual = trial.runEveryWay();
    withRows += actual.isEmpty() ? 0 : 1;
    if (expected.isEmpty()) {
      return Verdict.UNANSWERED;
    }
    if (trial.agree(expected.get(), actual)) {
      return isRefereed ? Verdict.AGREES_WITH_REFEREE : Verdict.AGREES_WITH_DUCKDB;
    }
    List<List<Object>> settled = referee(trial, script).orElse(expected.get());
    if (!trial.agree(settled, actual)) {
      throw new AssertionError(Rows.difference(settled, actual));
    }
    return Verdict.AGREES_WITH_REFEREE;
  }

  private Optional<List<List<Object>>> askDuckDb(Trial trial, String script) throws SQLException {
    // Now and then its dense_rank crashes the JVM, which a long run would not survive.
    if (Referee.isNamed() && trial.sql().contains("dense_rank")) {
      return Optional.empty();
    }
    Optional<List<List<Object>>> rows = answer(duckDb, trial.sql());
    if (rows.isEmpty()) {
      // An internal error can leave DuckDB unusable.
      duckDb.close();
      open();
      duckDb.execute(script);
    }
    return rows;
  }

  private static Optional<List<List<Object>>> referee(Trial trial, String script)
      throws SQLException {
    if (!Referee.isNamed()) {
      return Optional.empty();
    }
    try (Reference referee = Referee.connect()) {
      referee.execute(script);
      return answer(referee, Referee.restate(trial.sql()));
    }
  }

  private static Optional<List<List<Object>>> answer(Reference reference, String sql) {
    try {
      return Optional.of(reference.firstRows(sql, MOST_ROWS + 1));
    } catch (SQLException refusal) {
      return Optional.empty();
    }
  }
}
