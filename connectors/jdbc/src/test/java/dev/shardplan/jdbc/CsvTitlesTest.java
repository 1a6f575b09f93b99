package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The lines above a header are counted here and skipped by DuckDB. If the two differ, rows go. */
class CsvTitlesTest {
  private static final String STRAY_QUOTE = "\"a\" b";

  @Provide
  Arbitrary<List<String>> titles() {
    return Arbitraries.of(
            "",
            " ",
            ",",
            "Sales",
            "Sales,2024,x",
            "\"two\nlines\"",
            "x,\"a,\"\"b\"\"\n\"",
            "5\" disk",
            "# note",
            "# \"open",
            "x # note",
            " # note",
            " \"a\nb\"",
            STRAY_QUOTE,
            "\"a\n#b\"",
            "\"#a\"",
            "\"\"")
        .list()
        .ofMaxSize(4);
  }

  @Property(tries = 120, seed = "1")
  void noTitleCostsOrAddsARow(
      @ForAll("titles") List<String> titles, @ForAll boolean hasComments, @ForAll boolean isWindows)
      throws IOException {
    Path file = Files.createTempFile("titles", ".csv");
    try {
      String text = String.join("\n", titles) + "\nid,name\n1,a\n2,b\n";
      Files.writeString(file, isWindows ? text.replace("\n", "\r\n") : text);
      ObjectNode source =
          Sources.source("file")
              .put("path", file.toString())
              .put("comment", hasComments ? "#" : "");
      ScannableTable table = Sources.open(file.getParent(), source, "id varchar", "name varchar");
      if (titles.contains(STRAY_QUOTE)) {
        assertThatThrownBy(() -> Sources.rows(table)).hasMessageContaining("a quote is not closed");
      } else {
        assertThat(Sources.rows(table)).containsExactly("1|a", "2|b");
      }
    } finally {
      Files.delete(file);
    }
  }
}
