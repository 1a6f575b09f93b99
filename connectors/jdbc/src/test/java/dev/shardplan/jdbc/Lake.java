package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.jdbc.analyze.Analyzer;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder of files, with a cluster state that is analyzed and queried as a user would. */
final class Lake {
  final List<String> notes = new ArrayList<>();
  private final Path folder;

  Lake(Path folder) {
    this.folder = folder;
  }

  Path path(String name) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return folder.resolve(name);
  }

  void text(String name, String text) throws IOException {
    Files.writeString(path(name), text);
  }

  void parquet(String name, String select) throws IOException, SQLException {
    Servers.execute(
        DuckDb.SCHEME, "COPY (" + select + ") TO '" + path(name) + "' (FORMAT parquet)");
  }

  Cluster analyze(String... sources) {
    return analyze(Map.of(), sources);
  }

  Cluster analyze(Map<String, String> options, String... sources) {
    notes.clear();
    return Analyzer.of(mapAll(List.of(sources), source -> folder.resolve(source).toString()))
        .withFileOptions(options)
        .withListener(
            new Analyzer.Listener() {
              @Override
              public void note(String message) {
                notes.add(message);
              }
            })
        .writeTo(folder.resolve("cluster.json"));
  }

  Cluster state() {
    return Cluster.load(folder.resolve("cluster.json"));
  }

  /** Each as its name and its type. */
  List<String> columns(String table) {
    return mapAll(
        state().table(table).orElseThrow().columns(),
        column -> column.name() + " " + column.type());
  }

  List<String> rows(String sql) {
    Cluster cluster = state();
    return mapAll(
        EmbeddedExecutor.forCluster(cluster)
            .run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)))
            .rows(),
        Sources::text);
  }
}
