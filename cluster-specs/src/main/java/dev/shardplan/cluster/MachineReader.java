package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the machines and links, and then finds machines by the names that placements use. */
final class MachineReader {
  static final int MOST_MACHINES = 100_000;

  private static final int LONGEST_NAME = 255;

  /** Bounds the memory of all placements together. Those that are alike count once. */
  private static final int MOST_MENTIONS = 3_000_000;

  private final List<Machine> machines = new ArrayList<>();
  private final Map<String, List<Machine>> byName = new LinkedHashMap<>();
  private final Map<List<String>, ImmutableList<Machine>> selections = new HashMap<>();
  private final List<String> assumptions = new ArrayList<>();

  private final ImmutableList<Machine> all;

  private long mentions;

  MachineReader(List<JsonInput> groups) {
    groups.forEach(this::add);
    if (groups.isEmpty()) {
      add(JsonInput.of(Json.object().put("name", "local"), InvalidClusterException::new));
    }
    all = ImmutableList.copyOf(machines);
  }

  private void add(JsonInput group) {
    JsonInput name =
        group.allowing("name", "count", "cores", "ram", "zone", "disk", "network").get("name");
    if (name.name().length() > LONGEST_NAME) {
      throw name.expected("a name of at most " + LONGEST_NAME + " characters");
    }
    Hardware hardware = hardware(group);
    int count = group.optional("count").map(json -> json.integer(1, MOST_MACHINES)).orElse(1);
    if (machines.size() + count > MOST_MACHINES) {
      throw group.error("a cluster has at most " + MOST_MACHINES + " machines");
    }
    List<Machine> members = new ArrayList<>();
    for (int number = 1; number <= count; number++) {
      Machine machine =
          new Machine(
              machines.size(),
              group.has("count") ? name.name() + "-" + number : name.name(),
              hardware);
      machines.add(machine);
      members.add(machine);
      if (group.has("count")) {
        register(machine.name(), List.of(machine), name);
      }
    }
    register(name.name(), members, name);
  }

  private void register(String name, List<Machine> members, JsonInput place) {
    if (byName.put(Names.fold(name), members) != null) {
      throw place.error("two machines are named \"" + name + "\"");
    }
  }

  private Hardware hardware(JsonInput group) {
    Hardware usual = Hardware.DEFAULT;
    Optional<JsonInput> disk =
        group.optional("disk").map(json -> json.allowing("read", "write", "seek"));
    List<String> missing =
        new ArrayList<>(
            keepIf(List.of("cores", "ram", "disk", "network"), field -> !group.has(field)));
    disk.ifPresent(
        json ->
            Stream.of("read", "write", "seek")
                .filter(field -> !json.has(field))
                .forEach(field -> missing.add("disk " + field)));
    if (!missing.isEmpty()) {
      assumptions.add(
          "machine " + group.get("name").text() + " has the default " + String.join(", ", missing));
    }
    return new Hardware(
        group.optional("zone").map(zone -> Names.fold(zone.name())).orElse(usual.zone()),
        group
            .optional("cores")
            .map(cores -> cores.integer(1, Integer.MAX_VALUE))
            .orElse(usual.cores()),
        group.optional("ram").map(Quantity.SIZE::read).orElse(usual.ram()),
        disk.flatMap(json -> json.optional("read"))
            .map(Quantity.RATE::read)
            .orElse(usual.diskRead()),
        disk.flatMap(json -> json.optional("write"))
            .map(Quantity.RATE::read)
            .orElse(usual.diskWrite()),
        disk.flatMap(json -> json.optional("seek"))
            .map(Quantity.TIME::read)
            .orElse(usual.diskSeek()),
        group.optional("network").map(Quantity.RATE::read).orElse(usual.network()));
  }

  ImmutableList<Link> links(List<JsonInput> links) {
    Set<String> zones =
        machines.stream().map(machine -> machine.hardware().zone()).collect(toImmutableSet());
    Set<Set<String>> linked = new HashSet<>();
    return mapAll(
        links,
        link -> {
          JsonInput between = link.allowing("between", "bandwidth", "latency").get("between");
          List<String> ends =
              mapAll(
                  between.items(),
                  end -> {
                    if (!zones.contains(Names.fold(end.text()))) {
                      throw end.error(Names.unknown("zone", end.text(), zones));
                    }
                    return Names.fold(end.text());
                  });
          if (ends.size() != 2 || ends.get(0).equals(ends.get(1))) {
            throw between.error("expected two different zones");
          }
          if (!linked.add(ImmutableSet.copyOf(ends))) {
            throw between.error("these zones already have a link");
          }
          return new Link(
              ends.get(0),
              ends.get(1),
              link.optional("bandwidth").map(Quantity.RATE::read).orElse(Double.POSITIVE_INFINITY),
              link.optional("latency").map(Quantity.TIME::read).orElse(0.0));
        });
  }

  /** The machines that an owner's {@code on} names, in that order; all if it has none. */
  ImmutableList<Machine> on(JsonInput owner) {
    List<JsonInput> names = owner.list("on");
    if (names.isEmpty() && owner.has("on")) {
      throw owner.get("on").error("expected at least one machine");
    }
    return selections.computeIfAbsent(
        mapAll(names, JsonInput::text),
        unused -> {
          names.forEach(name -> mention(named(name).size(), name));
          return names.isEmpty()
              ? all()
              : ImmutableSet.copyOf(Iterables.concat(mapAll(names, this::named))).asList();
        });
  }

  /** Counts so many more places where a placement names a machine. */
  void mention(long count, JsonInput place) {
    mentions += count;
    if (mentions > MOST_MENTIONS) {
      throw place.error(
          "the different placements have at most " + MOST_MENTIONS + " copies of shards in all");
    }
  }

  /** The machines that are marked as down, which must leave one that is not. */
  ImmutableSet<Machine> down(List<JsonInput> names) {
    ImmutableSet<Machine> down =
        names.stream()
            .flatMap(
                name -> {
                  mention(named(name).size(), name);
                  return named(name).stream();
                })
            .collect(toImmutableSet());
    if (down.size() == machines.size()) {
      throw names.get(0).error("every machine is down");
    }
    return down;
  }

  private List<Machine> named(JsonInput name) {
    return name.locating(() -> named(name.text()));
  }

  /** The machine or the group of this name. */
  List<Machine> named(String name) {
    List<Machine> members = byName.get(Names.fold(name));
    if (members == null) {
      throw new InvalidClusterException(Names.unknown("machine", name, byName.keySet()));
    }
    return members;
  }

  ImmutableList<Machine> all() {
    return all;
  }

  ImmutableList<String> assumptions() {
    return ImmutableList.copyOf(assumptions);
  }
}
