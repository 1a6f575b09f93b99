package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code pg_dump} writes of a database gives the state that the database itself gives. */
class PgDumpTest extends AnalyzerFixture {
  private static final String SCHEMA =
      """
      CREATE EXTENSION citext;
      CREATE SCHEMA "Sales Dept";
      CREATE TYPE mood AS ENUM ('sad', 'it''s; ok');
      CREATE DOMAIN cents AS numeric(12, 2) CHECK (VALUE >= 0);
      CREATE TYPE place AS (street text, zip int);
      CREATE TABLE users (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, mail citext UNIQUE,
        name text NOT NULL, m mood, home place, tags text[], pic bytea, at timestamptz, ok boolean, key real);
      INSERT INTO users (mail, name, m, home, tags, pic, at, ok, key)
        SELECT 'U' || i, E'Zo\\u00eb\\t"\\\\\\n;' || i % 7, 'sad', ROW('a, b', i)::place, ARRAY['x y'], decode(md5(i::text), 'hex'),
          timestamptz '2020-01-01 00:00+02' + i * interval '1h', nullif(i % 3, 0) = 1, i * -1e-9
        FROM generate_series(1, 60) i;
      CREATE INDEX a ON users (name DESC, at) INCLUDE (ok);
      CREATE INDEX b ON users USING gin (tags);
      CREATE UNIQUE INDEX c ON users (at) WHERE ok;
      CREATE UNIQUE INDEX d ON users (lower(name), id);
      CREATE TABLE "Sales Dept"."Order Lines" ("Id" serial PRIMARY KEY, "User" bigint REFERENCES users, "a""b" cents);
      INSERT INTO "Sales Dept"."Order Lines" ("User", "a""b") SELECT i % 60 + 1, i FROM generate_series(1, 99) i;
      CREATE TABLE events (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
      CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2020-01-09') PARTITION BY HASH (id);
      CREATE TABLE all_early PARTITION OF early FOR VALUES WITH (MODULUS 1, REMAINDER 0);
      CREATE TABLE late (day date NOT NULL, id int NOT NULL);
      ALTER TABLE events ATTACH PARTITION late DEFAULT;
      CREATE INDEX ON events (day);
      INSERT INTO events SELECT i, date '2020-01-01' + i FROM generate_series(1, 30) i;
      CREATE TABLE marks (id int, day date, FOREIGN KEY (id, day) REFERENCES events);
      CREATE TABLE log (id int PRIMARY KEY, line text UNIQUE);
      CREATE TABLE old_log (extra int) INHERITS (log);
      ALTER TABLE old_log ALTER line SET NOT NULL;
      INSERT INTO log VALUES (1, ''), (2, NULL), (3, '\\.');
      INSERT INTO old_log VALUES (1, '', 2);
      CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $a$ BEGIN CREATE TABLE no (a int); RETURN $$;$$; END $a$;
      CREATE RULE r AS ON UPDATE TO marks DO ALSO (INSERT INTO log VALUES (7); INSERT INTO log VALUES (8));
      CREATE POLICY p ON marks USING (id > 0);
      COMMENT ON TABLE users IS 'CREATE TABLE x; it''s';
      GRANT CREATE ON SCHEMA "Sales Dept" TO PUBLIC;
      CREATE VIEW sad AS SELECT id FROM users WHERE m = 'sad' AND mail = 'u2' AND name LIKE 'Z%' WITH CHECK OPTION;
      CREATE VIEW totals AS SELECT u.id, sum(l."a""b") FROM users u JOIN "Sales Dept"."Order Lines" l ON l."User" = u.id GROUP BY u.id""";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--no-owner",
        "--inserts",
        "--column-inserts --rows-per-insert=7",
        "--clean --if-exists --create"
      })
  void aDumpSaysWhatItsDatabaseDoes(String options)
      throws SQLException, IOException, InterruptedException {
    String url = Servers.create(Dialect.POSTGRESQL, folder, "dumped");
    Servers.execute(
        url,
        SCHEMA,
        "CREATE FUNCTION g() RETURNS int BEGIN ATOMIC INSERT INTO log VALUES (9); SELECT CASE WHEN true THEN 1 END; END");
    List<String> live = summary(analyzer(url).analyze(null, folder));
    Cluster dumped = analyze(dump(url, options));
    assertThat(summary(dumped)).containsExactlyInAnyOrderElementsOf(live);
    assertThat(AnalyzedDumpsTest.indexes(dumped, "users"))
        .containsExactlyInAnyOrder("unique btree[mail]", "btree[name, at] with [ok]", "gin[tags]");
    assertThat(table(dumped, "events").rows()).hasValue(30);
    assertThat(table(dumped, "log").rows()).hasValue(4);
    assertThat(dumped.names()).contains("sad", "totals");
    assertThat(String.join("\n", notes))
        .contains("whole columns: c, d", "events stands for its partitions", "function (2)");
  }

  private String dump(String url, String options) throws IOException, InterruptedException {
    URI server = URI.create(url.substring("jdbc:".length()));
    Path file = folder.resolve("dump.sql");
    ProcessBuilder command =
        new ProcessBuilder(
                concat(
                    List.of(
                        "pg_dump", "--username=shardplan", "--file=" + file, "--dbname=" + server),
                    Splitter.on(' ').splitToList(options)))
            .redirectErrorStream(true);
    command.environment().put("PGPASSWORD", System.getenv(Servers.PASSWORD_VARIABLE));
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return file.toString();
  }

  private static List<String> summary(Cluster cluster) {
    List<String> lines = new ArrayList<>(cluster.names());
    for (ClusterTable table : cluster.tables()) {
      lines.add(table + " " + table.rows() + table.primaryKey() + table.foreignKeys());
      table.indexes().forEach(index -> lines.add(table + " " + index));
      for (TableColumn column : table.columns()) {
        ColumnStatistics values = column.statistics();
        lines.add(
            Arrays.asList(
                    table,
                    column.name(),
                    column.type(),
                    column.nullable(),
                    values.distinct(),
                    values.nullFraction(),
                    values.averageWidth())
                .toString());
      }
    }
    return lines;
  }
}
