package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts in the forms that the dump programs write. */
class AnalyzedDumpsTest extends AnalyzerFixture {
  private static final String MYSQL =
      """
      /*M!999999\\- enable the sandbox mode */
      -- MariaDB dump 10.19
      /*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
      CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
      USE `shop`;
      DROP TABLE IF EXISTS `v`;
      /*!50001 CREATE TABLE `v` (`id` tinyint NOT NULL) ENGINE=MyISAM */;
      CREATE TABLE `t` (
        `id` binary(1) NOT NULL,
        `n` int(10) unsigned NOT NULL AUTO_INCREMENT,
        `big` bigint unsigned DEFAULT NULL,
        `key` varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'it\\'s; NOT NULL',
        `kind` enum('a','it''s') DEFAULT 'a',
        `f` float DEFAULT NULL,
        `d` date DEFAULT NULL,
        PRIMARY KEY (`id`),
        UNIQUE KEY `by_n` (`n`) USING BTREE,
        KEY `start` (`key`(3)),
        FULLTEXT KEY `words` (`key`)
      ) ENGINE=InnoDB /*!50100 PARTITION BY HASH (`n`) PARTITIONS 2 */;
      CREATE TABLE `none` (`a` int) ENGINE=InnoDB;
      LOCK TABLES `none` WRITE;
      UNLOCK TABLES;
      INSERT INTO `t` VALUES (_binary '\u00ff',4000000000,1,'a\\'),(\\\\','it\\'s',1e-20,'0000-00-00'),
        ('\u00fe',2,NULL,'A','a',-2.5,'2020-01-01'),(0x00,3,NULL,NULL,'a',0,NULL);
      DELIMITER ;;
      /*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER `x` BEFORE INSERT ON `t` FOR EACH ROW
      BEGIN SET @a = 1; INSERT INTO `none` VALUES (1); END */;;
      DELIMITER ;
      /*!50001 DROP TABLE IF EXISTS `v`*/;
      /*!50001 CREATE ALGORITHM=UNDEFINED */
      /*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
      /*!50001 VIEW `v` AS QUERY */
      /*!50002 WITH CASCADED CHECK OPTION */;
      """;

  private Cluster analyzeMySql(String view) throws IOException {
    return analyze(
        Files.writeString(folder.resolve("shop.sql"), MYSQL.replace("QUERY", view), ISO_8859_1)
            .toString());
  }

  static List<String> indexes(Cluster cluster, String name) {
    ClusterTable table = table(cluster, name);
    return mapAll(
        table.indexes(),
        index ->
            (index.unique() ? "unique " : "")
                + index.method()
                + mapAll(index.columns(), i -> table.columns().get(i).name())
                + (index.included().isEmpty()
                    ? ""
                    : " with " + mapAll(index.included(), i -> table.columns().get(i).name()))
                + (index.clustered() ? " clustered" : ""));
  }

  @Test
  void rawBitsDoNotCostATableItsStatistics() throws IOException {
    String dump =
        """
        CREATE TABLE `t` (`id` int, `on` bit(1), `flags` bit(8));
        INSERT INTO `t` VALUES (1,_binary '\\0',_binary '\u00ff'),(7,'\u0001','\\0');
        """;
    Cluster cluster =
        analyze(Files.writeString(folder.resolve("bits.sql"), dump, ISO_8859_1).toString());
    assertThat(statistics(cluster, "t", 0).max()).isEqualTo(7L);
  }

