import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Parameter;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.List;

/**
 * A scalar function and an aggregate that queries can call by name.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnFunctions.java examples/shop.json
 */
public class OwnFunctions {
  /** Since it never fails, a filter on it may move below joins. */
  private static final ScalarFunction BIT =
      new ScalarFunction(
              "bit", Signature.of(Type.BIGINT, Parameter.INTEGER), in -> 1L << in.integer(0))
          .neverFailing();

  /** Since it merges by itself, each machine computes a part of it. */
  private static final AggregateFunction BIT_OR =
      new AggregateFunction(
              "bit_or",
              Signature.of(Type.BIGINT, Parameter.INTEGER),
              Bits::new,
              AggregateFunction.Trait.IGNORES_DUPLICATES)
          .mergedByItself();

  private static class Bits implements AggregateFunction.Accumulator {
    private long bits;

    @Override
    public void add(Arguments in) {
      bits |= in.integer(0);
    }

    @Override
    public Object result() {
      return bits;
    }
  }

  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0])).withFunctions(List.of(BIT, BIT_OR));
    String sql = "SELECT customer_id, bit_or(bit(id)) FROM orders GROUP BY 1 ORDER BY 1";
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    System.out.println(EmbeddedExecutor.forCluster(cluster).run(plan).rows());
    // prints [[1, 42], [2, 20]]
  }
}
