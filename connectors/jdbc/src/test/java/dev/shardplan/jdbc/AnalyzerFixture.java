package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.jdbc.analyze.Analyzer;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a state in it, and the notes of the latest analysis. */
abstract class AnalyzerFixture {
  @TempDir Path folder;
  final List<String> notes = new ArrayList<>();

  Analyzer analyzer(String... sources) {
    notes.clear();
    return Analyzer.of(List.of(sources))
        .withLogin("shardplan", Servers.PASSWORD_VARIABLE)
        .withListener(
            new Analyzer.Listener() {
              @Override
              public void note(String message) {
                notes.add(message);
              }
            });
  }

  /** The state as it is read back from its files. */
  Cluster analyze(String... sources) {
    analyzer(sources).writeTo(state());
    return Cluster.load(state());
  }

  Path state() {
    return folder.resolve("cluster.json");
  }

  String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  void edit(Consumer<ObjectNode> change) throws IOException {
    Cluster cluster = Cluster.load(state());
    ObjectNode json = cluster.toJson();
    change.accept(json);
    cluster.withState(json).save(state());
  }

  /** Databases in which the same statements have run, with each one's number for {@code :s}. */
  String[] shards(Dialect dialect, int count, String... statements) throws SQLException {
    String[] urls = new String[count];
    for (int i = 0; i < count; i++) {
      String shard = Integer.toString(i);
      urls[i] = Servers.create(dialect, folder, "analyzed" + i);
      Servers.execute(
          urls[i],
          mapAll(List.of(statements), sql -> sql.replaceAll("(?<!:):s\\b", shard))
              .toArray(new String[0]));
    }
    return urls;
  }

  static ClusterTable table(Cluster cluster, String name) {
    return cluster.table(name).orElseThrow();
  }

  static List<String> types(Cluster cluster, String table) {
    return mapAll(table(cluster, table).columns(), column -> column.type().toString());
  }

  static ColumnStatistics statistics(Cluster cluster, String table, int column) {
    return table(cluster, table).columns().get(column).statistics();
  }

  static Plan plan(Cluster cluster, String sql) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
  }

  static List<String> rows(Cluster cluster, String sql) {
    return mapAll(
        EmbeddedExecutor.forCluster(cluster).run(plan(cluster, sql)).rows(), Sources::text);
  }
}
