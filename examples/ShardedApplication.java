import static dev.shardplan.cluster.ColumnStatistics.UNKNOWN;

import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.PlacementBuilder;
import dev.shardplan.cluster.SourceBuilder;
import dev.shardplan.cluster.TableBuilder;
import dev.shardplan.cluster.TableLoader;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ShardFunction;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PreparedPlan;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/**
 * A shop whose users and orders lie in four shards, by its own hash. It has its own catalog,
 * prepares its statements, and takes a query from the browser.
 *
 * <p>java -cp 'cli/target/lib/*' examples/ShardedApplication.java
 */
public class ShardedApplication implements TableLoader {
  private static final int SHARDS = 4;

  /** Stands for the databases. Each row starts with its user. */
  private static final Map<String, List<Object[]>> ROWS =
      Map.of(
          "users",
          List.of(new Object[] {42L, "Ada"}, new Object[] {43L, "Bo"}, new Object[] {44L, "Cy"}),
          "orders",
          List.of(
              new Object[] {42L, 1L, 30L},
              new Object[] {42L, 2L, 12L},
              new Object[] {43L, 3L, 25L},
              new Object[] {44L, 4L, 5L}));

  private final Set<String> shardsRead = new ConcurrentSkipListSet<>();

  /** The hash by which the application has always placed its rows. */
  private static long hash(long user) {
    return (user * 0x9e3779b97f4a7c15L) >>> 40;
  }

  @Override
  public Collection<String> names() {
    return ROWS.keySet();
  }

  /** Called once for each table, when a query first needs it. */
  @Override
  public Optional<TableBuilder> load(String name) {
    return switch (name) {
      case "users" ->
          Optional.of(
              TableBuilder.named(name)
                  .column("id", Type.BIGINT)
                  .notNullColumn("name", Type.VARCHAR)
                  .primaryKey("id")
                  .rows(1e7)
                  .placement(byUser(name, "id")));
      case "orders" ->
          Optional.of(
              TableBuilder.named(name)
                  .column("user_id", Type.BIGINT)
                  .column("id", Type.BIGINT)
                  .notNullColumn("total", Type.BIGINT)
                  .primaryKey("user_id", "id")
                  .foreignKey("user_id", "users")
                  .rows(1e8)
                  .placement(byUser(name, "user_id")));
      default -> Optional.empty();
    };
  }

  /** Each shard has a second copy on the next machine. A database is {@code SourceBuilder.jdbc}. */
  private PlacementBuilder byUser(String table, String column) {
    PlacementBuilder placement = PlacementBuilder.hash(column).function("shop-hash");
    for (int i = 0; i < SHARDS; i++) {
      int shard = i;
      placement.shard(
          SourceBuilder.of(() -> read(table, shard)),
          "db-" + (shard + 1),
          "db-" + ((shard + 1) % SHARDS + 1));
    }
    return placement;
  }

  private Stream<Object[]> read(String table, int shard) {
    shardsRead.add(table + " " + shard);
    return ROWS.get(table).stream().filter(row -> hash((Long) row[0]) % SHARDS == shard);
  }

  private String run(Plan plan, Cluster cluster) {
    shardsRead.clear();
    return EmbeddedExecutor.forCluster(cluster).run(plan).rows() + " from " + shardsRead;
  }

  public static void main(String[] arguments) {
    ShardedApplication shop = new ShardedApplication();
    ShardFunction function = ShardFunction.of("shop-hash", key -> hash((Long) key.get(0)));
    Cluster cluster =
        Cluster.builder()
            .machines("db", SHARDS)
            .adapters(Adapters.installed().with(function))
            .indexedPrimaryKeys()
            .tablesFrom(shop)
            .build();
    Optimizer optimizer = Optimizer.forCluster(cluster);

    // Planned once. Each value then leads to its own shard.
    PreparedPlan user =
        optimizer.prepare(Sql.parse("SELECT name FROM users WHERE id = ?", cluster));
    System.out.println(shop.run(user.bind(ParameterValues.inOrder(42)), cluster));
    // prints [[Ada]] from [users 0]
    System.out.println(shop.run(user.bind(ParameterValues.inOrder(43)), cluster));
    // prints [[Bo]] from [users 2]

    // The browser's query follows the foreign key. Both tables have the user in the same shard.
    String request =
        """
        {"from": "orders", "select": ["id", "users.name"],
         "where": {"user_id": {"param": "me"}, "total": {"gte": 20}}}""";
    Plan page = optimizer.optimize(QueryJson.read(request, cluster, Map.of("me", 42)));
    System.out.println(shop.run(page, cluster));
    // prints [[1, Ada]] from [orders 0, users 0]

    // One user turns out to have a tenth of all orders, and a machine fails.
    String sql = "SELECT sum(total) FROM orders WHERE user_id = ?";
    Cluster now =
        cluster
            .withStatistics(
                "orders",
                2e8,
                Map.of("user_id", UNKNOWN.withDistinct(1e7).withCommonValue(42, 0.1)))
            .withMachineDown("db-1");
    PreparedPlan spent = optimizer.withCluster(now).prepare(Sql.parse(sql, cluster));
    for (int id : List.of(42, 44)) {
      ParameterValues values = ParameterValues.inOrder(id);
      boolean isUnusual = spent.gainsByReplanning(values);
      Plan plan = isUnusual ? spent.replan(values) : spent.bind(values);
      System.out.println(shop.run(plan, now) + (isUnusual ? ", planned again" : ""));
    }
    // prints [[42]] from [orders 0], planned again
    // prints [[5]] from [orders 3]
  }
}
