package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.cost.rows.guesses.Guess;
import dev.shardplan.cost.rows.guesses.Guesses;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The q-errors of the standard estimator, and those that it would have without each guess. */
final class GuessEffects {
  /** Estimates the same joins, in the same order, with any estimator. */
  interface Joins {
    QErrors errors(RowEstimator estimator) throws IOException, SQLException;
  }

  private final QErrors standard = new QErrors();
  private final Map<String, QErrors> without = new LinkedHashMap<>();

  static GuessEffects of(Cluster cluster, Joins joins) throws IOException, SQLException {
    GuessEffects effects = new GuessEffects();
    effects.standard.addAll(joins.errors(RowEstimator.standard(cluster)));
    for (Guess guess : Guesses.STANDARD) {
      effects.without.put(
          guess.getClass().getSimpleName(),
          joins.errors(
              RowEstimator.standard(cluster, keepIf(Guesses.STANDARD, other -> other != guess))));
    }
    effects.without.put("any guess", joins.errors(RowEstimator.standard(cluster, List.of())));
    return effects;
  }

  void addAll(GuessEffects more) {
    standard.addAll(more.standard);
    more.without.forEach(
        (name, errors) -> without.computeIfAbsent(name, unused -> new QErrors()).addAll(errors));
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(standard.labelled("Shardplan"));
    without.forEach(
        (name, errors) ->
            text.append(
                "%n%s  the guess helps %s, harms %s"
                    .formatted(
                        errors.labelled("  without " + name),
                        standard.countBetterThan(errors),
                        errors.countBetterThan(standard))));
    return text.toString();
  }
}
