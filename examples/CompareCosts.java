import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.compare.Comparison;
import dev.shardplan.optimizer.compare.Sweep;
import dev.shardplan.sql.Sql;
import java.util.List;

/**
 * What limits a query at each speed of a link, and whether its plan should change with it.
 *
 * <p>java -cp 'cli/target/lib/*' examples/CompareCosts.java
 */
public final class CompareCosts {
  private static final String QUERY =
      """
      SELECT o_orderkey, o_totalprice FROM orders JOIN customer ON o_custkey = c_custkey
      WHERE c_mktsegment = 'BUILDING' ORDER BY o_totalprice DESC LIMIT 10""";

  private CompareCosts() {}

  private static Plan plan(Cluster cluster) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(QUERY, cluster));
  }

  public static void main(String[] arguments) {
    Cluster today = Cluster.spec("two-zones");
    Plan todaysPlan = plan(today);
    Comparison links =
        Sweep.of(today)
            .over("links.eu-us.bandwidth", List.of("10 Mbit/s", "100 Mbit/s", "10 Gbit/s"))
            .compare(CompareCosts::plan);
    for (Comparison.Entry entry : links.entries()) {
      Plan kept = Optimizer.forCluster(entry.cluster()).price(todaysPlan);
      boolean isWorthReplanning = kept.estimate().seconds() > 1.01 * entry.seconds();
      System.out.printf(
          "%s: limited by %s, %s%n",
          entry.label(),
          entry.bottleneck().resource(),
          isWorthReplanning ? "needs a new plan" : "today's plan will do");
    }
    // prints bandwidth=10 Mbit/s: limited by LINK, today's plan will do
    // prints bandwidth=100 Mbit/s: limited by LINK, today's plan will do
    // prints bandwidth=10 Gbit/s: limited by DISK, needs a new plan
  }
}
