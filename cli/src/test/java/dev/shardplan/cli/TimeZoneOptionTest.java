package dev.shardplan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeZoneOptionTest {
  @Test
  void theOptionWinsOverTheState(@TempDir Path folder) throws IOException {
    String state =
        Files.writeString(
                folder.resolve("cluster.json"),
                """
                {"timeZone": "Europe/Berlin", "tables": [{"name": "t",
                  "columns": [{"name": "at", "type": "timestamptz"}],
                  "source": {"type": "inline", "rows": [["2024-07-01 23:30"]]}}]}
                """)
            .toString();
    String sql = "SELECT CAST(t.at AS text) FROM t WHERE t.at > '2024-07-01 23:00'";

    assertThat(Command.run("", "run", "-c", state, "--sql", sql).out())
        .contains("2024-07-01 23:30:00+02");
    assertThat(Command.run("", "run", "-c", state, "--time-zone", "Asia/Tokyo", "--sql", sql).out())
        .contains("2024-07-02 06:30:00+09");
    assertThat(Command.run("", "run", "-c", state, "--time-zone", "UTC", "--sql", sql).out())
        .contains("(0 rows)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan", "compare", "run"})
  void anUnknownZoneIsBadInput(String name) {
    Command command =
        Command.run("", name, "-c", "tpch-8", "--time-zone", "Asia/Tokio", "--sql", "SELECT 1");
    assertThat(command.status()).isEqualTo(Shardplan.BAD_INPUT);
    assertThat(command.err()).contains("--time-zone", "unknown time zone", "Asia/Tokyo");
  }
}
