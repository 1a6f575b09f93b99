package dev.shardplan.cli;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cli.report.DotReport;
import dev.shardplan.cli.report.HtmlReport;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.ComparisonJson;
import dev.shardplan.optimizer.compare.Sweep;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.substrait.Substrait;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code shardplan plan}. */
@Command(
    name = "plan",
    description =
        "Find the cheapest distributed plan for each query or write, or check and price a physical plan.",
    footer = {
      "%nExamples:",
      "  shardplan plan -c tpch-8 examples/revenue-by-nation.sql",
      "  shardplan plan -c tpch-8 --alternatives 5 examples/revenue-by-nation.sql"
    })
final class PlanCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON,
    ALGEBRA,
    HTML,
    DOT,
    SUBSTRAIT
  }

  @Mixin private ClusterOption clusterOption = new ClusterOption();
  @Mixin private FeedbackOption feedbackOption = new FeedbackOption();
  @Mixin private SearchOptions searchOptions = new SearchOptions();
  @Mixin private DestinationOption destination = new DestinationOption();
  @Mixin private Queries queries = new Queries();

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description =
          "text (the default), json with one line for each query, algebra, html, dot or substrait.")
  private Format format = Format.TEXT;

  @Option(
      names = "--alternatives",
      paramLabel = "K",
      description = "Rank the K cheapest plans that really differ, with what sets each apart.")
  private @Nullable Integer alternatives;

  @Option(names = "--plans", description = "With text and --alternatives, print each plan in full.")
  private boolean printsPlans;

  @Option(
      names = "--trace",
      description = "With text or json, tell which rewrites fired and how large the search was.")
  private boolean traces;

  @Option(
      names = "--set",
      paramLabel = "SETTING=VALUE",
      description = "Change a setting of the cluster state, as compare does.")
  private List<String> settings = new ArrayList<>();

  private final HtmlReport page = new HtmlReport();

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    refuseIf(
        traces && format != Format.TEXT && format != Format.JSON,
        "--trace needs the format text or json");
    List<Sweep.Point> points = Assignments.sweep(clusterOption.load(), settings);
    refuseIf(points.size() > 1, "--set takes one value here; compare takes several");
    Cluster cluster =
        format == Format.SUBSTRAIT
            ? Substrait.restrict(points.get(0).cluster())
            : points.get(0).cluster();
    Optimizer optimizer = feedbackOption.applyTo(Optimizer.forCluster(cluster));
    int status =
        queries.forEach(
            cluster,
            query -> plan(destination.applyTo(query), searchOptions.applyTo(optimizer, query)));
    page.print(command.commandLine().getOut());
    return status;
  }

  private void refuseIf(boolean isWrong, String message) {
    if (isWrong) {
      throw new ParameterException(command.commandLine(), message);
    }
  }

  private void plan(Query query, Optimizer optimizer) {
    Trace trace = traces ? optimizer.trace(query.logicalFor("--trace")) : null;
    Comparison ranking =
        alternatives == null
            ? null
            : Comparison.ranked(
                optimizer.cluster(),
                optimizer.alternatives(query.undirectedFor("--alternatives"), alternatives));
    Plan plan =
        ranking != null
            ? ranking.entries().get(0).plan()
            : trace != null ? trace.plan() : query.planWith(optimizer);
    PrintWriter out = command.commandLine().getOut();
    Map<String, Plan> each =
        ranking == null
            ? Map.of(query.name(), plan)
            : ranking.entries().stream()
                .collect(
                    toImmutableMap(
                        entry -> query.name() + " " + entry.label(), Comparison.Entry::plan));
    switch (format) {
      case TEXT -> out.println(text(query, plan, ranking, trace));
      case JSON -> out.println(Json.print(json(query, plan, ranking, trace)));
      case ALGEBRA ->
          each.forEach(
              (name, one) ->
                  out.println(
                      AlgebraText.beforeAndAfter(
                          name, query.statementFor("--format algebra"), one)));
      case DOT -> each.forEach((name, one) -> out.println(DotReport.of(name, one, null)));
      case SUBSTRAIT ->
          each.values().forEach(one -> out.println(Substrait.toJson(Substrait.write(one))));
      case HTML -> {
        if (ranking == null) {
          page.addPlan(query.name(), optimizer.cluster(), plan, query.isPhysical());
        } else {
          page.addComparison(query.name(), ranking);
        }
      }
    }
  }

  private String text(Query query, Plan plan, @Nullable Comparison ranking, @Nullable Trace trace) {
    StringJoiner parts = new StringJoiner("\n");
    parts.add(
        query.isPhysical()
            ? PlanText.ofGiven(query.name(), plan)
            : PlanText.of(query.name(), plan, node -> ""));
    if (ranking != null) {
      List<Comparison.Entry> entries = ranking.entries();
      parts.add(ComparisonText.ranking(ranking, requireNonNull(alternatives)));
      if (printsPlans && entries.size() > 1) {
        parts.add(ComparisonText.plans(entries.subList(1, entries.size())));
      }
    }
    return (trace == null ? parts : parts.add(TraceReport.text(trace))).toString();
  }

  private static ObjectNode json(
      Query query, Plan plan, @Nullable Comparison ranking, @Nullable Trace trace) {
    ObjectNode json = Json.object().put("query", query.name()).setAll(PlanJson.write(plan));
    if (ranking != null) {
      json.set("alternatives", ComparisonJson.write(ranking));
    }
    return trace == null ? json : json.set("trace", TraceReport.json(trace));
  }
}
