package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.conformance.Rows;
import dev.shardplan.conformance.ThroughSubstrait;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

/** Random queries, and their plans on random clusters, keep their rows through Substrait. */
class SubstraitRandomTest {
  private static final int BATCHES_PER_TRY = Integer.getInteger("shardplan.substrait.batches", 1);

  /** A column that holds an interval or a decimal without a precision is refused. */
  private static final List<Kind> WRITTEN_KINDS =
      keepIf(
          Kind.FEATURED,
          kind ->
              !kind.type.contains(part -> part.equals(Type.DECIMAL) || part.equals(Type.INTERVAL)));

  /**
   * Many queries are refused, as they recurse, call a table function, show a value as text or guard
   * a subquery by a lateral join.
   */
  private static final int LEAST_WRITTEN = 225 * BATCHES_PER_TRY;

  private final ThroughSubstrait trip = new ThroughSubstrait();
  private final List<String> failures = new ArrayList<>();
  private int queries;

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "87", tries = 28, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void whatIsWrittenReadsBackWithTheSameRows(@ForAll("seeds") long seed) {

    for (long batch = seed; batch < seed + BATCHES_PER_TRY; batch++) {
      for (Trial trial : Trial.batch(batch, WRITTEN_KINDS).trials()) {
        check(batch, withOneScale(trial));
      }
    }
  }

  /** In Substrait, decimals that meet take one scale, as docs/substrait.md says. */
  private static Trial withOneScale(Trial trial) {
    return new Trial(
        trial.cluster(),
        trial.optimizer(),
        trial.sql(),
        trial.query(),
        mapAll(
            trial.columns(),
            column ->
                column.kind().type.kind() == Type.Kind.DECIMAL ? column.anyOfEquals() : column),
        trial.isOrdered());
  }

  private void check(long seed, Trial trial) {
    LogicalPlan query = trial.query().get();
    List<List<Object>> expected = trial.run(trial.optimizer().optimize(query));
    queries++;
    try {
      for (List<List<Object>> actual : trip.answers(query, trial.optimizer())) {
        assertThat(trial.agree(expected, actual))
            .as(() -> Rows.difference(expected, actual))
            .isTrue();
      }
    } catch (AssertionError | RuntimeException e) {
      failures.add("seed %d: %s%n  %s%n".formatted(seed, trial.sql(), e));
    }
  }

  @AfterProperty
  void nothingFailedAndEnoughWasWritten() {
    trip.assertWrote(queries + " random queries", LEAST_WRITTEN, LEAST_WRITTEN);
    assertThat(failures).isEmpty();
  }
}
