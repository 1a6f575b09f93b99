package dev.shardplan.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Engine.Rate;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CalibrateCommandTest {
  @TempDir private Path folder;
  private final StringWriter output = new StringWriter();

  private int shardplan(String... arguments) {
    return Shardplan.execute(
        InputStream.nullInputStream(), new PrintWriter(output), new PrintWriter(output), arguments);
  }

  @Test
  void recordsEveryRateAndKeepsTheRest() throws IOException {
    String tables =
        "\"tables\": [{\"name\": \"t\", \"columns\": [{\"name\":\"a\", \"type\": \"int\"}]}] /* ours */}";
    Path file =
        Files.writeString(
            folder.resolve("cluster.json"),
            "// Staging.\n{\"engine\": {\"temps\": false /* no disk */}, " + tables);
    ObjectNode finer = Json.object();
    finer.putArray("columns").addObject().put("name", "a").put("max", 987654321);
    Cluster.load(file).withPrivateStatistics("t", finer).save(file);
    assertThat(
            shardplan(
                "calibrate",
                "--cluster",
                file.toString(),
                "--rows",
                "1000",
                "--scratch",
                folder.toString()))
        .as("%s", output)
        .isZero();
    Cluster cluster = Cluster.load(file);
    assertThat(cluster.engine().rates()).containsOnlyKeys(Rate.values());
    assertThat(cluster.engine().temps()).isFalse();
    assertThat(cluster.names()).containsExactly("t");
    assertThat(Files.readString(file))
        .startsWith("// Staging.\n")
        .contains("/* no disk */")
        .endsWith(tables)
        .doesNotContain("987654321");
    assertThat(cluster.privateStatistics("t")).isEqualTo(finer);
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("cluster.json", ".cluster.json.private");
  }

  @Test
  void findsTheRatesBehindTheTimes() {
    Map<Rate, Double> truth =
        Maps.toMap(
            EnumSet.allOf(Rate.class), rate -> Engine.GENERIC.seconds(rate) * (2 + rate.ordinal()));
    Random random = new Random(1);
    List<Calibration.Timing> timings = new ArrayList<>();
    for (int i = 0; i < 4 * truth.size(); i++) {
      ImmutableMap<Rate, Double> work =
          Maps.toMap(truth.keySet(), rate -> Math.pow(random.nextDouble(), 6) / truth.get(rate));
      timings.add(
          new Calibration.Timing(
              "made up", new Calibration.Timing("", 0, work).priceAt(truth), work));
    }
    Calibration.fit(timings)
        .forEach(
            (rate, seconds) ->
                assertThat(seconds).as("%s", rate).isCloseTo(truth.get(rate), withinPercentage(5)));
  }

  @Test
  void refusesWhatItCannotDo() {
    assertThat(shardplan("calibrate", "--cluster", "tpch-8")).isEqualTo(Shardplan.BAD_INPUT);
    assertThat(shardplan("run", "--cluster", "tpch-8", "--master", "local", "--sql", "SELECT 1"))
        .isEqualTo(Shardplan.BAD_INPUT);
    assertThat(shardplan("run", "--cluster", "tpch-8", "--engine", "spark", "--sql", "SELECT 1"))
        .isEqualTo(Shardplan.FAILED);
    assertThat(output.toString())
        .contains(
            "give --output", "--master needs --engine spark", "Spark is not on the class path");
  }
}
