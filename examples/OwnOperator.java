import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.ForeignOperator;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.nio.file.Path;
import java.util.List;

/**
 * An operator that only the engine can run: it splits a name into words. A filter passes it, and so
 * prunes shards.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnOperator.java examples/shop.json
 */
public class OwnOperator {
  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0]));
    Scan customers = Scan.of(cluster.table("customers").orElseThrow(), "c");
    Column id = customers.columns().asList().get(0);
    Column name = customers.columns().asList().get(1);
    Column word = new Column("word", Type.VARCHAR);

    ForeignOperator split =
        new ForeignOperator(
                "split",
                "the engine's own object",
                ForeignOperator.Scope.ROW,
                ForeignTrait.DETERMINISTIC)
            .expecting(2.5, 40);
    Foreign words = new Foreign(split, List.of(customers), List.of(), List.of(name), List.of(word));
    Filter ofOneCustomer = new Filter(words, Comparison.equal(id, Literal.of(2)));

    Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(
                new LogicalPlan(
                    ofOneCustomer, ImmutableList.of(new LogicalPlan.Output("word", word))));
    for (PhysicalNode node : plan.nodes()) {
      if (node.operator() instanceof Operator.Scan scan) {
        System.out.println(scan.filter() + " on " + scan.shards().size() + " shard");
        // prints id = 2 on 1 shard
      } else if (node.operator() instanceof CallOperator.Foreign foreign) {
        System.out.println(foreign.operator().handle());
        // prints the engine's own object
      }
    }
  }
}
