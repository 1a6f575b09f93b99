package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * The rows that operators really gave, to correct the estimates of later plans. A count is named by
 * its tables and conditions, so it holds for any join order, and for any query that has the same
 * part. Like a statistic, it can change a plan's cost but never its rows. Immutable.
 *
 * <pre>{@code
 * Feedback feedback = Feedback.NONE.with(plan, node -> profile.of(node).map(Profile.Counts::rows));
 * optimizer = optimizer.withEstimator(feedback.correcting(RowEstimator.standard(cluster)));
 * }</pre>
 */
public final class Feedback {
  public static final Feedback NONE = new Feedback(ImmutableMap.of());

  private static final int VERSION = 1;

  private final ImmutableMap<ImmutableSortedSet<String>, Long> counts;

  private Feedback(ImmutableMap<ImmutableSortedSet<String>, Long> counts) {
    this.counts = counts;
  }

  /**
   * Reads a file that {@link #save} wrote.
   *
   * @throws InvalidInputException naming the file, the place in it and the fault
   */
  public static Feedback load(Path file) {
    try {
      return parse(TextFiles.read(file, InvalidInputException::new));
    } catch (InvalidInputException e) {
      throw e.inside(file.toString());
    }
  }

  /** Reads the text of such a file. */
  public static Feedback parse(String text) {
    JsonInput json =
        JsonInput.of(Json.parse(text, InvalidInputException::new), InvalidInputException::new);
    json.checkVersion(VERSION);
    ImmutableMap.Builder<ImmutableSortedSet<String>, Long> counts = ImmutableMap.builder();
    for (JsonInput count : json.allowing("version", "counts").get("counts").items()) {
      counts.put(
          ImmutableSortedSet.copyOf(
              mapAll(count.allowing("rows", "of").get("of").items(), JsonInput::text)),
          count.get("rows").count());
    }
    return new Feedback(counts.buildKeepingLast());
  }

  /** Replaces the file, atomically, with one count a line. */
  public void save(Path file) throws IOException {
    TextFiles.replace(
        file,
        counts.entrySet().stream()
            .map(
                count ->
                    "\n  "
                        + Json.print(
                            Json.object()
                                .put("rows", count.getValue())
                                .set("of", Json.array(count.getKey(), Json::value))))
            .collect(joining(",", "{\"version\": " + VERSION + ", \"counts\": [", "\n]}\n")));
  }

  /**
   * This feedback with the counts of a plan that has run. They replace older ones of the same rows.
   *
   * @param rows what an operator gave over all machines, if that was counted
   */
  public Feedback with(Plan plan, Function<PhysicalNode, Optional<Long>> rows) {
    return new Feedback(
        ImmutableMap.<ImmutableSortedSet<String>, Long>builder()
            .putAll(counts)
            .putAll(PlanCounts.of(plan, rows))
            .buildKeepingLast());
  }

  /** An estimator that gives these counts where they apply, and builds on them elsewhere. */
  public RowEstimator correcting(RowEstimator estimator) {
    return counts.isEmpty() ? estimator : new CorrectedEstimator(estimator, counts);
  }
}
