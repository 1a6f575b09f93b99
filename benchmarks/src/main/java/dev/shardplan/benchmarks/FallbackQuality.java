package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The cost of the fallbacks' plans over the exact search's, on joins that it can solve. */
public final class FallbackQuality {
  private static final int SEEDS = 10;
  private static final int AMPLE_BUDGET = 3_000_000;

  /** Pieces of four relations, which is far less than the 16 that large joins get. */
  private static final int GREEDY_BUDGET = 10;

  private record Query(Optimizer optimizer, LogicalPlan plan) {}

  private FallbackQuality() {}

  /** Takes no arguments. */
  public static void main(String[] arguments) throws IOException {
    Workload job = Workload.read("job");
    Optimizer ofJob = Optimizer.forCluster(job.cluster());
    System.out.printf("%-8s %-11s %8s %8s %8s%n", "queries", "method", "count", "geomean", "worst");
    report(
        "job",
        mapAll(job.queries().values(), sql -> new Query(ofJob, Sql.parse(sql, job.cluster()))));
    for (GeneratedJoin.Kind kind : GeneratedJoin.Kind.values()) {
      List<Query> queries = new ArrayList<>();
      for (int size = 6; size <= (kind == GeneratedJoin.Kind.CLIQUE ? 10 : 14); size += 2) {
        for (int seed = 0; seed < SEEDS; seed++) {
          GeneratedJoin join =
              new GeneratedJoin(
                  kind,
                  size,
                  Long.getLong("shardplan.seed", 1) * 1_000 + (long) size * SEEDS + seed);
          queries.add(new Query(Optimizer.forCluster(join.cluster()), join.built()));
        }
      }
      report(Names.of(kind), queries);
    }
  }

  private static void report(String name, List<Query> queries) {
    ListMultimap<Trace.Method, Double> ratios = ArrayListMultimap.create();
    for (Query query : queries) {
      Trace exact = query.optimizer.withSearchBudget(AMPLE_BUDGET).trace(query.plan);
      checkState(exact.plan().planning().exact(), "the budget is too small");
      int relations = largest(exact).relations();
      // A budget that just covers a sequence of all the relations.
      for (int budget :
          ImmutableSet.of((relations * relations * relations - relations) / 6, GREEDY_BUDGET)) {
        Trace forced = query.optimizer.withSearchBudget(budget).trace(query.plan);
        ratios.put(
            largest(forced).method(),
            forced.plan().estimate().seconds() / exact.plan().estimate().seconds());
      }
    }
    for (Trace.Method method : List.of(Trace.Method.LINEARIZED, Trace.Method.GREEDY)) {
      List<Double> own = ratios.get(method);
      System.out.printf(
          Locale.ROOT,
          "%-8s %-11s %8d %8.3f %8.3f%n",
          name,
          Names.of(method),
          own.size(),
          Math.exp(own.stream().mapToDouble(Math::log).average().orElseThrow()),
          Collections.max(own));
    }
  }

  private static Trace.JoinSearch largest(Trace trace) {
    return Collections.max(trace.searches(), Comparator.comparingInt(Trace.JoinSearch::relations));
  }
}