  @Test
  void aMySqlDumpGivesTypesIndexesRowsAndViews() throws IOException {
    Cluster cluster =
        analyzeMySql(
            "select `t`.`key` AS `k`,ifnull(`t`.`big`,0) AS `b` from `t` where `t`.`n` > 2");
    assertThat(mapAll(cluster.tables(), ClusterTable::name)).containsExactly("t", "none");
    assertThat(types(cluster, "t"))
        .containsExactly(
            "bytea", "bigint", "decimal(20,0)", "varchar(9)", "enum('a','it''s')", "real", "date");
    assertThat(indexes(cluster, "t"))
        .containsExactly(
            "unique btree[id] clustered", "unique btree[n] with [id]", "fulltext[key]");
    assertThat(table(cluster, "t").rows()).hasValue(3);
    assertThat(table(cluster, "t").source()).isEmpty();
    assertThat(table(cluster, "none").rows()).hasValue(0);
    assertThat(statistics(cluster, "t", 0).distinct()).hasValue(3);
    assertThat(statistics(cluster, "t", 1).max()).isEqualTo(4_000_000_000L);
    assertThat(statistics(cluster, "t", 3).max()).isEqualTo("a'),(\\");
    assertThat(statistics(cluster, "t", 5).distinct()).hasValue(3);
    assertThat(statistics(cluster, "t", 6).nullFraction()).isEmpty();
    assertThat(plan(cluster, "SELECT k, b FROM v").outputs()).hasSize(2);
    assertThat(String.join("\n", notes))
        .contains("trigger (1)", "whole columns: start", "no statistics for d,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select `n` from `t` where `key` = 'A'",
        "select `key` from `t` group by `key`",
        "select max(`key`) from `t`",
        "select `key` from `t` union select `key` from `t`",
        "select `n` / 2 from `t`",
        "select avg(`n`) from `t`",
        "select `d` + 1 from `t`",
        "select `n` > 1 from `t`",
        "select `n` from `t` order by `big` limit 1",
        "select concat(`key`,'a') from `t`"
      })
  void aMySqlViewThatMeansSomethingElseIsLeftOut(String query) throws IOException {
    assertThat(analyzeMySql(query).views()).isEmpty();
    assertThat(notes)
        .anyMatch(note -> note.startsWith("left out view v: ") && note.contains("MySQL"));
  }

