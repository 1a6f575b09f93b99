package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cli.report.HtmlReport;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.ComparisonJson;
import dev.shardplan.optimizer.compare.Sweep;
import dev.shardplan.optimizer.search.Hint;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code shardplan compare}. Nothing is printed until every plan is there. */
@Command(
    name = "compare",
    description = {
      "Set plans side by side, with the bottleneck of each and what it decides differently.",
      "On one cluster, the queries and physical plans are compared; a single query is compared as written, or as forced, with its best plan. On several clusters, or with --set, each query is compared with itself."
    },
    footer = {
      "%nExamples:",
      "  shardplan compare -c tpch-8 examples/revenue-by-nation.sql",
      "  shardplan compare -c tpch-8 -c two-zones examples/revenue-by-nation.sql",
      "  shardplan compare -c tpch-8 --set machines.worker.count=4,8,16,32 \\",
      "      examples/revenue-by-nation.sql"
    })
final class CompareCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON,
    HTML
  }

  /** A cluster that is compared. */
  private record Site(String label, Cluster cluster, ImmutableMap<String, String> settings) {}

  @Option(
      names = {"-c", "--cluster"},
      required = true,
      paramLabel = "C",
      description = ClusterOption.DESCRIPTION + " May be given several times.")
  private List<String> clusters = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "SETTING=VALUES",
      description =
          "Try each of these values, with commas between, for a setting of the cluster state. Several settings are tried in all combinations.")
  private List<String> settings = new ArrayList<>();

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text (the default), json with one line for each comparison, or html.")
  private Format format = Format.TEXT;

  @Option(names = "--plans", description = "With text, print each plan in full as well.")
  private boolean printsPlans;

  @Mixin private TimeZoneOption timeZone = new TimeZoneOption();
  @Mixin private FeedbackOption feedbackOption = new FeedbackOption();
  @Mixin private SearchOptions searchOptions = new SearchOptions();
  @Mixin private DestinationOption destination = new DestinationOption();
  @Mixin private Queries queries = new Queries();

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  /** By their titles. */
  private final Map<String, Comparison> comparisons = new LinkedHashMap<>();

  @Override
  public Integer call() {
    List<Site> sites = sites();
    int status = sites.size() == 1 ? compareQueries(sites.get(0)) : compareClusters(sites);
    PrintWriter out = command.commandLine().getOut();
    HtmlReport page = new HtmlReport();
    comparisons.forEach(
        (title, comparison) -> {
          switch (format) {
            case TEXT ->
                out.println(
                    ComparisonText.of(title, comparison)
                        + (printsPlans ? "\n" + ComparisonText.plans(comparison.entries()) : ""));
            case JSON ->
                out.println(
                    Json.print(
                        Json.object()
                            .put("title", title)
                            .set("entries", ComparisonJson.write(comparison))));
            case HTML -> page.addComparison(title, comparison);
          }
        });
    page.print(out);
    if (format == Format.TEXT && comparisons.size() > 1) {
      out.println(ComparisonText.totals(comparisons.values()));
    }
    return status;
  }

  private List<Site> sites() {
    List<Site> sites = new ArrayList<>();
    List<String> names = Labels.of(clusters);
    for (int i = 0; i < clusters.size(); i++) {
      Cluster cluster = timeZone.applyTo(ClusterOption.load(clusters.get(i)));
      List<Sweep.Point> points = Assignments.sweep(cluster, settings);
      // With one value for each setting, the question is what they change.
      if (settings.isEmpty() || (points.size() == 1 && clusters.size() == 1)) {
        sites.add(new Site(names.get(i), cluster, ImmutableMap.of()));
      }
      for (Sweep.Point point : settings.isEmpty() ? List.<Sweep.Point>of() : points) {
        boolean isSweep = clusters.size() == 1 && points.size() > 1;
        sites.add(
            new Site(
                (clusters.size() == 1 ? "" : names.get(i) + ", ") + point.label(),
                point.cluster(),
                isSweep ? point.settings() : ImmutableMap.of()));
      }
    }
    return sites;
  }

  private int compareClusters(List<Site> sites) {
    String where =
        clusters.size() == 1
            ? " on "
                + Labels.of(clusters).get(0)
                + ", by "
                + String.join(
                    " and ",
                    mapAll(settings, setting -> Assignments.split("--set", setting).getKey()))
            : " on " + clusters.size() + " clusters";
    for (Site site : sites) {
      Optimizer optimizer = optimizerFor(site);
      queries.forEach(
          site.cluster,
          " on " + site.label,
          query -> add(query.label() + where, site.label, site, plan(query, optimizer)));
    }
    return queries.status();
  }

  private int compareQueries(Site site) {
    Optimizer optimizer = optimizerFor(site);
    boolean isAlone = queries.isOne(site.cluster);
    return queries.forEach(
        site.cluster,
        query -> {
          if (isAlone && !query.isPhysical()) {
            compareWithBest(query, site, optimizer);
          } else {
            add("On " + site.label, query.label(), site, plan(query, optimizer));
          }
        });
  }

  private void compareWithBest(Query query, Site site, Optimizer optimizer) {
    Optimizer free = searchOptions.limit(optimizer);
    Query placed = destination.applyTo(query);
    Plan best = placed.planWith(free);
    comparisons.put(
        query.label() + " on " + site.label,
        searchOptions.hints().isEmpty()
            ? Comparison.of(
                    "as written",
                    site.cluster,
                    placed.planWith(free.withHint(Hint.writtenOrder()).withoutPricedRewrites()))
                .and("best", site.cluster, best)
            : Comparison.of("best", site.cluster, best)
                .and("forced", site.cluster, plan(query, optimizer)));
  }

  private Plan plan(Query query, Optimizer optimizer) {
    return destination.applyTo(query).planWith(searchOptions.applyTo(optimizer, query));
  }

  private Optimizer optimizerFor(Site site) {
    return feedbackOption.applyTo(Optimizer.forCluster(site.cluster));
  }

  private void add(String title, String label, Site site, Plan plan) {
    comparisons.put(
        title,
        comparisons
            .getOrDefault(title, Comparison.empty())
            .and(label, site.cluster, plan, site.settings));
  }
}
