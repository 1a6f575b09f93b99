package dev.shardplan.optimizer.compare;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.InvalidClusterException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One figure of a cluster state, by its path: {@code machines.worker.disk.read}. In a list, a step
 * is an item's name, a link's zones as in {@code eu-us}, a position from 0, or {@code *} for all.
 */
record Setting(String path) {
  private static final String ALL = "*";

  /** Fields that the state leaves out are added. Its reader is left to judge them and the value. */
  void set(ObjectNode state, JsonNode value) {
    if (Splitter.on('.').splitToList(path).contains("")) {
      throw new InvalidClusterException("expected a path such as machines.worker.count").at(path);
    }
    // A profile's name is short for an engine with just that field.
    if (path.startsWith("engine.") && state.path("engine").isTextual()) {
      state.set("engine", Json.object().set("profile", state.get("engine")));
    }
    set(state, path, value);
  }

  private void set(JsonNode owner, String rest, JsonNode value) {
    if (owner instanceof ArrayNode items) {
      setInItems(items, rest, value);
      return;
    }
    if (!(owner instanceof ObjectNode object)) {
      throw new InvalidClusterException(
              "found the value " + owner + ", which has no \"" + rest + "\"")
          .at(path);
    }
    int dot = rest.indexOf('.');
    if (dot < 0) {
      object.set(rest, value);
      return;
    }
    String field = rest.substring(0, dot);
    set(
        object.hasNonNull(field) ? object.get(field) : object.putObject(field),
        rest.substring(dot + 1),
        value);
  }

  private void setInItems(ArrayNode items, String rest, JsonNode value) {
    // A name may have dots of its own, so the longest that fits is meant.
    String step =
        Stream.concat(
                Stream.of(ALL),
                IntStream.range(0, items.size()).boxed().flatMap(i -> namesOf(items, i).stream()))
            .filter(name -> Names.fold(rest + ".").startsWith(Names.fold(name) + "."))
            .max(Comparator.comparingInt(String::length))
            .orElseThrow(
                () ->
                    new InvalidClusterException(
                            Names.unknown(
                                "name",
                                Splitter.on('.').splitToList(rest).get(0),
                                IntStream.range(0, items.size())
                                    .mapToObj(i -> namesOf(items, i).get(0))
                                    .toList()))
                        .at(path));
    if (step.length() >= rest.length() || items.isEmpty()) {
      throw new InvalidClusterException(
              items.isEmpty() ? "the list is empty" : "expected a field after \"" + step + "\"")
          .at(path);
    }
    for (int i = 0; i < items.size(); i++) {
      if (step.equals(ALL) || namesOf(items, i).contains(step)) {
        set(items.get(i), rest.substring(step.length() + 1), value);
      }
    }
  }

  /** The usual one first. */
  private static List<String> namesOf(ArrayNode items, int position) {
    JsonNode item = items.get(position);
    List<String> names = new ArrayList<>();
    if (item.has("name")) {
      names.add(item.get("name").asText());
    } else if (item.has("between")) {
      List<String> zones = item.get("between").valueStream().map(JsonNode::asText).toList();
      names.add(String.join("-", zones));
      names.add(String.join("-", Lists.reverse(zones)));
    }
    names.add(Integer.toString(position));
    return names;
  }
}
