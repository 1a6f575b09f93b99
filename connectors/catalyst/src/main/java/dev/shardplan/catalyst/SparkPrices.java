package dev.shardplan.catalyst;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.ForwardingCostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import java.util.Optional;
import org.apache.spark.sql.internal.SQLConf;

/** Our prices, for Spark's own operators. */
final class SparkPrices extends ForwardingCostModel {
  /**
   * Round figures for one core. The fixed ones are those of a stage, which Spark plans, compiles
   * and schedules.
   */
  private static final ImmutableMap<String, String> RATES =
      ImmutableMap.<String, String>builder()
          .put("pass-row", "10 ns")
          .put("copy-byte", "1 ns")
          .put("decode-byte", "1.5 ns")
          .put("operation", "2 ns")
          .put("decimal-operation", "100 ns")
          .put("hash-insert", "250 ns")
          .put("hash-probe", "40 ns")
          .put("sort-comparison", "15 ns")
          .put("try-pair", "10 ns")
          .put("pack-row", "250 ns")
          .put("start-scan", "20 ms")
          .put("start-fragment", "60 ms")
          .buildOrThrow();

  private static final long LARGEST_BROADCAST = 8L << 30;

  /** Packing and unpacking a row. */
  private static final int OPERATIONS_TO_SHUFFLE = 250;

  private final Limits limits;

  /**
   * The most bytes of a broadcast, of a Bloom filter, and of a shuffled build side that is hashed
   * and not sorted.
   */
  record Limits(double broadcast, double bloomFilter, double hashed) {}

  private SparkPrices(CostModel standard, Limits limits) {
    super(standard, other -> new SparkPrices(other, limits));
    this.limits = limits;
  }

  /**
   * For Spark's own plan. It broadcasts by sizes of its own, and adaptive execution spares a small
   * input its sort.
   */
  static CostModel ofSparksPlan(Cluster cluster, SQLConf settings) {
    double any = Double.POSITIVE_INFINITY;
    return new SparkPrices(
        CostModel.standard(cluster.engine()),
        new Limits(
            any,
            any,
            settings.adaptiveExecutionEnabled()
                ? (double) settings.autoBroadcastJoinThreshold()
                : 0));
  }

  /** For our plans, whose joins {@link ChooseHashJoins} spares their sorts. */
  static CostModel ofOurPlans(Cluster cluster, SQLConf settings) {
    return new SparkPrices(
        CostModel.standard(cluster.engine()),
        new Limits(
            (double) settings.autoBroadcastJoinThreshold(),
            (Long) settings.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS())
                / (double) Byte.SIZE,
            settings.adaptiveExecutionEnabled() ? Double.POSITIVE_INFINITY : 0));
  }

  /** A single row may be a Bloom filter, which goes to the tasks as a subquery's value. */
  @Override
  public double send(Route route, double rows, double width, Meter meter) {
    boolean fits =
        !route.isBroadcast()
            || rows * width <= Math.max(limits.broadcast, rows <= 1 ? limits.bloomFilter : 0);
    return fits ? super.send(route, rows, width, meter) : Double.POSITIVE_INFINITY;
  }

  /** The {@code engine} of a cluster state. */
  static ObjectNode engine(SQLConf settings) {
    ObjectNode engine =
        Json.object()
            .put("profile", "spark")
            .put("temps", settings.exchangeReuseEnabled())
            .put("broadcastBytes", LARGEST_BROADCAST);
    engine.putArray("extras").add("range-buckets");
    RATES.forEach(engine.putObject("rates")::put);
    return engine;
  }

  /**
   * The {@code machines} of a cluster state. A temp is a shuffle, so it is written no faster than
   * it is sent.
   */
  static ArrayNode machines(Executors executors, String network) {
    ArrayNode machines = Json.object().arrayNode();
    machines
        .addObject()
        .put("name", "executor")
        .put("count", executors.count())
        .put("cores", executors.slots())
        .put("ram", executors.memory())
        .put("network", network)
        .putObject("disk")
        .put("write", network);
    return machines;
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side side,
      Meter meter) {
    JoinShape.Input build = side == Operator.Side.LEFT ? shape.left() : shape.right();
    boolean sorts =
        algorithm == Operator.JoinAlgorithm.HASH
            && !build.isOnEachMachine()
            && build.rows() * build.width() > limits.hashed;
    return super.join(on, shape, sorts ? Operator.JoinAlgorithm.MERGE : algorithm, side, meter);
  }

  @Override
  public double write(Spread on, double rows, double width, Meter meter) {
    return super.write(on, rows, width, meter) + evaluate(on, rows, OPERATIONS_TO_SHUFFLE, meter);
  }

  /** Spark shares a task's memory out by itself. */
  @Override
  public Optional<CostModel> withLessMemory() {
    return Optional.empty();
  }
}
