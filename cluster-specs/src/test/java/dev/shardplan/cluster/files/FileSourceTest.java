package dev.shardplan.cluster.files;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSourceTest {
  @TempDir Path folder;

  private void create(String names) throws IOException {
    for (String name : Splitter.on(' ').split(names)) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.createFile(folder.resolve(name));
    }
  }

  private static ObjectNode source(String path) {
    return Json.typed("file").put("path", path);
  }

  private FileListing list(ObjectNode source) {
    return FileSource.of(JsonInput.of(source, InvalidInputException::new), folder).list();
  }

  private String names(String path) {
    return String.join(
        " ", mapAll(list(source(path)).files(), file -> folder.relativize(file.path()).toString()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      t[1]                 | t[1]/a.csv t[1]/k=1/b.csv t[1]/k=2/_j=1/c.tsv
      t[1]/*.csv           | t[1]/a.csv
      t[1]/**/*.csv        | t[1]/a.csv t[1]/k=1/b.csv
      t[1]/**.csv          | t[1]/a.csv t[1]/k=1/b.csv
      t[1]/**/**           | t[1]/a.csv t[1]/k=1/b.csv t[1]/k=2/_j=1/c.tsv
      t[1]/k=[2-9]         | t[1]/k=2/_j=1/c.tsv
      t[1]/k=?/*.{csv,tsv} | t[1]/k=1/b.csv
      t[12]                | t1/other.csv
      """)
  void listsEachFileOnceAndNoHiddenOne(String path, String files) throws IOException {
    create("t[1]/a.csv t[1]/k=1/b.csv t[1]/k=2/_j=1/c.tsv t1/other.csv");
    create(
        "t[1]/_SUCCESS t[1]/.a.csv.crc t[1]/_temporary/d.csv t[1]/.staging/e.csv t[1]/k=1_$folder$");
    assertThat(names(path)).isEqualTo(files);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      t/x.csv t/x.parquet            |     | x.parquet is a parquet file among csv files
      t/x.csv t/x.csv.gz             |     | x.csv.gz looks like a copy of x.csv
      t/x.csv t/x.csv.bak            |     | the name of x.csv.bak does not show its format
      t/x.csv t/x.csv.bak            | csv | x.csv.bak looks like a copy of x.csv
      t/x.csv t/x.csv~               | csv | x.csv~ looks like a copy of x.csv
      t/000000_0                     |     | the name of 000000_0 does not show its format
      t/_SUCCESS                     |     | the folder holds no file
      t/k=1/K=2/x.csv                |     | two folders of k=1/K=2/x.csv name the column K
      t/_spark_metadata/0 t/x.csv    |     | a Spark stream writes this folder
      t/a/_delta_log/0 t/a/x.parquet |     | is a Delta table
      """)
  void refusesWhatCouldGiveWrongRows(String files, String format, String message)
      throws IOException {
    create(files);
    assertThatThrownBy(() -> list(source("t").put("format", format))).hasMessageContaining(message);
  }

  @Test
  void followsLinksButCountsNoFileTwice() throws IOException {
    create("t/k=1/a.csv elsewhere/b.csv");
    Files.createSymbolicLink(folder.resolve("t/k=2"), folder.resolve("elsewhere"));
    assertThat(names("t")).isEqualTo("t/k=1/a.csv t/k=2/b.csv");
    Files.createSymbolicLink(folder.resolve("t/latest"), folder.resolve("t/k=1"));
    assertThatThrownBy(() -> names("t"))
        .hasMessageContaining("latest/a.csv is a link to k=1/a.csv");
    assertThat(names("t/k=*")).isEqualTo("t/k=1/a.csv t/k=2/b.csv");
    Files.createSymbolicLink(folder.resolve("t/k=3"), folder.resolve("gone"));
    assertThatThrownBy(() -> names("t/k=*")).hasMessageContaining("k=3 is a broken link");
    Files.createSymbolicLink(folder.resolve("t/k=0"), folder.resolve("t"));
    assertThatThrownBy(() -> names("t")).hasMessageContaining("links to a folder that holds it");
  }

  @Test
  void thePartitionThatASourceLiesInIsAColumnButNoFolderFurtherUp() throws IOException {
    create("run=7/t/region=eu/day=1/a.csv");
    assertThat(list(source("run=7/t/region=eu")).partitionColumns())
        .containsExactly("region", "day");
    assertThat(list(source("run=7/t/region=eu/day=1/a.csv")).partitionColumns()).isEmpty();
  }

  @Property(tries = 300, seed = "1")
  void anEscapedValueIsReadBack(
      @ForAll
          @Chars({'a', '0', 'F', '%', '/', '=', '+', ' ', '$', '\\', 'é', '€'})
          @StringLength(max = 8)
          String value) {
    Path base = Path.of("/t");
    String escaped = URLEncoder.encode(value, UTF_8).replace("+", "%20").replace("%2B", "+");
    assertThat(DataFile.below(base, base.resolve("k=" + escaped).resolve("a.csv")).text("K"))
        .hasValue(value);
  }
}
