package dev.shardplan.cli;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.cluster.Cluster;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --time-zone} option. */
final class TimeZoneOption {
  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description =
          "The queries' time zone, such as Europe/Berlin; by default the state's, or else UTC.")
  private @Nullable String name;

  Cluster applyTo(Cluster cluster) {
    return name == null ? cluster : cluster.withTimeZone(zone(name));
  }

  private static ZoneId zone(String name) {
    try {
      return TimeZones.parse(name);
    } catch (InvalidInputException e) {
      throw e.inside("--time-zone");
    }
  }
}
