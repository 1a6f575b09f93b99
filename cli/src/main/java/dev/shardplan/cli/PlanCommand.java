package dev.shardplan.cli;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cli.report.DotReport;
import dev.shardplan.cli.report.HtmlReport;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code shardplan plan}. */
@Command(
    name = "plan",
    description = "Find the cheapest distributed plan for each query.",
    footer = "%nExample:%n  shardplan plan --cluster tpch-8 examples/revenue-by-nation.sql")
final class PlanCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON,
    ALGEBRA,
    HTML,
    DOT
  }

  @Mixin private ClusterOption clusterOption = new ClusterOption();
  @Mixin private FeedbackOption feedbackOption = new FeedbackOption();
  @Mixin private Queries queries = new Queries();

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text (the default), json with one line for each query, algebra, html or dot.")
  private Format format = Format.TEXT;

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    Cluster cluster = clusterOption.load();
    Optimizer optimizer = feedbackOption.applyTo(Optimizer.forCluster(cluster));
    PrintWriter out = command.commandLine().getOut();
    HtmlReport page = new HtmlReport();
    int status =
        queries.forEach(
            cluster,
            (name, query) -> {
              Plan plan = optimizer.optimize(query);
              switch (format) {
                case TEXT -> out.println(PlanText.of(name, plan, node -> ""));
                case ALGEBRA -> out.println(AlgebraText.beforeAndAfter(name, query, plan));
                case JSON ->
                    out.println(
                        Json.print(Json.object().put("query", name).setAll(PlanJson.write(plan))));
                case HTML -> page.addPlan(name, cluster, plan);
                case DOT -> out.println(DotReport.of(name, plan, null));
              }
            });
    page.print(out);
    return status;
  }
}
