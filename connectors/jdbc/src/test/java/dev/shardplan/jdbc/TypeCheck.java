package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.sql.writer.SqlText;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Compares our answers with a source's own, on a table of an {@code id} and a value {@code v}. */
record TypeCheck(Path folder, Connection referee, Snapshots snapshots) {
  private static final List<String> QUERIES =
      List.of(
          "SELECT id FROM THEIRS WHERE v = FIRST",
          "SELECT min(id) * 10 + count(*) FROM THEIRS GROUP BY v",
          "SELECT a.id * 10 + b.id FROM THEIRS a JOIN THEIRS b ON a.v = b.v");

  /**
   * Checks equality, grouping and a join, in the executor and pushed down, and gives the values as
   * we show them. The constant is the first of those.
   *
   * @param table what the referee calls the source
   */
  List<String> check(ObjectNode source, String table, Type type) throws SQLException {
    List<String> shown = run(cluster(source, "scannable", type), "SELECT v FROM t ORDER BY id");
    for (String level : List.of("scannable", "translatable")) {
      Cluster cluster = cluster(source, level, type);
      for (String query : QUERIES) {
        String ours =
            query
                .replace("THEIRS", "t")
                .replace("FIRST", "'" + shown.get(0).replace("'", "''") + "'");
        if (!type.hasEquality()) {
          assertThatThrownBy(() -> run(cluster, ours))
              .as("%s of %s", ours, type)
              .isInstanceOf(ShardplanException.class)
              .hasMessageMatching("(?s).*(opaque\\(|can be carried, but not compared).*");
        } else if (!query.contains("FIRST") || !shown.get(0).equals("NULL")) {
          String theirs =
              query
                  .replace("FIRST", "(SELECT v FROM THEIRS WHERE id = 1)")
                  .replace("THEIRS", table);
          assertThat(run(cluster, ours))
              .as("%s of %s, %s", ours, type, level)
              .containsExactlyInAnyOrderElementsOf(
                  Queries.list(referee, SqlText.of(theirs), row -> row.getString(1)));
        }
      }
    }
    if (type.hasEquality()) {
      assertThat(run(cluster(source, "translatable", Type.OPAQUE), "SELECT v FROM t ORDER BY id"))
          .as("%s declared as opaque", type)
          .isEqualTo(shown);
    }
    return shown;
  }

  private Cluster cluster(ObjectNode source, String level, Type type) {
    ObjectNode table = Sources.table("t", "id integer").put("rows", 1_000_000);
    table
        .withArray("columns")
        .addObject()
        .put("name", "v")
        .put("type", type.toString())
        .put("distinct", 2);
    return Sources.cluster(folder, 1, table.set("source", source.deepCopy().put("level", level)));
  }

  private List<String> run(Cluster cluster, String query) {
    return mapAll(
        EmbeddedExecutor.forCluster(cluster).run(Sources.plan(cluster, query), snapshots).rows(),
        Sources::text);
  }
}
