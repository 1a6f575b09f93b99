package dev.shardplan.conformance.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

/** Random queries on random clusters give PostgreSQL's rows. See docs/testing.md. */
class RandomQueriesTest {
  static final int SEEDS = 100;

  @Test
  void noPlanChangesAnAnswer() throws InterruptedException, ExecutionException {
    Referee.assumeServer();
    RandomRun run =
        RandomRun.of(
            Long.getLong("shardplan.seed", 0), Integer.getInteger("shardplan.seeds", SEEDS), 1);
    run.assertPassed();
    assertThat(Kind.values()).allMatch(kind -> run.resultsWith(kind) > 0);
  }
}
