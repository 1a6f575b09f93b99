package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.jdbc.TinyParquet.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.jdbc.TinyParquet.Fields;
import dev.shardplan.jdbc.TinyParquet.Physical;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every logical type of Parquet gives DuckDB's own answers, or is refused. */
class ParquetTypesTest {
  private static final int JULIAN_1970 = 2_440_588;

  /** A file's column: it holds one value twice, and then another. */
  record Flat(
      String name,
      Physical physical,
      Fields annotation,
      byte[] first,
      byte[] other,
      String type,
      String shown) {
    @Override
    public String toString() {
      return name;
    }
  }

  @TempDir Path folder;
  private final List<String> notes = new ArrayList<>();

  private static Fields logical(int type, Object... fields) {
    return Fields.of(10, Fields.of(type, Fields.of(fields)));
  }

  private static Fields timed(int type, boolean isUtc, int unit) {
    return logical(type, 1, isUtc, 2, Fields.of(unit, Fields.of()));
  }

  private static Fields decimal(int precision) {
    return logical(5, 1, 2, 2, precision).and(6, 5, 7, 2, 8, precision);
  }

  private static Flat int32(String name, Fields annotation, long value, String type, String shown) {
    return new Flat(
        name, Physical.INT32, annotation, littleEndian(value, 4), new byte[4], type, shown);
  }

  private static Flat int64(String name, Fields annotation, long value, String type, String shown) {
    return new Flat(
        name, Physical.INT64, annotation, littleEndian(value, 8), new byte[8], type, shown);
  }

  private static Flat integer(int bits, boolean isSigned, String type, String shown) {
    Fields annotation =
        logical(10, 1, (byte) bits, 2, isSigned)
            .and(6, (isSigned ? 15 : 11) + Integer.numberOfTrailingZeros(bits / 8));
    String name = (isSigned ? "INT" : "UINT") + bits;
    return bits == 64
        ? int64(name, annotation, -1, type, shown)
        : int32(name, annotation, isSigned ? -1 : (1L << bits) - 1, type, shown);
  }

  private static Flat text(
      String name, Fields annotation, String value, String type, String shown) {
    return new Flat(
        name,
        Physical.BYTE_ARRAY,
        annotation,
        value.getBytes(UTF_8),
        "1".getBytes(UTF_8),
        type,
        shown);
  }

  private static Flat bytes(
      String name, Physical physical, Fields annotation, String hex, String type, String shown) {
    byte[] first = HexFormat.of().parseHex(hex);
    byte[] other = first.clone();
    other[other.length - 1] ^= 1;
    return new Flat(name, physical, annotation, first, other, type, shown);
  }

  private static Flat int96(long nanos, int day, String type, String shown) {
    return new Flat(
        "INT96",
        Physical.INT96,
        Fields.of(),
        Bytes.concat(littleEndian(nanos, 8), littleEndian(JULIAN_1970 + day, 4)),
        Bytes.concat(new byte[8], littleEndian(JULIAN_1970, 4)),
        type,
        shown);
  }

