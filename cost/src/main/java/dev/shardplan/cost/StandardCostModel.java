package dev.shardplan.cost;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Hardware;
import java.util.List;
import java.util.Optional;

/** The built-in prices, at an engine's rates. */
final class StandardCostModel implements CostModel {
  /** The share of a machine's RAM that one operator may hold. */
  private static final double MEMORY_SHARE = 0.25;

  private static final double LEAST_MEMORY_SHARE = 1.0 / 1024;

  private static final double HASH_ENTRY_BYTES = 48;
  private static final double SORT_ENTRY_BYTES = 8;

  /** A disk seeks once for each block of this size. */
  private static final double BLOCK_BYTES = 8 << 20;

  /** A disk works on so many random reads at once. */
  private static final double QUEUE_DEPTH = 16;

  private static final double OPEN_CONNECTION = 20e-6;

  private final Engine engine;
  private final double memoryShare;
  private final double passRow;
  private final double copyByte;
  private final double decodeByte;
  private final double operation;
  private final double decimalOperation;
  private final double hashInsert;
  private final double hashProbe;
  private final double sortComparison;
  private final double tryPair;
  private final double packRow;
  private final double seekRow;
  private final double startScan;
  private final double startFragment;

  StandardCostModel(Engine engine) {
    this(engine, MEMORY_SHARE);
  }

  private StandardCostModel(Engine engine, double memoryShare) {
    this.engine = engine;
    this.memoryShare = memoryShare;
    passRow = engine.seconds(Engine.Rate.PASS_ROW);
    copyByte = engine.seconds(Engine.Rate.COPY_BYTE);
    decodeByte = engine.seconds(Engine.Rate.DECODE_BYTE);
    operation = engine.seconds(Engine.Rate.OPERATION);
    decimalOperation = engine.seconds(Engine.Rate.DECIMAL_OPERATION);
    hashInsert = engine.seconds(Engine.Rate.HASH_INSERT);
    hashProbe = engine.seconds(Engine.Rate.HASH_PROBE);
    sortComparison = engine.seconds(Engine.Rate.SORT_COMPARISON);
    tryPair = engine.seconds(Engine.Rate.TRY_PAIR);
    packRow = engine.seconds(Engine.Rate.PACK_ROW);
    seekRow = engine.seconds(Engine.Rate.SEEK_ROW);
    startScan = engine.seconds(Engine.Rate.START_SCAN);
    startFragment = engine.seconds(Engine.Rate.START_FRAGMENT);
  }

  @Override
  public Optional<CostModel> withLessMemory() {
    return memoryShare > LEAST_MEMORY_SHARE
        ? Optional.of(new StandardCostModel(engine, memoryShare / 2))
        : Optional.empty();
  }

  @Override
  public double read(Spread on, double rows, double width, Meter meter) {
    return transfer(on, rows, width, copyByte, false, meter);
  }

  @Override
  public double scan(Spread on, double rows, double width, Meter meter) {
    return startScan + transfer(on, rows, width, decodeByte, false, meter);
  }

  @Override
  public double seek(Spread on, double seeks, Meter meter) {
    double slowest = 0;
    double itsDisk = 0;
    for (Spread.Group group : on.groups()) {
      double own = seeks * group.largestShare();
      double disk = own * group.hardware().diskSeek() / QUEUE_DEPTH;
      double seconds = disk + own * seekRow / group.hardware().cores();
      if (seconds > slowest) {
        slowest = seconds;
        itsDisk = disk;
      }
    }
    meter.disk(itsDisk);
    return slowest;
  }

  @Override
  public double write(Spread on, double rows, double width, Meter meter) {
    return startFragment + transfer(on, rows, width, copyByte, true, meter);
  }

  private double transfer(
      Spread on, double rows, double width, double perByte, boolean writes, Meter meter) {
    double slowest = 0;
    double itsDisk = 0;
    for (Spread.Group group : on.groups()) {
      Hardware hardware = group.hardware();
      double own = rows * group.largestShare();
      double disk =
          hardware.diskSeek()
              + diskSeconds(
                  own * width, writes ? hardware.diskWrite() : hardware.diskRead(), hardware);
      double seconds = disk + own * (passRow + width * perByte) / hardware.cores();
      if (seconds > slowest) {
        slowest = seconds;
        itsDisk = disk;
      }
    }
    meter.disk(itsDisk);
    return slowest;
  }

  @Override
  public double evaluate(Spread on, double rows, int operations, Meter meter) {
    return run(on, rows * operations * operation, 0, 0, 0, 0, meter);
  }

