package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An engine in a cluster state: the name of a built-in profile, or an object that changes one. */
final class EngineJson {
  private EngineJson() {}

  static Engine read(JsonInput json) {
    if (json.node().isTextual()) {
      return profile(json);
    }
    json.allowing(
        "profile",
        "joins",
        "buildLeft",
        "shuffleJoins",
        "bloomFilters",
        "temps",
        "storedPartitioning",
        "skewJoins",
        "extras",
        "rounds",
        "broadcastRows",
        "broadcastBytes",
        "rates");
    Engine base = json.optional("profile").map(EngineJson::profile).orElse(Engine.GENERIC);
    return new Engine(
        choices(json, "joins", "join algorithm", Operator.JoinAlgorithm.class, base.joins()),
        choices(json, "buildLeft", "kind of join", JoinKind.class, base.buildLeft()),
        json.flag("shuffleJoins", base.shuffleJoins()),
        json.flag("bloomFilters", base.bloomFilters()),
        json.flag("temps", base.temps()),
        json.flag("storedPartitioning", base.storedPartitioning()),
        json.flag("skewJoins", base.skewJoins()),
        choices(json, "extras", "extra", Engine.Extra.class, base.extras()),
        json.optional("rounds")
            .map(most -> most.integer(1, Integer.MAX_VALUE))
            .orElse(base.rounds()),
        new Engine.Broadcasts(
            json.optional("broadcastRows").map(JsonInput::count).orElse(base.broadcasts().rows()),
            json.optional("broadcastBytes")
                .map(size -> (long) Quantity.SIZE.read(size))
                .orElse(base.broadcasts().bytes())),
        json.optional("rates").map(rates -> rates(rates, base)).orElse(base.rates()));
  }

  static ObjectNode write(Engine engine) {
    ObjectNode json = Json.object();
    mapAll(engine.joins(), Names::of).forEach(json.putArray("joins")::add);
    mapAll(engine.buildLeft(), Names::of).forEach(json.putArray("buildLeft")::add);
    mapAll(engine.extras(), Names::of).forEach(json.putArray("extras")::add);
    json.put("shuffleJoins", engine.shuffleJoins())
        .put("bloomFilters", engine.bloomFilters())
        .put("temps", engine.temps())
        .put("storedPartitioning", engine.storedPartitioning())
        .put("skewJoins", engine.skewJoins())
        .put("rounds", engine.rounds());
    if (!engine.broadcasts().equals(Engine.Broadcasts.ANY)) {
      json.put("broadcastRows", engine.broadcasts().rows())
          .put("broadcastBytes", engine.broadcasts().bytes());
    }
    ObjectNode rates = json.putObject("rates");
    engine.rates().forEach((rate, seconds) -> rates.put(Names.of(rate), seconds));
    return json;
  }

  private static Engine profile(JsonInput name) {
    Engine profile = Engine.PROFILES.get(Names.fold(name.text()));
    if (profile == null) {
      throw name.error(Names.unknown("engine profile", name.text(), Engine.PROFILES.keySet()));
    }
    return profile;
  }

  private static <E extends Enum<E>> ImmutableSet<E> choices(
      JsonInput owner, String field, String what, Class<E> type, ImmutableSet<E> otherwise) {
    List<E> chosen = mapAll(owner.list(field), item -> item.choice(what, type));
    return owner.has(field) ? Sets.immutableEnumSet(chosen) : otherwise;
  }

  private static ImmutableMap<Engine.Rate, Double> rates(JsonInput json, Engine base) {
    json.allowing(Arrays.stream(Engine.Rate.values()).map(Names::of).toArray(String[]::new));
    Map<Engine.Rate, Double> rates = new LinkedHashMap<>(base.rates());
    for (Engine.Rate rate : Engine.Rate.values()) {
      json.optional(Names.of(rate)).ifPresent(time -> rates.put(rate, Quantity.TIME.read(time)));
    }
    return ImmutableMap.copyOf(rates);
  }
}
