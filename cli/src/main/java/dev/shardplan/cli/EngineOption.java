package dev.shardplan.cli;

import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.embedded.RunningEngine;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code --engine} and {@code --master} options. */
final class EngineOption {
  enum Choice {
    EMBEDDED,
    SPARK
  }

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description = "embedded (the default) or spark.")
  private Choice choice = Choice.EMBEDDED;

  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "Spark's master; by default local[*].")
  private @Nullable String master;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  boolean isEmbedded() {
    return choice != Choice.SPARK;
  }

  /** The name of the engine's built-in profile. */
  String profile() {
    return isEmbedded() ? "generic" : "spark";
  }

  /** The cluster with this engine's profile, unless its state names an engine itself. */
  Cluster describe(Cluster cluster) {
    return isEmbedded() || cluster.toJson().has("engine")
        ? cluster
        : cluster.withState(cluster.toJson().put("engine", profile()));
  }

  RunningEngine start() {
    if (!isEmbedded()) {
      return ServiceLoader.load(RunningEngine.Starter.class).stream()
          .map(ServiceLoader.Provider::get)
          .filter(starter -> starter.name().equals(profile()))
          .findFirst()
          .orElseThrow(
              () ->
                  new ShardplanException(
                      "Spark is not on the class path; the shardplan script puts it there"))
          .start(master);
    }
    if (master != null) {
      throw new ParameterException(command.commandLine(), "--master needs --engine spark");
    }
    return new RunningEngine() {
      @Override
      public Function<Plan, QueryResult> executorFor(Cluster cluster) {
        return EmbeddedExecutor.forCluster(cluster)::run;
      }

      @Override
      public int tasksAtOnce() {
        return 1;
      }

      @Override
      public void close() {}
    };
  }
}
