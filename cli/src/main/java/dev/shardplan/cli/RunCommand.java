package dev.shardplan.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cli.report.DotReport;
import dev.shardplan.cli.report.HtmlReport;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.embedded.MemoryTables;
import dev.shardplan.embedded.Profile;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.embedded.RunningEngine;
import dev.shardplan.embedded.WriteResult;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code shardplan run}. A query's rows are printed only once all of them are there. */
@Command(
    name = "run",
    description =
        "Plan each query and run it, in this process or on Spark, on the sources that the cluster state names."
            + " A write changes only a copy of an inline table, in memory, for the queries after it.",
    footer =
        "%nExample:%n  shardplan run --cluster examples/shop.json --sql 'SELECT count(*) FROM orders'")
final class RunCommand implements Callable<Integer> {
  enum Format {
    TABLE,
    CSV,
    JSON,
    HTML,
    DOT
  }

  @Mixin private ClusterOption clusterOption = new ClusterOption();
  @Mixin private FeedbackOption feedbackOption = new FeedbackOption();
  @Mixin private SearchOptions searchOptions = new SearchOptions();
  @Mixin private Queries queries = new Queries();

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description =
          "table (the default), csv, json with one line for each query, html, or with --profile dot.")
  private Format format = Format.TABLE;

  @Mixin private EngineOption engineOption = new EngineOption();

  @Option(
      names = "--profile",
      description =
          "Show estimated beside actual rows and bytes for each operator. With csv, on standard error.")
  private boolean profiles;

  @Option(
      names = "--save-feedback",
      paramLabel = "FILE",
      description = "Add the actual row counts to this file, for a later --feedback.")
  private @Nullable Path feedbackFile;

  // Both are made anew after a write.
  @SuppressWarnings("NullAway.Init")
  private Optimizer optimizer;

  @SuppressWarnings("NullAway.Init")
  private Function<Plan, QueryResult> executor;

  private Feedback feedback = Feedback.NONE;
  private final HtmlReport page = new HtmlReport();

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    if ((profiles || feedbackFile != null) && !engineOption.isEmbedded()) {
      throw new ParameterException(
          command.commandLine(),
          (profiles ? "--profile" : "--save-feedback") + " needs the embedded engine");
    }
    if (format == Format.DOT && !profiles) {
      throw new ParameterException(
          command.commandLine(), "--format dot shows no rows, and needs --profile");
    }
    Cluster cluster = engineOption.describe(clusterOption.load());
    return CtrlC.interrupting(() -> runOnEngine(cluster));
  }

  private int runOnEngine(Cluster cluster) {
    try (RunningEngine engine = engineOption.start()) {
      int status = runAll(MemoryTables.ofInline(cluster), engine);
      page.print(command.commandLine().getOut());
      return status;
    }
  }

  private int runAll(MemoryTables tables, RunningEngine engine) {
    prepareFor(tables.cluster(), engine);
    if (feedbackFile != null && Files.exists(feedbackFile)) {
      feedback = Feedback.load(feedbackFile);
    }
    return queries.forEach(
        new CurrentCatalog(tables::cluster),
        query -> {
          Cluster cluster = tables.cluster();
          if (cluster != optimizer.cluster()) {
            prepareFor(cluster, engine);
          }
          Plan plan = query.planWith(searchOptions.applyTo(optimizer, query));
          try {
            QueryResult result =
                MemoryTables.isWrite(plan) ? write(query, plan, tables) : executor.apply(plan);
            print(query.name(), cluster, plan, result);
            saveFeedback(plan, result.profile());
          } catch (OutOfMemoryError e) {
            throw new ShardplanException(
                "the query needs more than the heap's "
                    + Units.bytes((double) Runtime.getRuntime().maxMemory())
                    + "; give it more, as with JAVA_OPTS=-Xmx8g",
                e);
          }
        });
  }

  private void prepareFor(Cluster cluster, RunningEngine engine) {
    optimizer = feedbackOption.applyTo(Optimizer.forCluster(cluster));
    executor = engine.executorFor(cluster);
  }

  /** Gives the count of rows as a result, so that every format can show it. */
  private QueryResult write(Query query, Plan plan, MemoryTables tables) {
    if (!engineOption.isEmbedded()) {
      throw new UnsupportedQueryException("on any but the embedded engine, running a write");
    }
    WriteResult written = tables.write(plan);
    command.commandLine().getOut().flush();
    PrintWriter err = command.commandLine().getErr();
    err.println(
        PlanText.printable(
            "note: %s: %s is written in memory only, and nothing is saved"
                .formatted(query.name(), written.table())));
    err.flush();
    return new QueryResult(
        ImmutableList.of(new QueryResult.Heading("written", Type.BIGINT)),
        ImmutableList.of(List.of(written.rows())),
        written.profile());
  }

  private void saveFeedback(Plan plan, Profile profile) {
    if (feedbackFile == null) {
      return;
    }
    feedback = feedback.with(plan, node -> profile.of(node).map(Profile.Counts::rows));
    try {
      feedback.save(feedbackFile);
    } catch (IOException e) {
      throw new ShardplanException(feedbackFile + ": cannot write the file: " + e, e);
    }
  }

  private void print(String name, Cluster cluster, Plan plan, QueryResult result) {
    PrintWriter out = command.commandLine().getOut();
    switch (format) {
      case TABLE -> ResultText.table(result, out);
      case CSV -> ResultText.csv(result, out);
      case JSON -> out.println(Json.print(json(name, plan, result)));
      case HTML -> page.addRun(name, cluster, plan, result, profiles);
      case DOT -> out.println(DotReport.of(name, plan, result.profile()));
    }
    if (out.checkError()) {
      throw new ShardplanException("the result could not be written in full");
    }
    if (profiles && (format == Format.TABLE || format == Format.CSV)) {
      PrintWriter report = format == Format.CSV ? command.commandLine().getErr() : out;
      report.println(ProfileReport.text(name, plan, result.profile()));
      report.flush();
    }
  }

  private ObjectNode json(String name, Plan plan, QueryResult result) {
    ObjectNode json = Json.object().put("query", name);
    json.set("columns", Json.array(result.columns(), column -> Json.value(column.name())));
    json.set("types", Json.array(result.columns(), column -> Json.value(column.type().toString())));
    json.set(
        "rows",
        Json.array(
            result.rows(),
            row -> Json.array(ResultText.cells(result, row, Json::value), cell -> cell)));
    json.putObject("measured")
        .put("seconds", result.profile().seconds())
        .put("networkBytes", result.profile().networkBytes());
    return profiles ? json.set("profile", ProfileReport.json(plan, result.profile())) : json;
  }
}