  @Override
  public double evaluateDecimals(Spread on, double rows, int operations, Meter meter) {
    return run(on, rows * operations * decimalOperation, 0, 0, 0, 0, meter);
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side side,
      Meter meter) {
    JoinShape.Input build = side == Operator.Side.LEFT ? shape.left() : shape.right();
    JoinShape.Input probe = side == Operator.Side.LEFT ? shape.right() : shape.left();
    double output = shape.outputRows() * passRow + shape.pairsTried() * tryPair;
    double bytes = build.rows() * build.width() + probe.rows() * probe.width();
    if (algorithm == Operator.JoinAlgorithm.MERGE) {
      double rows = build.rows() + probe.rows();
      double work =
          sortWork(on, build.rows(), build.rows())
              + sortWork(on, probe.rows(), probe.rows())
              + rows * hashProbe
              + bytes * copyByte;
      return run(on, work + output, 0, bytes + rows * SORT_ENTRY_BYTES, 0, bytes, meter);
    }
    boolean hashes = algorithm == Operator.JoinAlgorithm.HASH;
    double building = build.rows() * ((hashes ? hashInsert : passRow) + build.width() * copyByte);
    double probing = output + probe.rows() * (hashes ? hashProbe : build.rows() * tryPair);
    double held = build.rows() * (build.width() + (hashes ? HASH_ENTRY_BYTES : 0));
    return build.isOnEachMachine()
        ? run(on, probing, building, 0, held, 0, meter)
        : run(on, probing + building, 0, held, 0, bytes, meter);
  }

  @Override
  public PriceFloor floor() {
    return new PriceFloor(Math.min(hashProbe, hashInsert), passRow, startFragment, OPEN_CONNECTION);
  }

  @Override
  public double aggregate(
      Spread on, double rows, int operations, double groups, double width, Meter meter) {
    double work =
        rows * (hashProbe + operations * operation) + groups * (hashInsert + width * copyByte);
    return run(on, work, 0, groups * (width + HASH_ENTRY_BYTES), 0, rows * width, meter);
  }

  @Override
  public double sort(Spread on, double rows, double width, double kept, Meter meter) {
    double held = Math.min(rows, kept * on.machines().size());
    return run(
        on,
        sortWork(on, rows, held) + held * width * copyByte,
        0,
        held * (width + SORT_ENTRY_BYTES),
        0,
        rows * width,
        meter);
  }

  @Override
  public double send(Route route, double rows, double width, Meter meter) {
    double bytes = rows * width;
    if (route.isBroadcast() && !engine.broadcasts().allows(rows, bytes)) {
      return Double.POSITIVE_INFINITY;
    }
    double network =
        startFragment
            + route.peers() * OPEN_CONNECTION
            + route.latency()
            + bytes * route.secondsPerByte();
    meter.network(network, bytes * route.copiesSent());
    return network + (rows * packRow + bytes * copyByte) * route.sharePerCore();
  }

  /**
   * The time of the slowest machine. Work and memory come in two parts: one that is divided as the
   * rows are, and one that each machine has in full. What is held in full cannot spill. Of the
   * rest, the fraction that does not fit takes that fraction of the spillable bytes to disk and
   * back.
   */
  private double run(
      Spread on,
      double dividedWork,
      double workOnEach,
      double dividedBytes,
      double bytesOnEach,
      double spillableBytes,
      Meter meter) {
    double slowest = 0;
    double itsDisk = 0;
    List<Spread.Group> groups = on.groups();
    for (int i = 0; i < groups.size(); i++) {
      Hardware hardware = groups.get(i).hardware();
      double share = groups.get(i).largestShare();
      double room = hardware.ram() * memoryShare;
      if (bytesOnEach > room) {
        return Double.POSITIVE_INFINITY;
      }
      double held = dividedBytes * share + bytesOnEach;
      double disk = 0;
      if (held > room) {
        double spilt = (1 - room / held) * spillableBytes * share;
        disk =
            diskSeconds(spilt, hardware.diskWrite(), hardware)
                + diskSeconds(spilt, hardware.diskRead(), hardware);
      }
      meter.memory(hardware, held > room ? room : held);
      double seconds = disk + (dividedWork * share + workOnEach) / hardware.cores();
      if (!(seconds <= slowest)) {
        slowest = seconds;
        itsDisk = disk;
      }
    }
    meter.disk(itsDisk);
    return slowest;
  }

  private static double diskSeconds(double bytes, double rate, Hardware hardware) {
    return bytes / rate + bytes / BLOCK_BYTES * hardware.diskSeek();
  }

  private double sortWork(Spread on, double rows, double held) {
    return rows
        * sortComparison
        * roughLog2(2 + (on.isReplicated() ? held : held / on.machines().size()));
  }

  /**
   * Exact at powers of two and linear between them, read off the bits: a real logarithm would
   * dominate the search.
   */
  private static double roughLog2(double value) {
    return Double.doubleToRawLongBits(value) * 0x1p-52 - Double.MAX_EXPONENT;
  }
}
