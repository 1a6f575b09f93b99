package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Iterables;
import dev.shardplan.cli.report.PlanLayout.Bounds;
import dev.shardplan.cli.report.PlanLayout.Point;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.awt.geom.Rectangle2D;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PlanLayoutTest {
  private static final double SLACK = 1.5;

  @Provide
  Arbitrary<String> queries() {
    Arbitrary<String> leaves =
        Arbitraries.of(
            "SELECT o_custkey AS k FROM orders",
            "SELECT c_custkey AS k FROM customer",
            "SELECT n_nationkey AS k FROM nation",
            "SELECT l_partkey AS k FROM lineitem",
            "SELECT 1 AS k");
    Arbitrary<String> shapes =
        Arbitraries.of(
            "SELECT a.k FROM (%s) a JOIN (%s) b ON a.k = b.k",
            "SELECT b.k FROM (%s) a LEFT JOIN (%s) b ON a.k = b.k",
            "SELECT k FROM (%s) a UNION ALL SELECT k FROM (%s) b",
            "WITH w AS (SELECT count(*) AS k FROM (%s) a GROUP BY a.k) SELECT x.k FROM w x, w y, (%s) z WHERE x.k < y.k AND y.k = z.k");
    return Arbitraries.recursive(
        () -> leaves,
        inner -> Combinators.combine(shapes, inner, inner).as(String::formatted),
        0,
        3);
  }

  @Property(tries = 40, seed = "7")
  void boxesLieApartInTheirFragmentsAndArrowsJoinThem(@ForAll("queries") String sql) {
    Cluster cluster = Cluster.spec("tpch-8");
    PlanGraph graph =
        new PlanGraph(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)), null);
    PlanLayout layout = new PlanLayout(graph, box -> 60 + box.id() % 3 * 15);

    assertApartAndInside(mapAll(graph.groups(), layout::of), layout.whole());
    graph
        .groups()
        .forEach(
            group -> assertApartAndInside(mapAll(group.boxes(), layout::of), layout.of(group)));
    for (PlanGraph.Arrow arrow : graph.arrows()) {
      List<Point> points = layout.of(arrow);
      Bounds from = layout.of(arrow.from());
      Bounds to = layout.of(arrow.to());
      assertThat(points.get(0).y()).isCloseTo(from.y(), within(SLACK));
      assertThat(points.get(0).x()).isBetween(from.x(), from.x() + from.width());
      Point end = Iterables.getLast(points);
      assertThat(end.y()).isCloseTo(to.y() + to.height(), within(SLACK));
      double slot = to.width() / Math.max(1, arrow.to().node().inputs().size());
      assertThat(end.x() - to.x()).isBetween(slot * arrow.input(), slot * (arrow.input() + 1));
    }
    // Every operator but the last one has a reader.
    assertThat(graph.arrows().stream().map(arrow -> arrow.from().id()).distinct())
        .hasSize(graph.boxes().size() - 1);
  }

  private static void assertApartAndInside(List<Bounds> parts, Bounds whole) {
    for (int i = 0; i < parts.size(); i++) {
      Rectangle2D part = rectangle(parts.get(i));
      assertThat(rectangle(whole).contains(part)).as("%s in %s", part, whole).isTrue();
      assertThat(parts.subList(0, i)).noneMatch(other -> rectangle(other).intersects(part));
    }
  }

  private static Rectangle2D rectangle(Bounds bounds) {
    return new Rectangle2D.Double(bounds.x(), bounds.y(), bounds.width(), bounds.height());
  }
}
