package dev.shardplan.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type has its own meaning on Spark, in a session with daylight saving. */
class TypesOnSparkTest {
  /** The first two values are equal, and differ in form where the type allows it. */
  record Sample(String name, String type, List<String> values) {
    Sample(String name, String type, String... values) {
      this(name, type, List.of(values));
    }

    @Override
    public String toString() {
      return type;
    }
  }

  private static final String LOW = "00000000-0000-0000-8000-000000000001";
  private static final String HIGH = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("r", "real", "-0", "0", "NaN", "0.1", "-Infinity"),
          new Sample("f", "double", "-0", "0", "NaN", "0.1", "Infinity"),
          new Sample("n", "decimal", "1.0", "1.00", "0", "-2.5", "1e-40"),
          new Sample("span", "interval", "1 mon", "30 days", "24:00:00", "-1 day", "1 year"),
          new Sample("clock", "time", "02:30", "02:30", "00:00", "23:59:59.999999", "12:00:00.5"),
          new Sample(
              "tz",
              "timestamptz",
              "2021-11-07 08:30Z",
              "2021-11-07 01:30-07",
              "2021-11-07 09:30Z",
              "2021-10-31 00:30Z",
              "1500-01-01 00:00Z"),
          new Sample(
              "u",
              "uuid",
              HIGH,
              HIGH,
              LOW,
              "00000000-0000-0000-7000-000000000001",
              "7fffffff-0000-0000-0000-000000000000"),
          new Sample("b", "bytea", "\\x80", "\\x80", "\\x", "\\x7f00", "\\x03"),
          new Sample("ip", "inet", "10.0.0.1", "10.0.0.1/32", "9.0.0.1", "10.0.0.1/8", "::1"),
          new Sample("ci", "citext", "Bob", "bOB", "alice", "Zed", ""),
          new Sample("e", "enum mood('sad','ok','happy')", "ok", "ok", "sad", "happy", "sad"),
          new Sample(
              "j", "jsonb", "{\"a\": 1.0, \"b\": 2}", "{\"b\":2,\"a\":1}", "null", "[10]", "[9]"),
          new Sample("ai", "integer[]", "{1,NULL}", "{1,NULL}", "{1,2}", "{}", "{1}"),
          new Sample("af", "double[]", "{-0,NaN}", "{0,NaN}", "{0,1}", "{NULL}", "{}"),
          new Sample(
              "au", "uuid[]", "{" + HIGH + "}", "{" + HIGH + "}", "{" + LOW + "}", "{NULL}", "{}"),
          new Sample(
              "st", "struct(a integer, e enum('y','x'))", "(1,)", "(1,)", "(1,x)", "(1,y)", "(,)"),
          new Sample(
              "sn",
              "struct(n decimal, c citext, i interval)",
              "(1.0,A,1 mon)",
              "(1,a,30 days)",
              "(1,B,)",
              "(,,)",
              "(0,b,1 day)"),
          new Sample(
              "m",
              "map(varchar, integer)",
              "{a=1,b=NULL}",
              "{b=NULL,a=1}",
              "{}",
              "{a=1}",
              "{b=0}"));

  private static SparkSession spark;
  private static BothExecutors inUtc;

  @BeforeAll
  static void start() {
    spark = BothExecutors.startSession();
    inUtc = new BothExecutors(spark, cluster("UTC"));
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  /** The same rows in {@code t}, and in a table that is sharded on each column. */
  private static Cluster cluster(String zone) {
    ObjectNode state = Json.object().put("engine", "spark").put("timeZone", zone);
    state.putArray("machines").addObject().put("name", "node").put("count", 3);
    ArrayNode tables = state.putArray("tables");
    tables.add(table("t"));
    for (Sample sample : SAMPLES) {
      ObjectNode sharded = table("by_" + sample.name()).put("rows", 1e10);
      sharded.putObject("placement").put("type", "hash").putArray("columns").add(sample.name());
      tables.add(sharded);
    }
    return Cluster.of(state, Path.of(""));
  }

  private static ObjectNode table(String name) {
    ObjectNode table = Json.object().put("name", name).put("rows", 1e9);
    ArrayNode columns = table.putArray("columns");
    columns.addObject().put("name", "id").put("type", "integer");
    SAMPLES.forEach(own -> columns.addObject().put("name", own.name()).put("type", own.type()));
    ArrayNode rows = table.putObject("source").put("type", "inline").putArray("rows");
    for (int id = 0; id <= 5; id++) {
      ArrayNode row = rows.addArray().add(id);
      for (Sample sample : SAMPLES) {
        Type type = Type.parse(sample.type());
        row.add(Json.value(id == 5 ? null : type.fromText(sample.values().get(id)), type));
      }
    }
    return table;
  }

  private static String forEach(Function<Sample, String> item) {
    return SAMPLES.stream().map(item).collect(joining(", "));
  }

  @Test
  void valuesKeepTheirForm() {
    inUtc.assertSameRows("SELECT * FROM t");
    inUtc.assertSameRows(
        "SELECT " + forEach(own -> "CAST(" + own.name() + " AS text)") + " FROM t");
    inUtc.assertSameRows(
        "SELECT " + forEach(own -> "lag(" + own.name() + ") OVER (ORDER BY id)") + " FROM t");
  }

  @Test
  void comparesAsWeDo() {
    inUtc.assertSameRows(
        "SELECT x.id, y.id, "
            + forEach(
                own -> "x.c = y.c, x.c < y.c, coalesce(x.c, y.c)".replace(".c", "." + own.name()))
            + " FROM t x, t y");
    inUtc.assertSameRows(
        "SELECT id, "
            + forEach(
                own ->
                    "%s IN ('%s', '%s')"
                        .formatted(own.name(), own.values().get(1), own.values().get(2)))
            + " FROM t");
  }

  /** The join's shuffle must send rows to the shards where the table's own hash put them. */
  @ParameterizedTest
  @FieldSource("SAMPLES")
  void joinsGroupsAndSorts(Sample sample) {
    inUtc.assertSameRows(
        """
        SELECT min(x.id) AS first_id, count(*), sum(y.id), CAST(rank() OVER (ORDER BY x.KEY) AS integer) \
        FROM t x JOIN by_KEY y ON x.KEY IS NOT DISTINCT FROM y.KEY GROUP BY x.KEY ORDER BY x.KEY DESC"""
            .replace("KEY", sample.name()));
  }

  @Test
  void aggregatesKeepTheFormOfTheirValues() {
    inUtc.assertSameRows(
        "SELECT r, f, n, span, ci, sum(f), sum(r), avg(f) FROM t WHERE id = 0 GROUP BY 1, 2, 3, 4, 5");
    inUtc.assertSameRows("SELECT r, f, sum(f), avg(f), max(r) FROM t WHERE id = 0 GROUP BY r, f");
    inUtc.assertSameRows(
        "SELECT min(u), max(u), min(b), max(e), min(clock), max(tz), max(r), count(j) FROM t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Europe/Berlin"})
  void instantsMeetDatesInTheZoneOfTheState(String zone) {
    new BothExecutors(spark, cluster(zone))
        .assertSameRows(
            """
            SELECT tz, CAST(tz AS text), CAST(tz AS date), CAST(tz AS timestamp), CAST(CAST(tz AS timestamp) AS timestamptz), \
            tz + INTERVAL '1 day', tz + INTERVAL '24 hours', extract(hour FROM tz), date_trunc('day', tz), \
            tz < DATE '2021-11-07', tz > TIMESTAMP '2021-11-07 09:00:00', tz = '2021-11-07 09:30:00' FROM t""");
  }

  @Test
  void computesOnArraysAndDocuments() {
    inUtc.assertSameRows(
        """
    SELECT ai || id, -id, array_position(ai, 1), cardinality(au), j || j, jsonb_typeof(j), jsonb_extract_path_text(j, 'a'), \
    json_build_object('st', st, 'tz', tz, 'inner', to_json(e)), b || b, host(ip), timezone('PST', tz), \
    CAST(concat(id, ' ') AS char(5)) FROM t""");
    inUtc.assertSameRows(
        """
    SELECT array_agg(n ORDER BY id), json_agg(st ORDER BY id), jsonb_agg(tz ORDER BY id), jsonb_object_agg(id, ai), \
    cardinality(array_agg(u)), jsonb_array_length(jsonb_agg(j)), bit_or(id) FROM t""");
    inUtc.assertSameRows("SELECT id, json_agg(e) OVER (ORDER BY id) FROM t");
  }

  @Test
  void aDatasetHasSparksOwnTypes() {
    Dataset<Row> rows = inUtc.executor().run(inUtc.plan("SELECT * FROM t WHERE id = 0"));
    assertThat(rows.schema().catalogString())
        .isEqualTo(
            "struct<id:int,r:float,f:double,n:decimal(38,18),span:interval,clock:string,tz:timestamp,"
                + "u:string,b:binary,ip:string,ci:string,e:string,j:string,ai:array<int>,"
                + "af:array<double>,au:array<string>,st:struct<a:int,e:string>,"
                + "sn:struct<n:decimal(38,18),c:string,i:interval>,m:map<string,int>>");
    Row row = rows.head();
    assertThat(row.getTimestamp(row.fieldIndex("tz")).toInstant())
        .isEqualTo(Instant.parse("2021-11-07T08:30:00Z"));
    assertThat(List.of("clock", "u", "e", "j"))
        .map(name -> row.getString(row.fieldIndex(name)))
        .containsExactly("02:30:00", HIGH, "ok", "{\"a\": 1.0, \"b\": 2}");
    assertThat(row.<String>getList(row.fieldIndex("au"))).containsExactly(HIGH);
  }
}
