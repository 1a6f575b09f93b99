package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.adapter.Adapters;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the published JSON Schema and the reader to the same fields. */
class JsonSchemaTest {
  private static final JsonNode SCHEMA =
      Json.parse(States.resource("cluster-state.schema.json"), InvalidClusterException::new);
  static final Schema VALIDATOR =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(SCHEMA);

  /** An object that notes which fields it is asked for. */
  @SuppressWarnings({"serial", "unchecked"})
  private static final class Watched extends ObjectNode {
    final Set<String> asked = new HashSet<>();

    Watched() {
      super(JsonNodeFactory.instance);
    }

    @Override
    public JsonNode get(String field) {
      asked.add(field);
      return super.get(field);
    }
  }

  private final JsonNode state = watch(States.everyField().toJson());

  /** Each kind of object that the schema describes, with its instances in the state. */
  private final Map<JsonNode, List<Watched>> instances = new LinkedHashMap<>();

  JsonSchemaTest() {
    pair(SCHEMA, state);
  }

  private static JsonNode watch(JsonNode json) {
    if (!json.isObject()) {
      return json.isArray() ? Json.array(json.valueStream().toList(), JsonSchemaTest::watch) : json;
    }
    Watched watched = new Watched();
    json.forEachEntry((field, value) -> watched.set(field, watch(value)));
    return watched;
  }

  private void pair(JsonNode schema, JsonNode json) {
    if (schema.has("$ref")) {
      pair(SCHEMA.at(schema.get("$ref").asText().substring(1)), json);
    }
    schema.path("anyOf").forEach(choice -> pair(choice, json));
    if (json.isArray()) {
      json.forEach(item -> pair(schema.path("items"), item));
    } else if (schema.has("properties") && json instanceof Watched object) {
      instances.computeIfAbsent(schema, unused -> new ArrayList<>()).add(object);
      object.forEachEntry((field, value) -> pair(schema.get("properties").path(field), value));
    }
  }

  private static List<String> fields(JsonNode object) {
    return ImmutableList.copyOf(object.fieldNames());
  }

  private void read() {
    ClusterReader.read(Origin.of(state, StoredState.of(null), Path.of(""), Adapters.installed()));
  }

  @Test
  void theReaderAcceptsEveryFieldOfTheSchema() {
    read();
    assertThat(instances).hasSameSizeAs(kinds(SCHEMA));
    // A shard expression needs the parser, which this module's tests lack.
    instances.forEach(
        (schema, objects) ->
            assertThat(objects)
                .flatMap(JsonSchemaTest::fields)
                .containsAll(
                    keepIf(
                        fields(schema.get("properties")), field -> !field.equals("expression"))));
  }

  private static List<JsonNode> kinds(JsonNode schema) {
    return Stream.concat(
            Stream.of(schema).filter(self -> self.has("properties")),
            schema.valueStream().flatMap(part -> kinds(part).stream()))
        .toList();
  }

  @Test
  void theSchemaHasEveryFieldThatTheReaderAsksFor() {
    read();
    instances.forEach(
        (schema, objects) -> {
          if (schema.has("additionalProperties")) {
            assertThat(objects)
                .flatMap(object -> object.asked)
                .isNotEmpty()
                .isSubsetOf(fields(schema.get("properties")));
          }
        });
  }

  @Test
  void bothRefuseAnUnknownFieldAndAMissingOne() {
    instances.forEach(
        (schema, objects) -> {
          Watched object = objects.get(0);
          for (JsonNode required : schema.path("required")) {
            JsonNode value = object.remove(required.asText());
            assertBothRefuse("is missing");
            object.set(required.asText(), value);
          }
          if (schema.has("additionalProperties")) {
            object.put("novel", 1);
            assertBothRefuse("unknown field");
            object.remove("novel");
          }
        });
  }

  private void assertBothRefuse(String problem) {
    assertThat(VALIDATOR.validate(state)).isNotEmpty();
    assertThatThrownBy(this::read).hasMessageContaining(problem);
  }

  @Test
  void theSchemaAcceptsTheExampleAndTheReadyMadeSpecs() {
    assertThat(VALIDATOR.validate(state)).isEmpty();
    Cluster.SPECS.forEach(
        name -> assertThat(VALIDATOR.validate(Cluster.spec(name).toJson())).isEmpty());
  }
}
