package dev.shardplan.catalyst;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.catalyst.statistics.Profile;
import dev.shardplan.catalyst.statistics.Profiles;
import dev.shardplan.catalyst.translation.PlanWriter;
import dev.shardplan.catalyst.translation.Region;
import dev.shardplan.catalyst.translation.SampledEstimator;
import dev.shardplan.catalyst.translation.Shapes;
import dev.shardplan.catalyst.translation.SourceTable;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.optimizer.search.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Prices a region as Spark would run it, plans it, and takes our plan if that is clearly cheaper.
 * One serves one query.
 */
final class RegionPlanner {

  private final SparkSession spark;
  private final Options options;
  private final Profiles known;
  private final UnaryOperator<Optimizer> adjustment;
  private final long deadline;
  private final Supplier<Optional<Cluster>> state;

  RegionPlanner(
      SparkSession spark, Options options, Profiles known, UnaryOperator<Optimizer> adjustment) {
    this.spark = spark;
    this.options = options;
    this.known = known;
    this.adjustment = adjustment;
    this.deadline = System.nanoTime() + options.deadline().toNanos();
    this.state = Suppliers.memoize(() -> options.state().map(Cluster::load));
  }

  /** Our plan or the very region, with its verdict. */
  LogicalPlan plan(LogicalPlan original)
      throws ExecutionException, InterruptedException, TimeoutException {
    if (Shapes.bytesRead(original) < options.leastBytes()) {
      return Verdict.left("its tables are too small for a better plan to pay").on(original);
    }
    Region region = new Region(original);
    Map<SourceTable, Profile> profiles = profilesOf(region);
    SQLConf settings = options.settings();
    Executors executors = Executors.of(spark.sparkContext());
    Cluster cluster =
        RegionCluster.of(
            new Keys(region, state.get().orElse(null)),
            profiles,
            SparkPrices.machines(executors, options.network()),
            SparkPrices.engine(settings));
    SampledEstimator estimator =
        new SampledEstimator(RowEstimator.standard(cluster), region, profiles);

    Optimizer fixed =
        Optimizer.forCluster(cluster)
            .withEstimator(estimator)
            .withoutPricedRewrites()
            .withCostModel(SparkPrices.ofSparksPlan(cluster, settings));
    for (Hint hint : region.sparksChoices()) {
      fixed = fixed.withHint(hint);
    }
    double before = ExchangeReuse.seconds(fixed.optimize(region.asWritten(cluster)));

    Trace ours =
        adjustment
            .apply(
                Optimizer.forCluster(cluster)
                    .withEstimator(estimator)
                    .withCostModel(SparkPrices.ofOurPlans(cluster, settings))
                    // Spark sorts to group if a group must hold a text, as a carried key would be
                    // held.
                    .withoutRule("reduce grouping keys")
                    .withDeadline(timeLeft()))
            .trace(region.query(cluster));
    timeLeft();
    double after = ExchangeReuse.seconds(ours.plan());
    String prices =
        "priced at %s, and Spark's at %s".formatted(Units.seconds(after), Units.seconds(before));
    if (!(after <= before * (1 - options.leastGain()))) {
      return Verdict.left("our plan is " + prices).on(original);
    }
    return new Verdict(
            "Changed: our plan is " + prices + ". " + changes(ours), PlanText.of(ours.plan()))
        .on(PlanWriter.write(ours.plan(), estimator, executors.mostBroadcastBytes()));
  }

  /** All samples are drawn at once. */
  private Map<SourceTable, Profile> profilesOf(Region region)
      throws ExecutionException, InterruptedException, TimeoutException {
    Map<SourceTable, Future<Profile>> started =
        Maps.toMap(
            region.tables(),
            table ->
                known.of(
                    spark,
                    table.input(),
                    region.columnsRead(table),
                    region.isTestedByFunctions(table)));
    Map<SourceTable, Profile> profiles = new LinkedHashMap<>();
    for (Map.Entry<SourceTable, Future<Profile>> table : started.entrySet()) {
      profiles.put(
          table.getKey(), table.getValue().get(timeLeft().toNanos(), TimeUnit.NANOSECONDS));
    }
    return profiles;
  }

  @CanIgnoreReturnValue
  private Duration timeLeft() throws TimeoutException {
    long left = deadline - System.nanoTime();
    if (left <= 0) {
      throw new TimeoutException();
    }
    return Duration.ofNanos(left);
  }

  private static String changes(Trace ours) {
    List<String> changes = new ArrayList<>(List.of("join order and broadcasts"));
    ours.variants().stream()
        .filter(variant -> variant.isKept() && !variant.name().startsWith("the query"))
        .map(Trace.Variant::name)
        .distinct()
        .forEach(changes::add);
    if (Iterables.any(ours.plan().nodes(), PhysicalNode::isRuntimeFilter)) {
      changes.add("runtime filters");
    }
    return "It has: " + String.join("; ", changes) + ".";
  }
}
