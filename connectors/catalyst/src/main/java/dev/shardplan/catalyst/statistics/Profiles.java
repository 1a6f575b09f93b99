package dev.shardplan.catalyst.statistics;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Range;
import com.google.common.util.concurrent.Futures;
import dev.shardplan.catalyst.trees.Declined;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.logical.statsEstimation.EstimationUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.AtomicType;

/**
 * Finds the profiles of inputs, and keeps the sampled ones for as long as their rows stay the same.
 * Thread-safe.
 */
public final class Profiles {
  private static final int MOST_KEPT = 200;

  /**
   * A table that is asked for more columns is sampled again: with all of them, unless it has more
   * than this.
   */
  private static final int MOST_SAMPLED_UNASKED = 64;

  /** A sample that is being drawn, or has been. */
  private record Job(
      Set<String> columns, Future<Supplier<Sample>> sample, Supplier<Profile> profile) {
    boolean hasFailed() {
      try {
        if (sample.isDone()) {
          Futures.getDone(sample);
        }
        return false;
      } catch (ExecutionException | CancellationException failure) {
        return true;
      }
    }
  }

  /** Soft, so that the driver's own needs come first. */
  private final Cache<Object, Job> jobs =
      CacheBuilder.newBuilder().maximumSize(MOST_KEPT).softValues().build();

  /**
   * Starts what is needed to know the columns. A job that is not waited for goes on, and serves
   * later queries.
   *
   * @param needsSample whether the query tests the input in a way that the catalog's figures say
   *     nothing about
   */
  public Future<Profile> of(
      SparkSession spark, Input input, List<Attribute> columns, boolean needsSample) {
    Optional<Statistics> declared = declaredOf(input);
    OptionalDouble rows =
        declared
            .flatMap(known -> optional(known.rowCount()))
            .map(count -> OptionalDouble.of(count.doubleValue()))
            .orElse(OptionalDouble.empty());
    Map<String, ColumnStat> analyzed = new HashMap<>();
    for (Attribute column : columns) {
      declared
          .flatMap(known -> optional(known.attributeStats().get(column)))
          .filter(known -> known.distinctCount().isDefined())
          .ifPresent(known -> analyzed.put(column.name(), known));
    }
    boolean isAnalyzed = rows.isPresent() && !needsSample && analyzed.size() == columns.size();
    List<Attribute> all = list(input.relation().output());
    if (isAnalyzed || !input.canBeReadAgain() || namesOf(all).size() < all.size()) {
      return Futures.immediateFuture(
          Profile.declared(rows.orElseGet(() -> guessedRows(spark, input)), analyzed));
    }
    Job job =
        jobs.asMap()
            .compute(
                input.version(),
                (version, known) -> {
                  if (known == null || known.hasFailed()) {
                    return start(spark, input, columns, rows);
                  }
                  return known.columns.containsAll(namesOf(columns))
                      ? known
                      : start(
                          spark,
                          input,
                          keepIf(
                              all,
                              column ->
                                  columns.contains(column)
                                      || known.columns.contains(column.name())
                                      || (all.size() <= MOST_SAMPLED_UNASKED
                                          && column.dataType() instanceof AtomicType)),
                          rows);
                });
    return Futures.lazyTransform(job.sample, unused -> job.profile.get());
  }

  private static Set<String> namesOf(List<Attribute> columns) {
    return ImmutableSet.copyOf(mapAll(columns, Attribute::name));
  }

  private static Job start(
      SparkSession spark, Input input, List<Attribute> columns, OptionalDouble rows) {
    Optional<Footers> footers = input.footers(spark);
    Future<Supplier<Sample>> sample =
        Sampler.start(
            spark,
            input,
            columns,
            footers.map(read -> OptionalDouble.of(read.rows())).orElse(rows),
            footers.map(Footers::rowGroups).orElse(Integer.MAX_VALUE));
    Map<String, Range<Long>> ranges = footers.map(Footers::ranges).orElse(ImmutableMap.of());
    return new Job(
        namesOf(columns),
        sample,
        Suppliers.memoize(
            () -> Profile.sampled(requireNonNull(Futures.getUnchecked(sample)).get(), ranges)));
  }

  /**
   * The catalog's figures are of all partitions, and Spark shows them only to its own cost-based
   * rules.
   */
  private static Optional<Statistics> declaredOf(Input input) {
    if (!input.partitionTests().isEmpty()) {
      return Optional.empty();
    }
    return input
        .catalogTable()
        .flatMap(table -> optional(table.stats()))
        .map(known -> known.toPlanStats(input.relation().output(), true))
        .or(() -> Optional.of(input.relation().stats()));
  }

  private static double guessedRows(SparkSession spark, Input input) {
    LogicalPlan plan = input.relation();
    Optional<Double> most = optional(plan.maxRows()).map(rows -> ((Long) rows).doubleValue());
    if (most.isEmpty() && input.bytes() >= spark.sessionState().conf().defaultSizeInBytes() / 2.0) {
      throw new Declined("the size of " + input.name() + " is not known");
    }
    double bySize =
        input.bytes()
            / EstimationUtils.getSizePerRow(
                    plan.output(), EstimationUtils.getSizePerRow$default$2())
                .doubleValue();
    return Math.min(bySize, most.orElse(bySize));
  }
}
