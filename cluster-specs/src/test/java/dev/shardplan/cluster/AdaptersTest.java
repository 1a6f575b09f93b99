package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Schema;
import dev.shardplan.cluster.adapter.SchemaFactory;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdaptersTest {
  /** A database that fails the test if anything opens it. */
  private record Remote(Object database) implements TranslatableTable {
    @Override
    public Stream<Object[]> scan() {
      throw new AssertionError("opened");
    }

    @Override
    public Stream<Object[]> scan(ScanRequest request) {
      return scan();
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return true;
    }

    @Override
    public Optional<ScannableTable> translate(Subplan subplan) {
      return Optional.empty();
    }
  }

  /** Found through META-INF/services. */
  public static final class Remotes implements TableFactory {
    @Override
    public String type() {
      return "Remote";
    }

    @Override
    public ScannableTable create(SourceDefinition source) {
      return new Remote(source.json().allowing("type", "url").get("url").text());
    }
  }

  private record Supplying(String type, Schema schema) implements SchemaFactory {
    @Override
    public Schema create(JsonInput json, Path directory) {
      return schema;
    }
  }

  private record Fixed(
      List<Schema.Member> tables,
      List<View> views,
      Map<String, Schema> subSchemas,
      List<FunctionDefinition> functions)
      implements Schema {}

  private static Schema.Member member(String json) {
    return new Schema.Member(
        Json.parse(json.replace('\'', '"'), InvalidClusterException::new), Stream::empty);
  }

  private static Cluster with(Schema schema) {
    return Cluster.parse(
        "{\"schemas\": [{\"name\": \"sales\", \"type\": \"mine\"}]}",
        Adapters.builtIn().with(new Supplying("mine", schema)));
  }

  private static ClusterTable table(String fields) {
    return Cluster.parse(
            ("{'machines': [{'name': 'm'}], 'tables': [{'name': 't', 'columns': [{'name': 'k', 'type': 'int'}], "
                    + fields
                    + "}]}")
                .replace('\'', '"'))
        .tables()
        .get(0);
  }

  private static ClusterTable sharded(String first, String second) {
    return table(
        "'placement': {'shards': [{'on': ['m'], 'source': "
            + first
            + "}, {'on': ['m'], 'source': "
            + second
            + "}]}");
  }

  private static String remote(String url) {
    return "{'type': 'REMOTE', 'url': '" + url + "'}";
  }

  @Test
  void aTableHasTheLevelOfItsWeakestSource() {
    assertThat(sharded(remote("a"), remote("b")).level()).isEqualTo(TableLevel.TRANSLATABLE);
    assertThat(sharded(remote("a"), "{'type': 'inline', 'rows': []}").level())
        .isEqualTo(TableLevel.SCANNABLE);
    assertThat(sharded(remote("a"), "null").level()).isEqualTo(TableLevel.SCANNABLE);
    assertThat(table("'source': " + remote("a")).level()).isEqualTo(TableLevel.TRANSLATABLE);
    assertThat(table("'placement': {'shards': 2}, 'source': " + remote("a")).level())
        .isEqualTo(TableLevel.FILTERABLE);
  }

  @Test
  void shardsKnowWhetherTheyShareADatabase() {
    ClusterTable one = sharded(remote("a"), remote("b"));
    ClusterTable other = sharded(remote("a"), remote("c"));
    assertThat(one.sharesDatabase(0, other, 0)).isTrue();
    assertThat(one.sharesDatabase(1, other, 1)).isFalse();
    assertThat(one.sharesDatabase(0, table("'rows': 1"), 0)).isFalse();
  }

  @Test
  void aSourceWithoutAFactoryLoadsAndNoClassIsLoadedByName() {
    ClusterTable table = table("'source': {'type': '" + Remotes.class.getName() + "', 'url': 'a'}");
    assertThat(table.source().orElseThrow().table()).isNull();
    assertThat(table.level()).isEqualTo(TableLevel.SCANNABLE);
  }

  @Test
  void aFactoryChecksItsFieldsOnLoading() {
    assertThatThrownBy(() -> table("'source': {'type': 'remote', 'uri': 'a'}"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessage("$.tables[0].source.uri: unknown field \"uri\"; the nearest is \"url\"");
  }

  @Test
  void aSchemaSuppliesTablesViewsSubSchemasAndFunctions() {
    String columns = "'columns': [{'name': 'k', 'type': 'int'}], 'primaryKey': ['k']";
    Schema inner =
        new Fixed(
            List.of(
                member("{'name': 'people', " + columns + "}"),
                member(
                    "{'name': 'orders', "
                        + columns
                        + ", 'foreignKeys': [{'columns': ['k'], 'references': {'table': 'people'}}]}")),
            List.of(),
            Map.of(),
            List.of());
    Cluster cluster =
        with(
            new Fixed(
                List.of(member("{'name': 'people', " + columns + "}")),
                List.of(new View("v", "SELECT 1")),
                Map.of("eu", inner),
                List.of(new WindowFunction("place", Signature.of(Type.BIGINT), at -> 1L))));
    assertThat(cluster.names())
        .containsExactly("sales.people", "sales.eu.people", "sales.eu.orders", "sales.v");
    assertThat(cluster.table("orders").orElseThrow().foreignKeys().get(0).referencedTable())
        .isEqualTo("sales.eu.people");
    assertThat(cluster.table("orders").orElseThrow().source().orElseThrow().table()).isNotNull();
    assertThat(cluster.functions().names()).contains("place", "sum");
  }

  @Test
  void aChangedStateKeepsTheAdaptersFunctionsAndEngineThatWereGivenInCode() {
    Schema schema =
        new Fixed(
            List.of(member("{'name': 't', 'columns': [{'name': 'k', 'type': 'int'}]}")),
            List.of(),
            Map.of(),
            List.of());
    Engine engine =
        new Engine(
            Engine.DRUID.joins(),
            Engine.SPARK.buildLeft(),
            true,
            false,
            false,
            true,
            false,
            ImmutableMap.of(Engine.Rate.HASH_PROBE, 3e-8));
    Cluster cluster =
        with(schema)
            .withFunctions(
                List.of(new WindowFunction("place", Signature.of(Type.BIGINT), at -> 1L)))
            .withEngine(engine);
    ObjectNode state = cluster.toJson();
    state.putArray("machines").addObject().put("name", "m").put("count", 3);

    Cluster changed = cluster.withState(state);

    assertThat(changed.machines()).hasSize(3);
    assertThat(changed.names()).containsExactly("sales.t");
    assertThat(changed.functions().names()).contains("place");
    assertThat(changed.engine()).isEqualTo(engine);
  }

  @Test
  void aFaultInASuppliedTableNamesItsSchema() {
    assertThatThrownBy(
            () ->
                with(
                    new Fixed(
                        List.of(member("{'name': 't', 'columns': []}")),
                        List.of(),
                        Map.of(),
                        List.of())))
        .hasMessage("$.schemas[0]: table sales.t: $.columns: a table needs a column");
  }

  @Test
  void aSchemaNeedsItsFactory() {
    assertThatThrownBy(
            () ->
                Cluster.parse("{\"schemas\": [{\"name\": \"s\", \"type\": \"java.lang.String\"}]}"))
        .hasMessageStartingWith("$.schemas[0].type: unknown schema type \"java.lang.String\"");
  }
}
