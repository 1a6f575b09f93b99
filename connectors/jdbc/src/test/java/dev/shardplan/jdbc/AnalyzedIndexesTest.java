package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.AnalyzedDumpsTest.indexes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an analysis says of indexes, which plans then rest on. */
class AnalyzedIndexesTest extends AnalyzerFixture {
  private static final String SCHEMA =
      """
      CREATE EXTENSION citext;
      CREATE TABLE a (id int PRIMARY KEY, x int, y int, mail citext);
      CREATE INDEX by_x ON a (x) INCLUDE (y, x);
      ALTER TABLE a CLUSTER ON by_x;
      CREATE UNIQUE INDEX as_text ON a (mail text_pattern_ops);
      CREATE UNIQUE INDEX ON a (y);
      DROP INDEX a_y_idx;
      CREATE UNIQUE INDEX gone ON a (x, y);
      ALTER INDEX gone RENAME TO renamed;
      DROP INDEX renamed;
      CREATE UNIQUE INDEX some_rows ON a (x) WHERE y > 0;
      CREATE TABLE b (id int PRIMARY KEY, x int, y int, UNIQUE (x) INCLUDE (y));
      CLUSTER b USING b_pkey;
      CREATE TABLE c (id int, x int, CONSTRAINT k PRIMARY KEY (id) INCLUDE (x));
      ALTER TABLE c CLUSTER ON k;
      ALTER TABLE c SET WITHOUT CLUSTER;
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDatabaseAndItsScriptGiveTheSameIndexes(boolean isLive) throws IOException, SQLException {
    Cluster cluster =
        isLive
            ? analyze(shards(Dialect.POSTGRESQL, 1, SCHEMA))
            : analyze(write("schema.sql", SCHEMA));
    assertThat(indexes(cluster, "a"))
        .containsExactlyInAnyOrder("btree[x] with [y] clustered", "btree[mail]");
    assertThat(indexes(cluster, "b"))
        .containsExactlyInAnyOrder("unique btree[id] clustered", "unique btree[x] with [y]");
    assertThat(indexes(cluster, "c")).containsExactly("unique btree[id] with [x]");
    assertThat(table(cluster, "b").readableIndexes()).hasSize(2);
  }

  @Test
  void shardsKeepWhatTheirIndexesHaveInCommon() throws SQLException {
    String[] urls =
        shards(
            Dialect.POSTGRESQL,
            2,
            "CREATE TABLE t (x int, y int, z int)",
            "INSERT INTO t VALUES (:s, 1, 1)");
    Servers.execute(urls[0], "CREATE UNIQUE INDEX i ON t (x) INCLUDE (y, z)", "CLUSTER t USING i");
    Servers.execute(urls[1], "CREATE INDEX i ON t (x) INCLUDE (z)");
    assertThat(indexes(analyze(urls), "t")).containsExactly("btree[x] with [z]");
  }

  @Test
  void onlyInnoDbStoresRowsByTheirKey() throws IOException {
    Cluster cluster =
        analyze(
            write(
                "my.sql",
                """
                CREATE TABLE `a` (`id` int, `x` int, PRIMARY KEY (`id`), KEY `i` (`x`)) ENGINE=InnoDB;
                CREATE TABLE `b` (`id` int, `x` int, PRIMARY KEY (`id`), KEY `i` (`x`)) ENGINE=MyISAM;
                """));
    assertThat(indexes(cluster, "a"))
        .containsExactly("unique btree[id] clustered", "btree[x] with [id]");
    assertThat(indexes(cluster, "b")).containsExactly("btree[x]");
  }

  @Test
  void oneShardsSchemaPromisesOnlyWhatItsKeyKeepsTogether() throws IOException {
    write(
        "cluster.json",
        """
        {"tables": [{"name": "users", "columns": [{"name": "tenant", "type": "int"}], "sortedBy": ["tenant"],
          "placement": {"type": "hash", "columns": ["tenant"], "shards": 4}}]}""");
    String script =
        write(
            "schema.sql",
            """
            CREATE TABLE users (tenant int, mail text UNIQUE, nick text, CONSTRAINT u UNIQUE (nick, tenant));
            CLUSTER users USING u;
            CREATE TABLE plans (name text UNIQUE);""");
    for (int run = 0; run < 2; run++) {
      Cluster cluster = analyze(script);
      assertThat(indexes(cluster, "users"))
          .containsExactly("btree[mail]", "unique btree[nick, tenant]", "btree[tenant] clustered");
      assertThat(indexes(cluster, "plans")).containsExactly("unique btree[name]");
    }
    assertThat(state()).content().contains("broken");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void foundIndexesFollowTheDatabaseAndTheUsersStay(boolean namesSources)
      throws IOException, SQLException {
    String[] urls =
        shards(
            Dialect.POSTGRESQL,
            2,
            "CREATE TABLE t (x int, y int, z int); CREATE UNIQUE INDEX i ON t (x); CREATE UNIQUE INDEX j ON t (z)",
            "INSERT INTO t VALUES (:s, 1, 1)");
    assertThat(indexes(analyze(urls), "t"))
        .containsExactlyInAnyOrder("unique btree[x]", "btree[z]");
    edit(
        state ->
            state
                .withArray("/tables/0/indexes")
                .addObject()
                .withArray("columns")
                .add("y")
                .add("z"));
    for (String url : urls) {
      Servers.execute(url, "DROP INDEX i, j", "CREATE INDEX ON t (y)");
    }
    assertThat(indexes(namesSources ? analyze(urls) : analyze(), "t"))
        .containsExactly("btree[y, z]", "btree[y]");
    assertThat(state()).content().doesNotContain("broken");
  }
}
