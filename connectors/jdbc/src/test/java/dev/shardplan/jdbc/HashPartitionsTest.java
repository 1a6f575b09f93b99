package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.PlacementBuilder;
import dev.shardplan.cluster.TableBuilder;
import dev.shardplan.sql.writer.Dialect;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds postgresql-hash-partition to what a server says of its own partitions. */
class HashPartitionsTest {
  private static final int ROWS = 300;
  private static final List<Integer> MODULI = List.of(2, 7, 64, 1009);

  private static String url;

  @BeforeAll
  static void createDatabase(@TempDir Path folder) throws SQLException {
    url = Servers.create(Dialect.POSTGRESQL, folder, "hashed");
  }

  /** Each column is a type and an expression on i, which runs from -150 to 149. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      quoteCharacter = '"',
      textBlock =
          """
          smallint = i * 218
          integer = nullif(i, 3) * 14316557
          bigint = i * 61489146912365172
          bigint = i
          boolean = i > 0
          text = left(repeat(md5(i::text) || 'é€😀', 2), abs(i) % 72)
          varchar(20) = i || ' '
          char(8) = i
          bytea = substring(sha256(int4send(i)) for abs(i) % 33)
          uuid = md5(i::text)
          date = date '2000-01-01' + i * 997
          time = time '12:00' + i * interval '281.000123 s'
          timestamp = timestamp '2000-01-01' + i * interval '700 days 1.000007 s'
          timestamptz = timestamptz '1970-01-01 00:00+02' + i * interval '9001 h 0.5 s'
          numeric = i * 10::numeric ^ (i % 23)
          numeric(14,3) = i * 1250.125
          double precision = CASE i WHEN 1 THEN 'NaN' WHEN 2 THEN '-0' WHEN 3 THEN 'Infinity' ELSE i / 7::float8 END
          real = i / 7.0
          integer = nullif(i % 5, 0); text = nullif(i % 7, 1); bigint = i * 99999999999
          """)
  void aKeyIsInTheServersPartition(String key) throws SQLException {
    List<List<String>> columns =
        mapAll(Splitter.on("; ").splitToList(key), Splitter.on(" = ").limit(2)::splitToList);
    List<Type> types = mapAll(columns, column -> Type.parse(column.get(0)));
    List<String> names = IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList();
    String listed = String.join(", ", names);
    Servers.execute(
        url,
        "DROP TABLE IF EXISTS t, keys",
        IntStream.range(0, types.size())
            .mapToObj(
                i -> "(%s)::%s AS c%d".formatted(columns.get(i).get(1), columns.get(i).get(0), i))
            .collect(
                joining(
                    ", ", "CREATE TABLE keys AS SELECT ", " FROM generate_series(-150, 149) i")),
        "CREATE TABLE t (LIKE keys) PARTITION BY HASH (" + listed + ")");
    for (int modulus : MODULI) {
      Placement placement = placement(names, types, modulus);
      String query =
          "SELECT r, %s FROM keys, generate_series(0, %d - 1) r WHERE satisfies_hash_partition('t'::regclass, %2$d, r, %s)"
              .formatted(String.join("::text, ", names) + "::text", modulus, listed);
      int seen = 0;
      try (Connection connection = Servers.connect(url);
          Statement statement = connection.createStatement();
          ResultSet row = statement.executeQuery(query)) {
        for (; row.next(); seen++) {
          List<Object> values = new ArrayList<>();
          for (Type type : types) {
            String text = row.getString(values.size() + 2);
            values.add(text == null ? null : type.fromText(text));
          }
          assertThat(placement.holds(values)).as("%s", values).isTrue();
          assertThat(placement.shardOf(values)).as("%s", values).isEqualTo(row.getInt(1));
        }
      }
      assertThat(seen).isEqualTo(ROWS);
    }
  }

  private static Placement placement(List<String> names, List<Type> types, int shards) {
    TableBuilder table = TableBuilder.named("t");
    IntStream.range(0, names.size()).forEach(i -> table.column(names.get(i), types.get(i)));
    table.placement(
        PlacementBuilder.hash(names.toArray(new String[0]))
            .function("postgresql-hash-partition")
            .shards(shards));
    return Cluster.builder().table(table).build().tables().get(0).placement();
  }
}
