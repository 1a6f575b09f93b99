package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import io.substrait.plan.PlanProtoConverter;
import io.substrait.plan.ProtoPlanConverter;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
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
 * Reading and writing an optimized plan's Substrait message, beside {@code io.substrait:core}'s
 * conversion of the same message to and from its own objects. Neither side's time includes parsing
 * or printing bytes.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 4, time = 1)
public class SubstraitConversion {
  /** A workload and one of its queries. */
  @Param({"tpch/q03", "tpcds/q14"})
  public String query = "";

  /** One plan in each of its forms. */
  private record Forms(
      Cluster cluster,
      Plan plan,
      io.substrait.proto.Plan message,
      io.substrait.plan.Plan objects) {}

  private @Nullable Forms forms;

  @Setup
  public void prepare() throws IOException {
    List<String> parts = Splitter.on('/').splitToList(query);
    Workload workload = Workload.read(parts.get(0));
    Cluster cluster = Substrait.restrict(workload.cluster());
    Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(Sql.parse(requireNonNull(workload.queries().get(parts.get(1))), cluster));
    io.substrait.proto.Plan message = Substrait.write(plan);
    forms = new Forms(cluster, plan, message, new ProtoPlanConverter().from(message));
  }

  private Forms forms() {
    return requireNonNull(forms);
  }

  @Benchmark
  public LogicalPlan read() {
    return Substrait.read(forms().message, forms().cluster);
  }

  @Benchmark
  public io.substrait.plan.Plan readByCore() {
    return new ProtoPlanConverter().from(forms().message);
  }

  @Benchmark
  public io.substrait.proto.Plan write() {
    return Substrait.write(forms().plan);
  }

  @Benchmark
  public io.substrait.proto.Plan writeByCore() {
    return new PlanProtoConverter().toProto(forms().objects);
  }

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(SubstraitConversion.class, arguments);
  }
}
