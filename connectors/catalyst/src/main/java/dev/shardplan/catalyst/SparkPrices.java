package dev.shardplan.catalyst;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.ForwardingCostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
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
          .put("decode-byte", "2 ns")
          .put("operation", "3 ns")
          .put("decimal-operation", "100 ns")
          .put("hash-insert", "150 ns")
          .put("hash-probe", "30 ns")
          .put("sort-comparison", "15 ns")
          .put("try-pair", "10 ns")
          .put("pack-row", "200 ns")
          .put("start-scan", "20 ms")
          .put("start-fragment", "40 ms")
          .buildOrThrow();

  /** Packing and unpacking a row. */
  private static final int OPERATIONS_TO_SHUFFLE = 130;

  private final double mostHashedBytes;

  /** With a shuffled build side of more bytes than these, a join sorts its inputs. */
  SparkPrices(CostModel standard, double mostHashedBytes) {
    super(standard, other -> new SparkPrices(other, mostHashedBytes));
    this.mostHashedBytes = mostHashedBytes;
  }

  /** The {@code engine} of a cluster state. */
  static ObjectNode engine(SQLConf settings, long mostBroadcastBytes) {
    ObjectNode engine =
        Json.object()
            .put("profile", "spark")
            .put("temps", settings.exchangeReuseEnabled())
            .put("broadcastBytes", mostBroadcastBytes);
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
            && build.rows() * build.width() > mostHashedBytes;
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
