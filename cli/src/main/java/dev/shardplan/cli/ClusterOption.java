package dev.shardplan.cli;

import com.google.common.base.CharMatcher;
import dev.shardplan.cluster.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code --cluster} option: a file, or the name of a ready-made spec. */
final class ClusterOption {
  static final String DESCRIPTION =
      "A cluster state file, or a ready-made spec: one-machine, tpch-8, unequal-machines or two-zones.";

  @Option(
      names = {"-c", "--cluster"},
      required = true,
      paramLabel = "C",
      description = DESCRIPTION)
  private String cluster = "";

  @Mixin private TimeZoneOption timeZone = new TimeZoneOption();

  Cluster load() {
    return timeZone.applyTo(load(cluster));
  }

  static Cluster load(String cluster) {
    return file(cluster).map(Cluster::load).orElseGet(() -> Cluster.spec(cluster));
  }

  /** Empty for a ready-made spec. */
  Optional<Path> file() {
    return file(cluster);
  }

  private static Optional<Path> file(String cluster) {
    boolean namesFile =
        Files.exists(Path.of(cluster)) || CharMatcher.anyOf("./\\").matchesAnyOf(cluster);
    return namesFile ? Optional.of(Path.of(cluster)) : Optional.empty();
  }
}
