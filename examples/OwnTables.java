import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.stream.LongStream;

/**
 * A table adapter: a source of the type "numbers" counts from 1.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnTables.java
 */
public class OwnTables implements TableFactory {
  @Override
  public String type() {
    return "numbers";
  }

  /** Called as the state is loaded, so it checks the source's fields and opens nothing. */
  @Override
  public ScannableTable create(SourceDefinition source) {
    long last = source.json().allowing("type", "last").get("last").count();
    return () -> LongStream.rangeClosed(1, last).mapToObj(number -> new Object[] {number});
  }

  public static void main(String[] arguments) {
    String state =
        """
        {"machines": [{"name": "node", "count": 2}],
         "tables": [{"name": "series", "columns": [{"name": "n", "type": "bigint"}],
                     "source": {"type": "numbers", "last": 100}}]}""";
    Cluster cluster = Cluster.parse(state, Adapters.installed().with(new OwnTables()));
    Plan plan =
        Optimizer.forCluster(cluster).optimize(Sql.parse("SELECT sum(n) FROM series", cluster));
    System.out.println(EmbeddedExecutor.forCluster(cluster).run(plan).rows());
    // prints [[5050]]
  }
}