  static Stream<Flat> aFlatType() {
    String point = "0101000000000000000000f03f0000000000000040";
    return Stream.of(
        text("STRING", logical(1).and(6, 0), "é'", "varchar", "é'"),
        text("ENUM", logical(4).and(6, 4), "paid", "varchar", "paid"),
        text("JSON", logical(12).and(6, 19), "{\"a\":1}", "varchar", "{\"a\":1}"),
        text("BSON", logical(13), "\5\0\0\0\0", "bytea", "\\x0500000000"),
        text("BYTE_ARRAY", Fields.of(), "\\a", "bytea", "\\x5c61"),
        bytes(
            "UUID",
            Physical.FIXED,
            logical(14),
            "a0".repeat(16),
            "uuid",
            "a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0"),
        bytes("FLOAT16", Physical.FIXED, logical(15), "003e", "real", "1.5"),
        bytes("FLOAT", Physical.FLOAT, Fields.of(), "cdcccc3d", "real", "0.1"),
        bytes("DOUBLE", Physical.DOUBLE, Fields.of(), "000000000000f8ff", "double", "NaN"),
        bytes(
            "INTERVAL",
            Physical.FIXED,
            Fields.of(6, 21),
            "0e00000003000000dc050000",
            "interval",
            "1 year 2 mons 3 days 00:00:01.5"),
        bytes(
            "GEOMETRY", Physical.BYTE_ARRAY, logical(17), point, "opaque(geometry)", "POINT (1 2)"),
        bytes(
            "GEOGRAPHY",
            Physical.BYTE_ARRAY,
            logical(18),
            point,
            "opaque(geometry)",
            "POINT (1 2)"),
        integer(8, true, "smallint", "-1"),
        integer(16, true, "smallint", "-1"),
        integer(32, true, "integer", "-1"),
        integer(64, true, "bigint", "-1"),
        integer(8, false, "smallint", "255"),
        integer(16, false, "integer", "65535"),
        integer(32, false, "bigint", "4294967295"),
        integer(64, false, "decimal(20,0)", "18446744073709551615"),
        int32("DECIMAL", decimal(9), -5, "decimal(9,2)", "-0.05"),
        int64("DECIMAL", decimal(18), 150, "decimal(18,2)", "1.50"),
        bytes(
            "DECIMAL",
            Physical.FIXED,
            decimal(38),
            "01" + "00".repeat(15),
            "decimal(38,2)",
            "13292279957849158729038070602803445.76"),
        int32("DATE", logical(6).and(6, 6), -719_163, "date", "0001-12-31 BC"),
        int32("TIME ms", timed(7, false, 1), 1, "time", "00:00:00.001"),
        int64("TIME us", timed(7, false, 2), 1, "time", "00:00:00.000001"),
        int64("TIME ns", timed(7, false, 3), 1000, "time", "00:00:00.000001"),
        int64("TIME ns", timed(7, false, 3), 1, "opaque(time_ns)", "00:00:00.000000001"),
        int64(
            "TIME us UTC",
            timed(7, true, 2),
            1,
            "opaque(time with time zone)",
            "00:00:00.000001+00"),
        int64("TIMESTAMP ms", timed(8, false, 1), -1, "timestamp", "1969-12-31 23:59:59.999"),
        int64("TIMESTAMP us", timed(8, false, 2), -1, "timestamp", "1969-12-31 23:59:59.999999"),
        int64("TIMESTAMP ns", timed(8, false, 3), -1000, "timestamp", "1969-12-31 23:59:59.999999"),
        int64(
            "TIMESTAMP ns",
            timed(8, false, 3),
            1,
            "opaque(timestamp_ns)",
            "1970-01-01 00:00:00.000000001"),
        int64(
            "TIMESTAMP ms UTC", timed(8, true, 1), -1, "timestamptz", "1969-12-31 23:59:59.999+00"),
        int64(
            "TIMESTAMP us UTC",
            timed(8, true, 2),
            -1,
            "timestamptz",
            "1969-12-31 23:59:59.999999+00"),
        int64(
            "TIMESTAMP ns UTC",
            timed(8, true, 3),
            1000,
            "timestamptz",
            "1970-01-01 00:00:00.000001+00"),
        int64(
            "TIMESTAMP ns UTC",
            timed(8, true, 3),
            1,
            "opaque(timestamptz_ns)",
            "1970-01-01 00:00:00.000000001+00"),
        int96(1000, -719_162, "timestamp", "0001-01-01 00:00:00.000001"),
        int96(1, 0, "opaque(int96)", "1970-01-01 00:00:00.000000001"));
  }

  @ParameterizedTest
  @MethodSource
  void aFlatType(Flat column) throws IOException, SQLException {
    write(column);
    check(column.type, column.shown);
  }

