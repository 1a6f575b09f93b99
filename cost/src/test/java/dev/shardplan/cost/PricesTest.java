package dev.shardplan.cost;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Link;
import dev.shardplan.cluster.Machine;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PricesTest {
  private static final double GIGA = 1e9;

  private final CostModel model = CostModel.standard();

  private static List<Machine> machines(int count, String zone, int cores, double ram) {
    Hardware hardware = new Hardware(zone, cores, ram, GIGA, GIGA, 0, GIGA);
    return IntStream.range(0, count)
        .mapToObj(i -> new Machine(zone.charAt(0) * 100 + i, zone + i, hardware))
        .toList();
  }

  private static Spread even(List<Machine> machines) {
    return Spread.divided(Maps.toMap(machines, machine -> 1.0));
  }

  private static JoinShape shape(double buildRows, boolean isBroadcast) {
    JoinShape shape = new JoinShape();
    shape.left().set(1e9, 16, false);
    shape.right().set(buildRows, 16, isBroadcast);
    shape.setOutputRows(1e9);
    return shape;
  }

  @Test
  void rowsThatStayOnTheirMachineAreNotSent() {
    List<Machine> four = machines(4, "a", 8, GIGA);
    assertThat(Route.between(even(four), even(four), List.of()).copiesSent()).isEqualTo(0.75);
    assertThat(Route.between(even(four), Spread.onEach(four), List.of()).copiesSent()).isEqualTo(3);
    assertThat(Route.between(even(four), even(four.subList(0, 1)), List.of()).secondsPerByte())
        .isEqualTo(0.75 / GIGA);
  }

  @Test
  void allMachinesOfAZoneShareItsLink() {
    List<Link> links = List.of(new Link("a", "b", 1e6, 0.08));
    Route across =
        Route.between(
            even(machines(4, "a", 8, GIGA)), Spread.onEach(machines(2, "b", 8, GIGA)), links);
    assertThat(model.send(across, 1e6, 10, Meter.NONE)).isCloseTo(20.08, within(0.02));
    assertThat(
            Route.between(even(machines(4, "a", 8, GIGA)), even(machines(2, "a", 8, GIGA)), links)
                .latency())
        .isZero();
  }

  @Test
  void theSlowestMachineSetsThePrice() {
    List<Machine> slow = machines(1, "b", 1, GIGA);
    assertThat(model.evaluate(even(concat(machines(3, "a", 64, GIGA), slow)), 4e9, 1, Meter.NONE))
        .isEqualTo(model.evaluate(even(slow), 1e9, 1, Meter.NONE));
  }

  @Test
  void whatDoesNotFitSpillsUnlessItIsBroadcast() {
    Spread small = even(machines(4, "a", 8, GIGA));
    double[] disk = {0};
    Meter meter =
        new Meter() {
          @Override
          public void disk(double seconds) {
            disk[0] += seconds;
          }
        };
    double spilling = model.join(small, shape(1e8, false), JoinAlgorithm.HASH, Side.RIGHT, meter);
    assertThat(disk[0]).isPositive();
    assertThat(spilling - disk[0])
        .isCloseTo(
            model.join(
                even(machines(4, "a", 8, 64 * GIGA)),
                shape(1e8, false),
                JoinAlgorithm.HASH,
                Side.RIGHT,
                Meter.NONE),
            within(1e-9));
    assertThat(model.join(small, shape(1e8, true), JoinAlgorithm.HASH, Side.RIGHT, Meter.NONE))
        .isInfinite();
  }

  @Property(tries = 300, seed = "5")
  void moreMemoryOrCoresNeverCostMore(
      @ForAll long seed, @ForAll JoinAlgorithm algorithm, @ForAll boolean isBroadcast) {
    Random random = new Random(seed);
    JoinShape shape = shape(Math.pow(10, 10 * random.nextDouble()), isBroadcast);
    double ram = Math.pow(10, 6 + 6 * random.nextDouble());
    double before =
        model.join(even(machines(4, "a", 8, ram)), shape, algorithm, Side.RIGHT, Meter.NONE);
    assertThat(
            model.join(
                even(machines(4, "a", 8, 2 * ram)), shape, algorithm, Side.RIGHT, Meter.NONE))
        .isLessThanOrEqualTo(before);
    assertThat(
            model.join(even(machines(4, "a", 16, ram)), shape, algorithm, Side.RIGHT, Meter.NONE))
        .isLessThanOrEqualTo(before);
  }
}
