package dev.shardplan.conformance.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shardplan.conformance.Reference;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Trials whose fault needs their very cluster and costs. A change of the generator moves them. */
class ReplayTest {
  @Test
  void aReductionDoesNotTestBigintsAgainstDoubles() throws SQLException {
    Trial.Batch batch = Trial.batch(-9164678928149363008L);
    Trial trial = batch.trials().get(16);
    assertThat(trial.sql()).contains("x2.a = x3.k", "x3.k = x1.f");
    try (Reference duckDb = Reference.duckDb()) {
      batch.loadInto(duckDb);
      assertThat(trial.agree(duckDb.query(trial.sql()), trial.runEveryWay())).isTrue();
    }
  }

  @Test
  void theRefereeSettlesAFullJoinOnWhichDuckDbIsWrong() throws SQLException {
    assumeTrue(Referee.isNamed(), "there is no referee");
    Trial.Batch batch = Trial.batch(8608282576531825301L);
    Trial trial = batch.trials().get(4);
    assertThat(trial.sql()).contains("FULL JOIN");
    try (Reference referee = Referee.connect()) {
      referee.execute(batch.script());
      assertThat(trial.agree(referee.query(Referee.restate(trial.sql())), trial.runEveryWay()))
          .isTrue();
    }
  }
}
