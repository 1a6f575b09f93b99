package dev.shardplan.cli;

import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --feedback} option: counts of earlier runs, which correct the estimates. */
final class FeedbackOption {
  @Option(
      names = "--feedback",
      paramLabel = "FILE",
      description = "Plan with the actual row counts that run --save-feedback wrote.")
  private @Nullable Path file;

  Optimizer applyTo(Optimizer optimizer) {
    return file == null
        ? optimizer
        : optimizer.withEstimator(
            Feedback.load(file).correcting(RowEstimator.standard(optimizer.cluster())));
  }
}
