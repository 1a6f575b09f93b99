package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Stats;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Engine.Rate;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.embedded.RunningEngine;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The rates at which the cost model best explains the times of the {@link MicroQueries}.
 *
 * <p>A plan's price is a sum of amounts of work, each times its rate. Raising one rate a little and
 * pricing again shows that amount, so nothing here repeats the model's formulas.
 *
 * @param profile the built-in profile of the engine that was measured
 */
public record Calibration(
    String profile, ImmutableList<Timing> timings, ImmutableMap<Rate, Double> rates) {
  /** Enough rows for each task that Spark's work outweighs its start. */
  public static final int ROWS_FOR_SPARK = 1_500_000;

  private static final int RUNS = 3;
  private static final double NUDGE = 1e-4;

  /**
   * How firmly a rate keeps its usual proportion to the others where the times say little of it.
   */
  private static final double STIFFNESS = 0.02;

  /**
   * One micro-query.
   *
   * @param work how many units of each rate its plan takes
   */
  public record Timing(String name, double seconds, ImmutableMap<Rate, Double> work) {
    double priceAt(Map<Rate, Double> rates) {
      return work.entrySet().stream()
          .mapToDouble(amount -> amount.getValue() * requireNonNull(rates.get(amount.getKey())))
          .sum();
    }
  }

  /**
   * Runs the micro-queries, and fits the rates to their times.
   *
   * @param rows the largest table's rows for each task that runs at once
   * @param scratch a folder for generated files, which are removed afterwards
   */
  public static Calibration measure(RunningEngine engine, String profile, int rows, Path scratch) {
    try {
      Path folder = Files.createTempDirectory(scratch, "shardplan-calibration").toAbsolutePath();
      try {
        ImmutableList<Timing> timings =
            time(engine, profile, MicroQueries.tables((long) rows * engine.tasksAtOnce(), folder));
        return new Calibration(profile, timings, fit(timings));
      } finally {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (IOException | SQLException e) {
      throw new ShardplanException("cannot write generated rows in " + scratch + ": " + e, e);
    }
  }

  /** Disks and links are made free, so that the rates get the blame. */
  static Cluster clusterOf(String profile, int machines, ArrayNode tables) {
    ObjectNode state = Json.object().put("engine", profile).set("tables", tables);
    state
        .putArray("machines")
        .addObject()
        .put("name", "task")
        .put("count", machines)
        .put("cores", 1)
        .put("ram", "1 TB")
        .put("network", "1 TB/s")
        .putObject("disk")
        .put("read", "1 TB/s")
        .put("write", "1 TB/s")
        .put("seek", "1 us");
    return Cluster.of(state, Path.of(""));
  }

  private static ImmutableList<Timing> time(
      RunningEngine engine, String profile, ArrayNode tables) {
    // It takes two machines to send a row.
    int machines = Math.max(2, engine.tasksAtOnce());
    Cluster cluster = clusterOf(profile, machines, tables);
    Function<Plan, QueryResult> executor = engine.executorFor(cluster);
    Map<String, Double> fastest = new HashMap<>();
    for (int run = 0; run < RUNS; run++) {
      MicroQueries.ALL.forEach(
          (name, sql) ->
              fastest.merge(
                  name,
                  executor.apply(plan(cluster, sql)).profile().seconds()
                      * engine.tasksAtOnce()
                      / machines,
                  Math::min));
    }
    return mapAll(
        MicroQueries.ALL.entrySet(),
        query ->
            new Timing(
                query.getKey(),
                requireNonNull(fastest.get(query.getKey())),
                work(cluster, query.getValue())));
  }

  private static Plan plan(Cluster cluster, String sql) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
  }

  static ImmutableMap<Rate, Double> work(Cluster cluster, String sql) {
    double price = plan(cluster, sql).estimate().seconds();
    return Maps.toMap(
        EnumSet.allOf(Rate.class),
        rate -> {
          double usual = cluster.engine().seconds(rate);
          ObjectNode state = cluster.toJson();
          engineIn(state).putObject("rates").put(Names.of(rate), usual * (1 + NUDGE));
          return Math.max(0, plan(cluster.withState(state), sql).estimate().seconds() - price)
              / (usual * NUDGE);
        });
  }

  /** Scales one rate at a time, by ever finer steps, while that lessens the misfit. */
  static ImmutableMap<Rate, Double> fit(List<Timing> timings) {
    Map<Rate, Double> rates =
        new EnumMap<>(Maps.toMap(EnumSet.allOf(Rate.class), Engine.GENERIC::seconds));
    for (double step = 2; step > 1.001; ) {
      boolean improved = false;
      for (Rate rate : Rate.values()) {
        for (double factor : new double[] {step, 1 / step}) {
          Map<Rate, Double> tried = new EnumMap<>(rates);
          tried.merge(rate, factor, (seconds, by) -> seconds * by);
          if (misfit(timings, tried) < misfit(timings, rates)) {
            rates = tried;
            improved = true;
          }
        }
      }
      step = improved ? step : Math.sqrt(step);
    }
    return ImmutableMap.copyOf(rates);
  }

  /** In logarithms, so that a quick query counts as much as a slow one. */
  private static double misfit(List<Timing> timings, Map<Rate, Double> rates) {
    double[] slowdowns =
        rates.entrySet().stream()
            .filter(
                rate -> rate.getKey() != Rate.START_FRAGMENT && rate.getKey() != Rate.START_SCAN)
            .mapToDouble(rate -> Math.log(rate.getValue() / Engine.GENERIC.seconds(rate.getKey())))
            .toArray();
    return timings.stream()
            .mapToDouble(timing -> Math.pow(Math.log(timing.priceAt(rates) / timing.seconds()), 2))
            .sum()
        + STIFFNESS * Stats.of(slowdowns).populationVariance() * slowdowns.length;
  }

  /** The cluster with these rates. What its state says the engine can run stays. */
  public Cluster recordIn(Cluster cluster) {
    ObjectNode state = cluster.toJson();
    if (!state.has("engine")) {
      state.put("engine", profile);
    }
    ObjectNode recorded = engineIn(state).putObject("rates");
    rates.forEach((rate, seconds) -> recorded.put(Names.of(rate), text(seconds)));
    return cluster.withState(state);
  }

  /** The state's engine, turned into an object if it was a profile's name. */
  private static ObjectNode engineIn(ObjectNode state) {
    JsonNode engine = state.get("engine");
    return engine instanceof ObjectNode object
        ? object
        : state.putObject("engine").set("profile", engine);
  }

  static String text(double seconds) {
    boolean isLong = seconds >= 1e-4;
    return BigDecimal.valueOf(seconds * (isLong ? 1e3 : 1e9))
            .round(new MathContext(3))
            .stripTrailingZeros()
            .toPlainString()
        + (isLong ? " ms" : " ns");
  }
}
