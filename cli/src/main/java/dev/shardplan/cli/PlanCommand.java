package dev.shardplan.cli;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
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
    ALGEBRA
  }

  @Mixin private ClusterOption clusterOption = new ClusterOption();
  @Mixin private FeedbackOption feedbackOption = new FeedbackOption();
  @Mixin private Queries queries = new Queries();

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text (the default), json with one line for each query, or algebra.")
  private Format format = Format.TEXT;

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    Cluster cluster = clusterOption.load();
    Optimizer optimizer = feedbackOption.applyTo(Optimizer.forCluster(cluster));
    PrintWriter out = command.commandLine().getOut();
    return queries.forEach(
        cluster,
        (name, query) -> {
          Plan plan = optimizer.optimize(query);
          out.println(
              switch (format) {
                case TEXT -> PlanText.of(name, plan, node -> "");
                case ALGEBRA -> AlgebraText.beforeAndAfter(name, query, plan);
                case JSON ->
                    Json.print(Json.object().put("query", name).setAll(PlanJson.write(plan)));
              });
        });
  }
}
