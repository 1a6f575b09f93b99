package dev.shardplan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.shardplan.jdbc.analyze.Analyzer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressBarTest {
  private static final String CLEAR = "\r\u001b[K";

  @TempDir Path folder;

  /** What an analysis of one table, with one doubtful column, writes to standard error. */
  private String analyze(boolean isTerminal) throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "a,b\nx,1.0\n");
    StringWriter err = new StringWriter();
    try (ProgressBar bar = new ProgressBar(new PrintWriter(err), isTerminal)) {
      Analyzer.of(List.of(file.toString())).withListener(bar).writeTo(folder.resolve("c.json"));
    }
    return err.toString();
  }

  @Test
  void onATerminalTheBarFillsInPlaceAndIsErased() throws IOException {
    List<String> lines = Splitter.on(CLEAR).splitToList(analyze(true));
    assertThat(lines)
        .endsWith(
            "[                        ] reading t",
            "[########                ] checking keys and placements",
            "[################        ] sampling t",
            "[########################] done",
            "");
    assertThat(lines)
        .filteredOn(line -> line.contains("\n"))
        .singleElement()
        .asString()
        .startsWith("note: table t, column b");
  }

  @Test
  void elsewhereThereAreOnlyNotes() throws IOException {
    assertThat(analyze(false)).startsWith("note: ").hasLineCount(1).doesNotContain(CLEAR);
  }

  @Test
  void aNameCannotControlTheTerminal() {
    StringWriter err = new StringWriter();
    new ProgressBar(new PrintWriter(err), true).progress(0, 0, "a\u001b[2J\nb");
    assertThat(err.toString()).isEqualTo(CLEAR + "[                        ] a [2J b");
  }
}
