package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cli.report.HtmlReport;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/**
 * The time to read and write each JSON document, beside plain Jackson on the same text, to price a
 * plan beside finding it, and to write its HTML page.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 3, time = 1)
@SuppressWarnings("NullAway.Init")
public class Documents {
  private static final ObjectMapper JACKSON = new ObjectMapper();

  /** A workload, whose cluster state is read, and one of its queries. */
  @Param({"tpch/q03", "tpcds/q64"})
  public String query;

  private Cluster cluster;
  private Optimizer optimizer;
  private LogicalPlan logical;
  private Plan plan;
  private String clusterText;
  private String algebraText;
  private String planText;
  private JsonNode algebraTree;
  private JsonNode planTree;

  @Setup
  public void prepare() throws IOException {
    Path name = Path.of(query);
    Workload workload = Workload.read(name.getName(0).toString());
    cluster = workload.cluster();
    optimizer = Optimizer.forCluster(cluster);
    logical =
        Sql.parse(requireNonNull(workload.queries().get(name.getName(1).toString())), cluster);
    plan = optimize();
    clusterText = Json.print(cluster.toJson());
    algebraText = algebraWrite();
    planText = planWrite();
    algebraTree = algebraReadByJackson();
    planTree = planReadByJackson();
  }

  @Benchmark
  public Plan optimize() {
    return optimizer.optimize(logical);
  }

  @Benchmark
  public Plan price() {
    return optimizer.price(plan);
  }

  @Benchmark
  public String page() {
    HtmlReport report = new HtmlReport();
    report.addPlan(query, cluster, plan, false);
    StringWriter page = new StringWriter();
    report.print(new PrintWriter(page));
    return page.toString();
  }

  @Benchmark
  public Plan planRead() {
    return PlanJson.read(planText, cluster);
  }

  @Benchmark
  public JsonNode planReadByJackson() throws IOException {
    return JACKSON.readTree(planText);
  }

  @Benchmark
  public String planWrite() {
    return Json.print(PlanJson.write(plan));
  }

  @Benchmark
  public String planWriteByJackson() throws IOException {
    return JACKSON.writeValueAsString(planTree);
  }

  @Benchmark
  public LogicalPlan algebraRead() {
    return AlgebraJson.read(algebraText, cluster);
  }

  @Benchmark
  public JsonNode algebraReadByJackson() throws IOException {
    return JACKSON.readTree(algebraText);
  }

  @Benchmark
  public String algebraWrite() {
    return Json.print(AlgebraJson.write(logical));
  }

  @Benchmark
  public String algebraWriteByJackson() throws IOException {
    return JACKSON.writeValueAsString(algebraTree);
  }

  @Benchmark
  public Cluster clusterRead() {
    return Cluster.parse(clusterText);
  }

  @Benchmark
  public JsonNode clusterReadByJackson() throws IOException {
    return JACKSON.readTree(clusterText);
  }

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(Documents.class, arguments);
  }
}
