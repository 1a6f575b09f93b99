package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Hardware;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Faster disks, faster links and more RAM never make the best exact join plan dearer. */
class BetterHardwareTest {
  /** A figure of the hardware, with what a state that leaves it out has. */
  enum Upgrade {
    DISK_READ("/disk", "read", Hardware.DEFAULT.diskRead()),
    DISK_WRITE("/disk", "write", Hardware.DEFAULT.diskWrite()),
    NETWORK("", "network", Hardware.DEFAULT.network()),
    RAM("", "ram", Hardware.DEFAULT.ram()),
    LINK("", "bandwidth", 0);

    private final String parent;
    private final String field;
    private final double usual;

    Upgrade(String parent, String field, double usual) {
      this.parent = parent;
      this.field = field;
      this.usual = usual;
    }

    /** For the first kind of machine, the second, or both. */
    Cluster applyTo(Cluster cluster, int kinds, double factor) {
      ObjectNode state = cluster.toJson();
      JsonNode owners = state.get(this == LINK ? "links" : "machines");
      for (int i = 0; i < owners.size(); i++) {
        if (this == LINK || (kinds >> i & 1) != 0) {
          ObjectNode owner = owners.get(i).withObject(parent);
          owner.put(field, owner.path(field).asDouble(usual) * factor);
        }
      }
      return Cluster.of(state, cluster.directory());
    }
  }

  @Property(tries = 1000, seed = "20270104", shrinking = ShrinkingMode.OFF)
  void noUpgradeMakesTheBestPlanDearer(@ForAll long seed, @ForAll Upgrade upgrade) {
    RandomJoin join = new RandomJoin(seed, 6);
    Random random = new Random(seed);
    Cluster better =
        upgrade.applyTo(join.cluster, 1 + random.nextInt(3), Math.pow(2, 6 * random.nextDouble()));

    assertThat(seconds(join, better)).isLessThanOrEqualTo(seconds(join, join.cluster) * (1 + 1e-9));
  }

  private static double seconds(RandomJoin join, Cluster cluster) {
    Plan plan =
        Optimizer.forCluster(cluster)
            .withEstimator(join.estimator(cluster))
            .withoutPricedRewrites()
            .optimize(join.query(cluster));
    assertThat(plan.planning().exact()).isTrue();
    return plan.estimate().seconds();
  }
}
