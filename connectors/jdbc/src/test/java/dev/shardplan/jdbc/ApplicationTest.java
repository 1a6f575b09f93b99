package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** An application's three shards, analyzed and never edited, answer as its whole database does. */
class ApplicationTest extends AnalyzerFixture {
  private static String script(String name) throws IOException {
    return Resources.toString(Resources.getResource(ApplicationTest.class, "app/" + name), UTF_8);
  }

  private String load(String name, int shard) throws IOException, SQLException {
    String url = Servers.create(Dialect.POSTGRESQL, folder, name);
    Servers.execute(
        url,
        "SET TimeZone = 'UTC'",
        script("schema.sql"),
        script("data.sql").replaceAll("(?<!:):s\\b", "(" + shard + ")"));
    return url;
  }

  @Test
  void noQueryGivesOtherRowsThanTheWholeDatabase() throws IOException, SQLException {
    String whole = load("app", -1);
    Cluster cluster = analyze(load("app0", 0), load("app1", 1), load("app2", 2));
    assertThat(notes).singleElement().asString().contains("replicated", "countries", "products");
    assertThat(table(cluster, "line_items").primaryKey()).containsExactly(0);
    assertThat(table(cluster, "line_items").foreignKeys()).hasSize(2);

    List<String> queries = new ArrayList<>(script("queries.sql").lines().toList());
    cluster.names().forEach(name -> queries.add("SELECT * FROM " + name));
    assertThat(cluster.names()).contains("active_users", "account_totals", "events").hasSize(12);
    SoftAssertions softly = new SoftAssertions();
    for (String sql : queries) {
      QueryResult result = EmbeddedExecutor.forCluster(cluster).run(plan(cluster, sql));
      List<Type> types = mapAll(result.columns(), QueryResult.Heading::type);
      softly
          .assertThat(result.rows().stream().map(row -> text(row, types)).sorted().toList())
          .as(sql)
          .isEqualTo(expected(whole, sql, types));
    }
    softly.assertAll();
  }

  private static String text(List<Object> row, List<Type> types) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> Optional.ofNullable(row.get(i)).map(types.get(i)::toText))
        .toList()
        .toString();
  }

  private static List<String> expected(String url, String sql, List<Type> types)
      throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = Servers.connect(url);
        Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
      ResultSet result = statement.executeQuery(sql);
      assertThat(result.getMetaData().getColumnCount()).as(sql).isEqualTo(types.size());
      while (result.next()) {
        List<Optional<String>> row = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
          String text = result.getString(i + 1);
          row.add(
              Optional.ofNullable(text)
                  .map(
                      types.get(i).equals(Type.BOOLEAN)
                          ? truth -> Boolean.toString(truth.equals("t"))
                          : same -> same));
        }
        rows.add(row.toString());
      }
    }
    return rows.stream().sorted().toList();
  }

  @Test
  void theDumpDeclaresWhatTheDatabaseDoes() throws IOException, SQLException {
    String url = Servers.create(Dialect.POSTGRESQL, folder, "app");
    Servers.execute(url, script("schema.sql"));
    Cluster database = analyzer(url).analyze(null, folder);
    for (String name : List.of("dump.sql", "schema.sql")) {
      Cluster dump = analyzer(write(name, script(name))).analyze(null, folder);
      assertThat(notes)
          .allMatch(
              note ->
                  note.matches(
                      ".*(passed over what planning does not need|events stands for its partitions).*"));
      assertThat(dump.names()).containsExactlyInAnyOrderElementsOf(database.names());
      assertThat(mapAll(dump.views(), View::name))
          .containsExactlyInAnyOrder("active_users", "account_totals");
      for (ClusterTable table : dump.tables()) {
        ClusterTable real = table(database, table.name());
        assertThat(types(dump, table.name())).isEqualTo(types(database, table.name()));
        assertThat(table.primaryKey()).isEqualTo(real.primaryKey());
        assertThat(table.foreignKeys()).containsExactlyInAnyOrderElementsOf(real.foreignKeys());
      }
    }
  }
}