  @Test
  void aBareNameIsInTheCurrentSchema() throws IOException {
    Cluster cluster =
        analyze(
            write(
                "structure.sql",
                """
                SET search_path = public, pg_catalog;
                CREATE TABLE t (a int PRIMARY KEY, auto_increment text DEFAULT '\\', unsigned float);
                SET search_path = old, pg_catalog;
                CREATE TABLE t (b int, c int ENCODE az64);
                CREATE TABLE v (b int);
                CREATE RULE "_RETURN" AS ON SELECT TO v DO INSTEAD SELECT t.b FROM t;
                ALTER TABLE ONLY t ADD CONSTRAINT k PRIMARY KEY (b), ADD FOREIGN KEY (c) REFERENCES t (b);
                CREATE UNIQUE INDEX gone ON t (c);
                DROP INDEX gone;
                SET search_path TO "$user", public;
                INSERT INTO "t" (a) VALUES (1), (2);
                """));
    assertThat(types(cluster, "t")).containsExactly("integer", "varchar", "double");
    assertThat(types(cluster, "old.t")).containsExactly("integer", "integer");
    assertThat(table(cluster, "t").rows()).hasValue(2);
    assertThat(table(cluster, "old.t").foreignKeys().get(0).referencedTable()).isEqualTo("old.t");
    assertThat(table(cluster, "old.t").indexes()).isEmpty();
    assertThat(cluster.table("old.v")).isEmpty();
    assertThat(plan(cluster, "SELECT b FROM old.v").outputs()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "CREATE TABLE u () | left out table u: it has no columns",
        "CREATE TABLE u AS SELECT 1 | left out table u: a query gives",
        "CREATE TABLE u PARTITION OF w DEFAULT | left out table u: it is a partition of w",
        "CREATE TABLE u (b int) INHERITS (w) | left out table u: it inherits",
        "CREATE TABLE \"T\" (b int) | left out table T: a state cannot tell",
        "CREATE TABLE u (\"A\" int, a int) | left out table u: a state cannot tell its columns",
        "CREATE VIEW \"T\" AS SELECT 1 | left out view T",
        "CREATE VIEW v AS SELECT b FROM t | left out view v",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE VIEW v AS SELECT a FROM public.t | row security",
        "CREATE FUNCTION abs(int) RETURNS int RETURN 1; CREATE VIEW v AS SELECT abs(a) FROM t | it calls abs",
        "DO $$ BEGIN CREATE TABLE u (a int); END $$ | left out any table or view",
        "SELECT 1 AS a INTO u | left out any table or view",
        "\\i more.sql | did not follow \\i more.sql",
        "INSERT INTO t VALUES (1); DELETE FROM t | left out the script's rows",
        "-- PostgreSQL database dump | may be cut off"
      })
  void nothingIsLeftOutInSilence(String statement, String note) throws IOException {
    Cluster cluster = analyze(write("s.sql", "CREATE TABLE t (a int);\n" + statement));
    assertThat(cluster.names()).containsExactly("t");
    assertThat(table(cluster, "t").rows()).isEmpty();
    assertThat(notes).anyMatch(found -> found.contains(note));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "COPY t FROM stdin; | cut off",
        "INSERT INTO t VALUES (1), (2 | cut off",
        "COMMENT ON TABLE t IS 'a; CREATE TABLE u (a int) | a quote is not closed",
        "/* a /* b */ CREATE TABLE u (a int) | a comment is not closed",
        "SET a = 1 CREATE TABLE u (a int) | semicolon",
        "INSERT INTO t VALUES (1) CREATE TABLE u (a int) | semicolon",
        "CREATE TABEL u (a int) | syntax error"
      })
  void whatWouldHideATableIsRefused(String statement, String cause) {
    assertThatThrownBy(() -> analyze(write("s.sql", "CREATE TABLE t (a int);\n" + statement)))
        .hasMessageContainingAll("line 2", cause);
  }

  @Test
  void aDumpIsKnownByItsStart() throws IOException {
    String dump =
        "--\r\n-- PostgreSQL database dump\r\nCREATE TABLE t (a text);\r\nCOPY t FROM stdin;\r\n\\N\r\n\r\n\\\\N\r\n\\.\r\n";
    Path packed = folder.resolve("backup");
    try (OutputStream file = new GZIPOutputStream(Files.newOutputStream(packed))) {
      file.write(dump.getBytes(UTF_8));
    }
    Cluster cluster = analyzer(packed.toString()).withScale(10, List.of()).writeTo(state());
    assertThat(table(cluster, "t").rows()).hasValue(30);
    assertThat(statistics(cluster, "t", 0).distinct()).hasValue(2);
    assertThatThrownBy(() -> analyze(write("a.dump", "PGDMP\1")))
        .hasMessageContaining("pg_restore");
    assertThatThrownBy(
            () -> analyze(Files.writeString(folder.resolve("w.sql"), dump, UTF_16LE).toString()))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void rowsThatCannotBeReadAreStillCounted() throws IOException {
    Cluster cluster =
        analyze(
            write(
                "s.sql",
                """
                CREATE TABLE t (id serial PRIMARY KEY, a int);
                CREATE TABLE u (at time UNIQUE);
                CREATE TABLE w (t int REFERENCES t, at time REFERENCES u (at));
                INSERT INTO t (a) VALUES (1), (1);
                INSERT INTO u VALUES ('838:00:00');
                INSERT INTO w VALUES (1, '10:00');
                """));
    assertThat(table(cluster, "t").rows()).hasValue(2);
    assertThat(table(cluster, "u").rows()).hasValue(1);
    assertThat(table(cluster, "w").foreignKeys()).hasSize(2);
    assertThat(notes)
        .hasSize(2)
        .allMatch(note -> note.contains("only counted") && !note.contains(".csv"));
    assertThat(state()).content().doesNotContain("source");
  }

  @Test
  void aUniqueIndexIsAPromiseOnlyWhileAllShardsKeepIt() throws SQLException {
    String[] urls =
        shards(
            Dialect.DUCKDB,
            2,
            "CREATE TABLE t (a int UNIQUE, b int, \"c d\" int)",
            "CREATE UNIQUE INDEX i ON t (b)",
            "CREATE INDEX j ON t (\"c d\", a)",
            "CREATE INDEX k ON t ((a + 1))",
            "INSERT INTO t VALUES (:s, 7, 1), (NULL, NULL, 1)");
    assertThat(indexes(analyze(urls), "t"))
        .containsExactly("art[b]", "art[c d, a]", "unique art[a]");
    assertThat(String.join("\n", notes))
        .contains("whole columns: k", "the unique index (b) has 1 value");
    Servers.execute(urls[1], "DELETE FROM t WHERE b = 7");
    assertThat(indexes(analyze(), "t")).contains("unique art[b]");
    assertThat(state()).content().doesNotContain("broken");
  }
}
