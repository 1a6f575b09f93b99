package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns of each type, as statistics, rows, keys and bounds. */
class ColumnTypesTest {
  private static final UUID ID = UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");

  private static Cluster state(String type, String column, String table) {
    return Cluster.parse(
        """
        {"machines": [{"name": "m", "count": 2}],
         "tables": [{"name": "t", "columns": [{"name": "k", "type": "%s"%s}]%s}]}
        """
            .formatted(type, column, table));
  }

  private static ClusterTable table(String type, String table) {
    return state(type, "", table).tables().get(0);
  }

  private static String shards(String first, String second) {
    return """
        , "placement": {"type": "hash", "columns": ["k"], "shards": [
          {"on": "m-1", "source": %s}, {"on": "m-2", "source": %s}]}
        """
        .formatted(first, second);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      real | 0.1 | "Infinity"
      time | "09:00:00.5" | "10:00"
      timestamptz | "2024-01-01 12:00:00+05" | "2024-01-01 08:00:00Z"
      uuid | "10000000-0000-0000-0000-000000000000" | "F0000000-0000-0000-0000-000000000000"
      bytea | "\\\\x7f" | "\\\\x80"
      inet | "9.0.0.1" | "10.0.0.0/8"
      citext | "a" | "B"
      enum size('small','large') | "small" | "large"
      jsonb | "9" | "10"
      integer[] | [9, 1] | "{10}"
      struct(a integer, b text) | {"a": 1, "b": "x"} | "(1,)"
      map(text, integer) | {"a": 1} | {"a": 2}
      """)
  void eachTypeHasStatisticsRowsKeysAndBounds(String name, String less, String more) {
    Cluster cluster =
        state(
            name,
            """
            , "min": %1$s, "max": %2$s, "histogram": [%2$s, %1$s],
            "mostCommon": [{"value": %2$s, "fraction": 0.5}]
            """
                .formatted(less, more),
            """
            , "primaryKey": ["k"], "placement": {"type": "range", "columns": ["k"], "bounds": [%2$s]},
            "source": {"type": "inline", "rows": [[%1$s], [%2$s]]},
            "sample": {"columns": ["k"], "rows": [[1, %1$s], [1, %2$s]]}
            """
                .formatted(less, more));
    ClusterTable table = cluster.tables().get(0);
    Type type = table.columns().get(0).type();
    ColumnStatistics statistics = table.columns().get(0).statistics();
    List<Object> rows = table.source().orElseThrow().table().scan().map(row -> row[0]).toList();

    assertThat(type).isEqualTo(Type.parse(name));
    assertThat(type.compare(rows.get(0), rows.get(1))).isNegative();
    for (List<Object> pair :
        List.of(
            List.of(statistics.min(), statistics.max()),
            List.of(statistics.min(), statistics.mostCommon().get(0).value()),
            statistics.histogram(),
            table.sample().orElseThrow().values().get(0))) {
      assertThat(pair).usingElementComparator(type::compare).isEqualTo(rows);
    }
    assertThat(rows).map(key -> table.placement().shardOf(List.of(key))).containsExactly(0, 1);
    assertThat(JsonSchemaTest.VALIDATOR.validate(cluster.toJson())).isEmpty();
    assertThat(
            table(name, ", \"placement\": {\"type\": \"hash\", \"columns\": [\"k\"]}")
                .placement()
                .locatesRows())
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'primaryKey': ['k']",
        "'foreignKeys': [{'columns': ['k'], 'references': {'table': 't', 'columns': ['k']}}]",
        "'placement': {'type': 'hash', 'columns': ['k']}",
        "'placement': {'type': 'range', 'columns': ['k'], 'bounds': []}"
      })
  void aTypeWithoutEqualityIsNoKey(String key) {
    assertThatThrownBy(() -> table("opaque(point)[]", ", " + key.replace('\'', '"')))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContainingAll("\"k\"", "opaque(point)[] values have no equality");
  }

  @Test
  void aTypeIsAGuessUntilItIsEdited() {
    assertThat(List.of("int4", "bigint"))
        .map(type -> state(type, ", \"guessed\": \"integer\"", "").tables().get(0))
        .map(table -> table.columns().get(0).isGuessed())
        .containsExactly(true, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"uuid", "bytea", "jsonb", "json", "real"})
  void shardsThatCannotBeSeenAreTrustedOnceConfirmed(String type) {
    String shards = shards("{\"type\": \"tape\"}", "{\"type\": \"tape\"}");
    Cluster cluster = state(type, "", shards);
    ClusterTable confirmed =
        table(type, shards.replace("\"hash\"", "\"hash\", \"confirmed\": true"));

    assertThat(cluster.tables().get(0).placement().kind()).isEqualTo(Placement.Kind.RANDOM);
    assertThat(cluster.tables().get(0).unconfirmedPlacement().orElseThrow().locatesRows()).isTrue();
    assertThat(cluster.assumptions()).anyMatch(line -> line.contains("t may be in any shard"));
    assertThat(confirmed.placement().locatesRows()).isTrue();
    assertThat(confirmed.unconfirmedPlacement()).isEmpty();
  }

  @Test
  void inlineShardsAreTrustedIfTheirRowsAreInPlace() {
    String full = "{\"type\": \"inline\", \"rows\": [[\"" + ID + "\"]]}";
    String empty = "{\"type\": \"inline\", \"rows\": []}";
    int home = RowHash.bucket(List.of(ID), 2);

    assertThat(table("uuid", shards(full, empty)).placement().locatesRows()).isEqualTo(home == 0);
    assertThat(table("uuid", shards(empty, full)).placement().locatesRows()).isEqualTo(home == 1);
  }

  @Test
  void boundsThatOnlyDoublesTellApartAreDoubles() {
    assertThat(
            table(
                    "real",
                    """
                    , "placement": {"type": "range", "columns": ["k"], "bounds": [1, 1.00000001]}
                    """)
                .columns()
                .get(0)
                .type())
        .isEqualTo(Type.DOUBLE);
  }

  @Test
  void aQuerysZoneMovesNoBoundAndNoRow() {
    Cluster utc =
        state(
            "timestamptz",
            "",
            """
            , "placement": {"type": "range", "columns": ["k"], "bounds": ["2024-01-01"]},
            "source": {"type": "inline", "rows": [["2024-01-01"]]}
            """);
    ObjectNode state = utc.toJson().put("timeZone", "europe/berlin");
    ZoneId tokyo = ZoneId.of("Asia/Tokyo");
    Cluster cluster = utc.withTimeZone(tokyo).withState(state);
    ClusterTable table = cluster.tables().get(0);
    Instant midnightInBerlin = Instant.parse("2023-12-31T23:00:00Z");

    assertThat(utc.timeZone()).isEqualTo(ZoneOffset.UTC);
    assertThat(utc.withState(state).tables().get(0).columns().get(0).type().zone())
        .isEqualTo(ZoneId.of("Europe/Berlin"));
    assertThat(cluster.timeZone()).isEqualTo(tokyo);
    assertThat(table.columns().get(0).type().zone()).isEqualTo(tokyo);
    assertThat(table.placement().bounds().get(0)).containsExactly(midnightInBerlin);
    assertThat(table.source().orElseThrow().table().scan().map(row -> row[0]))
        .containsExactly(midnightInBerlin);
    assertThat(cluster.toJson()).isEqualTo(state);
  }

  @Test
  void anUnknownZoneIsNamed() {
    assertThatThrownBy(() -> States.parse("{'timeZone': 'Europe/Berln'}"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContainingAll("$.timeZone", "unknown time zone", "Europe/Berlin");
  }
}
