package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.builder.Terms.column;

import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.builder.TypedTerms;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.query.DataSources;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/** The time from each way of writing one query to its logical plan. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
public class WaysIn {
  private static final Field<Long> BUYER = Field.of("o_custkey", Long.class);
  private static final Field<Long> CUSTOMER = Field.of("c_custkey", Long.class);
  private static final Field<String> STATUS = Field.of("o_orderstatus", String.class);
  private static final Field<String> NAME = Field.of("c_name", String.class);
  private static final Field<Long> PLACED = Field.of("placed", Long.class);

  private final Cluster cluster = Cluster.spec("tpch-8");
  private final PlanBuilder builder = PlanBuilder.over(cluster);
  private String algebra = "";

  @Setup
  public void prepare() {
    algebra = Json.print(AlgebraJson.write(sql()));
  }

  @Benchmark
  public LogicalPlan sql() {
    return Sql.parse(
        """
        SELECT c_name, count(*) AS placed FROM orders JOIN customer ON o_custkey = c_custkey
        WHERE o_orderstatus = 'O' GROUP BY c_name ORDER BY placed DESC LIMIT 10""",
        cluster);
  }

  @Benchmark
  public LogicalPlan queryJson() {
    return QueryJson.read(
        """
        {from: "orders", join: {table: "customer", on: {o_custkey: {column: "c_custkey"}}},
         where: {o_orderstatus: "O"}, select: ["c_name", {placed: {count: "*"}}],
         groupBy: "c_name", orderBy: {desc: "placed"}, limit: 10}""",
        cluster);
  }

  @Benchmark
  public LogicalPlan algebraJson() {
    return AlgebraJson.read(algebra, cluster);
  }

  @Benchmark
  public LogicalPlan builder() {
    return builder
        .scan("orders")
        .join(builder.scan("customer"), column("o_custkey").eq(column("c_custkey")))
        .where(column("o_orderstatus").eq("O"))
        .groupBy(List.of(column("c_name")), Terms.count().as("placed"))
        .orderBy(column("placed").descending())
        .limit(10)
        .build();
  }

  @Benchmark
  public LogicalPlan typedFields() {
    return builder
        .scan("orders")
        .join(builder.scan("customer"), BUYER.references(CUSTOMER))
        .where(STATUS.eq("O"))
        .groupBy(List.of(NAME), TypedTerms.count().as(PLACED))
        .orderBy(PLACED.descending())
        .limit(10)
        .build();
  }

  @Benchmark
  public LogicalPlan expressionString() {
    return builder
        .scan("orders")
        .join(
            builder.scan("customer"),
            DataSources.condition("o_custkey == c_custkey && o_orderstatus == 'O'"))
        .groupBy(List.of(NAME), TypedTerms.count().as(PLACED))
        .orderBy(PLACED.descending())
        .limit(10)
        .build();
  }

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(WaysIn.class, arguments);
  }
}
