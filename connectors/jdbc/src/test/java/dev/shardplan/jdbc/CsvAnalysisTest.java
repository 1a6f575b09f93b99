package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A CSV file gives the clean file's rows, or a message that names the option which does. */
class CsvAnalysisTest {
  private Lake lake;

  @BeforeEach
  void makeLake(@TempDir Path folder) {
    lake = new Lake(folder);
  }

  /** In the tables below, a tilde ends a line. */
  private void save(String lines, String charset) throws IOException {
    Files.writeString(lake.path("t.csv"), lines.replace('~', '\n'), Charset.forName(charset));
  }

  private static Map<String, String> options(String options) {
    return Splitter.on(' ').withKeyValueSeparator('=').split(options);
  }

  private String rows() {
    return String.join("~", lake.rows("SELECT * FROM t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      quoteCharacter = '`',
      textBlock =
          """
      Report,Sales~Date,2024-01-01~id,amt~1,10~2,20~ ! UTF-8          ! skip=2           ! skip=2           ! 1|10~2|20
      name~Smith, John~Doe, Jane~                    ! UTF-8          ! "delimiter"      ! delimiter=\\t    ! Smith, John~Doe, Jane
      People~name,city~Ada,London~                   ! UTF-8          ! skip=1           ! skip=1           ! Ada|London
      1,Ada~2,Bo~                                    ! UTF-8          ! header=false     ! header=false     ! 1|Ada~2|Bo
      id,name,note~1,a,x~2,b~3,"c~d",z~              ! UTF-8          ! nullPadding=true ! nullPadding=true ! 1|a|x~2|b|NULL~3|c~d|z
      id,name~1,"a \\"b\\""~                         ! UTF-8          ! "escape"         ! escape=\\        ! 1|a "b"
      id,name~1,"open~2,b~                           ! UTF-8          ! "quote"          ! quote=           ! 1|"open~2|b
      id;name~1;Müller~                              ! ISO-8859-1     ! "encoding"       ! encoding=latin-1 ! 1|Müller
      id;größe~1;2~                                  ! ISO-8859-1     ! "encoding"       ! encoding=LATIN-1 ! 1|2
      id;name~1;Müller~                              ! x-UTF-16LE-BOM ! "encoding"       ! encoding=utf-16  ! 1|Müller
      """)
  void aFileIsRefusedUntilAnOptionSaysHowToReadIt(
      String lines, String charset, String message, String options, String rows)
      throws IOException {
    save(lines, charset);
    assertThatThrownBy(() -> lake.analyze("t.csv")).hasMessageContainingAll("t.csv", message);
    lake.analyze(options(options), "t.csv");
    assertThat(rows().replace('\n', '~')).isEqualTo(rows);
    lake.analyze();
    assertThat(rows().replace('\n', '~')).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      quoteCharacter = '`',
      textBlock =
          """
      id;p~1;9,50~2;1.100,00~                 ! "decimalSeparator" ! decimalSeparator=, thousands=. ! 1|9.50~2|1100.00
      id,p~1,"1,234,567"~2,12~                ! "thousands"        ! thousands=,                    ! 1|1234567~2|12
      id;d~1;04.03.2024~2;25.11.2023~         ! "dateFormat"       ! dateFormat=%d.%m.%Y            ! 1|2024-03-04~2|2023-11-25
      id,d~1,3/4/2024T1:02PM~                 ! "timestampFormat"  ! timestampFormat=%m/%d/%YT%I:%M%p ! 1|2024-03-04 13:02:00
      id,n~1,NA~2,5~                          ! "null"             ! null=NA                        ! 1|NULL~2|5
      Ada,London~Bo,Paris~                    ! header=false       ! header=false                   ! Ada|London~Bo|Paris
      id,n~1,1~# a,9~2,2~3,3~                 ! "# a"              ! comment=#                      ! 1|1~2|2~3|3
      """)
  void aDoubtIsNotedAndAnOptionSettlesIt(String lines, String note, String options, String rows)
      throws IOException {
    save(lines, "UTF-8");
    lake.analyze("t.csv");
    assertThat(String.join("\n", lake.notes)).contains(note);
    Files.delete(lake.path("cluster.json"));
    lake.analyze(options(options), "t.csv");
    assertThat(rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      textBlock =
          """
      1.1~1.10~1.2                                     ! varchar       ! 1.1~1.10~1.2
      9.5~9.50~0.05                                    ! decimal(18,2) ! 9.50~9.50~0.05
      9.5~19.99                                        ! decimal(18,2) ! 9.50~19.99
      007~8                                            ! varchar       ! 007~8
      2024-01-01~2024-01-02 10:00                      ! timestamp     ! 2024-01-01 00:00:00~2024-01-02 10:00:00
      2024-01-01 10:00~2024-01-02 10:00+02             ! varchar       ! 2024-01-01 10:00~2024-01-02 10:00+02
      2024-01-01T23:30:00+02:00~2024-01-01T22:00:00Z   ! timestamptz   ! 2024-01-01 21:30:00+00~2024-01-01 22:00:00+00
      2024-01-01 10:00 -0130~2024-01-01 10:00:00.5 UTC ! timestamptz   ! 2024-01-01 11:30:00+00~2024-01-01 10:00:00.5+00
      9:30:00~23:59:59.25                              ! time          ! 09:30:00~23:59:59.25
      A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11             ! uuid          ! a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      3:16~12:30                                       ! varchar       ! 3:16~12:30
      10:00:00~25:00:00                                ! varchar       ! 10:00:00~25:00:00
      """)
  void aColumnGetsATypeThatChangesNoValue(String cells, String type, String rows)
      throws IOException {
    save("v~" + cells + "~", "UTF-8");
    lake.analyze("t.csv");
    assertThat(lake.columns("t")).containsExactly("v " + type);
    assertThat(rows()).isEqualTo(rows);
  }

  @Test
  void aCellOutsideTheDeclaredFormatsIsNotRead() throws IOException {
    save("p;d~1,5;01.02.2024~", "UTF-8");
    lake.analyze(options("decimalSeparator=, dateFormat=%d.%m.%Y"), "t.csv");
    save("p;d~1.5;01.02.24~", "UTF-8");
    for (String column : List.of("p", "d")) {
      assertThatThrownBy(() -> lake.rows("SELECT " + column + " FROM t"))
          .hasMessageContainingAll("row 1, column " + column, "does not fit");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2024-07-01 10:00:00",
    "-03:30, 2024-07-01 15:30:00",
    "UTC, 2024-07-01 12:00:00"
  })
  void aTimeWithNoOffsetIsInTheStatesZone(String zone, String inUtc) throws IOException {
    save("at~2024-07-01 12:00~", "UTF-8");
    lake.text(
        "cluster.json",
        """
        {"timeZone": "%s", "tables": [{"name": "t", "columns": [{"name": "at", "type": "timestamptz"}],
          "source": {"type": "file", "path": "t.csv"}}]}"""
            .formatted(zone));
    assertThat(lake.rows("SELECT count(*) FROM t WHERE \"at\" = '" + inUtc + "+00'"))
        .containsExactly("1");
  }

  @Test
  void theOtherByteOrderIsNotReadAsNoRows() throws IOException {
    save("a,b~1,2~", "UTF-16");
    assertThatThrownBy(() -> lake.analyze(options("encoding=utf-16 header=false"), "t.csv"))
        .hasMessageContaining("not utf-16 text");
  }

  @Test
  void anErrorQuotesNoLine() throws IOException {
    save("id,name~1,a~2,b,secret~3,c~", "UTF-8");
    assertThatThrownBy(() -> lake.analyze("t.csv"))
        .hasMessageContaining("Line: 3")
        .hasMessageNotContaining("secret");
  }

  @Test
  void readsZstandard() throws IOException, SQLException {
    Servers.execute(DuckDb.SCHEME, "COPY (SELECT 1 a, 'x' b) TO '" + lake.path("t.csv.zst") + "'");
    lake.analyze("t.csv.zst");
    assertThat(rows()).isEqualTo("1|x");
  }

  @Test
  void aWrongOptionIsNamed() throws IOException {
    save("a~1~", "UTF-8");
    assertThatThrownBy(() -> lake.analyze(options("delimeter=;"), "t.csv"))
        .hasMessageContainingAll("--file-option", "the nearest is \"delimiter\"");
    assertThatThrownBy(() -> lake.analyze(options("skip=two"), "t.csv"))
        .hasMessageStartingWith("--file-option skip: expected a whole number");
  }
}