  /** BOOLEAN, UNKNOWN, VARIANT, LIST and MAP, and structs. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "true | false | boolean | true",
        "NULL | NULL | varchar | NULL",
        "{a: 1}::variant | 1::variant | opaque(variant) | {'a': 1}",
        "['a,\"b\\', NULL, 'NULL', ''] | [] | varchar[] | {\"a,\\\"b\\\\\",NULL,\"NULL\",\"\"}",
        "[[1], [], NULL] | [[1]] | integer[][] | {{1},{},NULL}",
        "map {'b': [0.5], 'a=': NULL} | map {} | map(varchar, decimal(2,1)[]) | {\"a=\"=NULL,b=\"{0.5}\"}",
        "{'a, b': '', c: NULL::date, d: 'A'::blob} | {'a, b': NULL, c: NULL, d: NULL} | struct(\"a, b\" varchar, c date, d bytea) | (\"\",,\"\\\\x41\")",
        "[{t: timestamptz '0044-03-15 (BC) 10:00:00+00', f: -'nan'::float}] | [] | struct(t timestamptz, f real)[] | {\"(\\\"0044-03-15 10:00:00+00 BC\\\",NaN)\"}",
        "[{t: timestamp_ns '2020-01-01'}] | [] | struct(t timestamp)[] | {\"(\\\"2020-01-01 00:00:00\\\")\"}",
        "map {1: time_ns '00:00:00.000000001'} | map {} | opaque(map) | {1='00:00:00.000000001'}"
      })
  void aTypeThatDuckDbWrites(String first, String other, String type, String shown)
      throws SQLException {
    copy("(1, " + first + "), (2, " + first + "), (3, " + other + "), (4, NULL)");
    check(type, shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "date 'infinity' | date | infinity",
        "timestamp '-infinity' | timestamp | infinity",
        "timestamp_ns 'infinity' | timestamp | infinity",
        "timestamptz 'infinity' | timestamptz | infinity",
        "[date 'infinity'] | date[] | infinity",
        "time '24:00:00' | time | 24:00",
        "timestamp_ns '2020-01-01 00:00:00.000000001' | timestamp | finer than a microsecond",
        "timestamptz_ns '2020-01-01 00:00:00.000000001Z' | timestamp | finer than a microsecond",
        "[timestamp_ns '2020-01-01 00:00:00.000000001'] | opaque | finer than a microsecond",
        "'lost' | enum('paid') | label"
      })
  void aValueThatWeCannotHoldIsAnError(String value, String declared, String message)
      throws SQLException {
    copy("(1, " + value + ")");
    assertThatThrownBy(() -> Sources.run(cluster(declared), "SELECT v FROM t"))
        .hasMessageContaining(message);
  }

  @Test
  void aPushedFilterDoesNotRoundNanoseconds() throws SQLException {
    copy("(1, timestamp_ns '2020-01-01 00:00:00.000000001')");
    assertThatThrownBy(
            () -> Sources.run(cluster("timestamp"), "SELECT id FROM t WHERE v = '2020-01-01'"))
        .hasMessageContaining("declare its column as opaque(timestamp_ns)");
  }

  @Test
  void bsonInItsOlderAnnotationIsRefused() throws IOException {
    write(text("BSON", Fields.of(6, 20), "", "", ""));
    assertThatThrownBy(this::layout).hasMessageEndingWith("Unsupported converted type (20)");
  }

  @Test
  void anInt96MayBeDeclaredAsAnInstant() throws IOException {
    write(int96(1000, 1, "", ""));
    assertThat(
            Sources.run(cluster("timestamptz"), "SELECT DISTINCT v FROM t WHERE v > '1970-01-01'"))
        .containsExactly("1970-01-02 00:00:00.000001+00");
  }

  @Test
  void aDecimalThatDuckDbWouldRoundIsLeftOutOrDeclaredAsADouble() throws IOException, SQLException {
    write(bytes("DECIMAL", Physical.FIXED, decimal(50), "00".repeat(20) + "96", "", ""));
    assertThat(layout().names()).containsExactly("id");
    assertThat(notes).singleElement().asString().contains("left out column v");
    assertThatThrownBy(() -> Sources.run(cluster("varchar"), "SELECT v FROM t"))
        .hasMessageContaining("more than 38 digits");
    assertThat(Sources.run(cluster("double"), "SELECT v FROM t WHERE id = 1"))
        .containsExactly("1.5");
  }

  /** The statistics of this file, which leave its NaN out, say that all values are 1. */
  @Test
  void statisticsDoNotHideANaN() {
    Cluster cluster =
        Sources.cluster(
            Path.of("src/test/resources/dev/shardplan/jdbc"),
            1,
            Sources.table("t", "id bigint", "f double")
                .set("source", Sources.source("file").put("path", "nan.parquet")));
    assertThat(
            mapAll(
                List.of("f = 1", "f > 5"),
                filter -> Sources.run(cluster, "SELECT id FROM t WHERE " + filter)))
        .containsExactly(List.of("1", "3"), List.of("2"));
  }

  private void write(Flat column) throws IOException {
    TinyParquet.write(
        folder.resolve("t.parquet"),
        column.physical,
        column.annotation,
        List.of(column.first, column.first, column.other));
  }

  private void copy(String rows) throws SQLException {
    Servers.execute(
        DuckDb.SCHEME,
        "COPY (FROM (VALUES " + rows + ") AS t(id, v)) TO '" + folder.resolve("t.parquet") + "'");
  }

  private static ObjectNode source() {
    return Sources.source("file").put("path", "t.parquet");
  }

  private Cluster cluster(String type) {
    return Sources.cluster(
        folder, 1, Sources.table("t", "id integer", "v " + type).set("source", source()));
  }

  private StoredFiles.Layout layout() throws SQLException {
    try (Connection duckDb = SourceConnection.openForFiles();
        SourceConnection file = SourceConnection.open(source(), "t", folder, duckDb)) {
      return file.files(List.of(), notes::add).layouts().get(0);
    }
  }

  private void check(String expectedType, String shown) throws SQLException {
    Type type = layout().types().get(1);
    assertThat(type).isEqualTo(Type.parse(expectedType));
    try (Connection referee = SourceConnection.openForFiles();
        Snapshots snapshots = new Snapshots()) {
      String table = "read_parquet('" + folder.resolve("t.parquet") + "', can_have_nan = true)";
      assertThat(new TypeCheck(folder, referee, snapshots).check(source(), table, type))
          .startsWith(shown, shown);
    }
  }
}
