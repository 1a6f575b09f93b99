package dev.shardplan.benchmarks;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A public benchmark's cluster state and queries, read in place.
 *
 * @param queries each query's text, by the name of its file
 */
record Workload(Cluster cluster, ImmutableMap<String, String> queries) {
  /** The folder of workloads, which the property {@code shardplan.workloads} can move. */
  static Path directory() {
    return Path.of(System.getProperty("shardplan.workloads", "../shared/workloads"));
  }

  static Workload read(String name) throws IOException {
    Path folder = directory().resolve(name);
    ImmutableMap.Builder<String, String> queries = ImmutableMap.builder();
    try (Stream<Path> files = Files.list(folder.resolve("queries"))) {
      for (Path file : files.sorted().toList()) {
        queries.put(file.getFileName().toString().replace(".sql", ""), Files.readString(file));
      }
    }
    return new Workload(Cluster.load(folder.resolve("cluster.json")), queries.buildOrThrow());
  }

  /**
   * The text as the peers accept it: they reserve JOB's alias {@code at}, and want no final
   * semicolon.
   */
  static String forPeers(String sql) {
    return CharMatcher.anyOf("; \n").trimTrailingFrom(sql.replaceAll("\\bat\\b(?=[.,\\s])", "at1"));
  }
}
