package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.PlacementBuilder;
import dev.shardplan.cluster.SourceBuilder;
import dev.shardplan.cluster.TableBuilder;
import dev.shardplan.cluster.TableLoader;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Planning asks a catalog only for what a query needs. */
class LargeCatalogTest {
  private final List<String> asked = new ArrayList<>();

  /** The tables t0, t1 and so on without end, each of which refers to the next. */
  private final Cluster cluster =
      Cluster.builder()
          .machines("m", 3)
          .tablesFrom(
              new TableLoader() {
                @Override
                public Optional<TableBuilder> load(String name) {
                  asked.add(name);
                  return Optional.of(
                      TableBuilder.named(name)
                          .column("id", Type.BIGINT)
                          .column("next", Type.BIGINT)
                          .column("mood", Type.enumOf("mood", List.of("sad", "glad")))
                          .primaryKey("id")
                          .foreignKey("next", "t" + (Integer.parseInt(name.substring(1)) + 1))
                          .rows(1000)
                          .source(SourceBuilder.inline(List.of(List.of(1, 1, "glad"))))
                          .placement(PlacementBuilder.hash("id").replicas(2)));
                }

                @Override
                public Collection<String> names() {
                  throw new AssertionError("asked for all tables");
                }
              })
          .build();

  @Test
  void aQueryLoadsItsTablesAndThoseThatTheyReferTo() {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    assertThat(asked).isEmpty();
    Plan plan =
        optimizer.optimize(
            Sql.parse(
                "WITH glad AS (SELECT * FROM t10 WHERE mood = 'glad'::mood) SELECT count(*) FROM glad JOIN t20 USING (id)",
                cluster));
    assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows()).containsExactly(List.of(1L));
    assertThat(asked).containsExactlyInAnyOrder("t10", "t11", "t20", "t21");
    asked.clear();
    optimizer.optimize(QueryJson.read("{from: 't30', select: ['id', 't31.mood']}", cluster));
    assertThat(asked).containsExactlyInAnyOrder("t30", "t31", "t32");
  }

  @Test
  void aQueryIsPlannedOnAChangedClusterAsItIs() {
    LogicalPlan query = Sql.parse("SELECT id FROM t1", cluster);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    assertThat(optimizer.optimize(query).estimate().rows()).isEqualTo(1000);
    Plan plan =
        optimizer
            .withCluster(cluster.withStatistics("t1", 5e6).withMachineDown("m-1"))
            .optimize(query);
    assertThat(plan.estimate().rows()).isEqualTo(5e6);
    assertThat(plan.nodes()).flatMap(PhysicalNode::machines).contains("m-2").doesNotContain("m-1");
    assertThat(asked).containsExactly("t1", "t2");
  }
}
