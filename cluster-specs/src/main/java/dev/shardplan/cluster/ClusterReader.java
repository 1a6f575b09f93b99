package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.cluster.Declarations.DeclaredTable;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** Reads a whole cluster state, and checks what one part says of another. */
final class ClusterReader {
  private static final int VERSION = 1;

  private ClusterReader() {}

  static Cluster read(Origin origin) {
    JsonInput json = JsonInput.of(origin.document(), InvalidClusterException::new);
    json.checkVersion(VERSION);
    json.allowing(
        "$schema",
        "version",
        "description",
        "timeZone",
        "machines",
        "links",
        "tables",
        "views",
        "schemas",
        "functions",
        "engine",
        "indexedPrimaryKeys",
        "down");
    json.optional("description").ifPresent(JsonInput::text);
    MachineReader machines = new MachineReader(json.list("machines"));
    Declarations declarations = new Declarations(json, origin.directory(), origin.adapters());
    Namespace<DeclaredTable> declared = new Namespace<>();
    // A state that lists indexes describes databases, in which each primary key has one too.
    boolean listsIndexes = Iterables.any(json.list("tables"), table -> table.node().has("indexes"));
    TableReader reader =
        new TableReader(
            origin,
            machines,
            declared,
            json.optional("timeZone")
                .map(zone -> zone.locating(() -> TimeZones.parse(zone.text())))
                .orElse(ZoneOffset.UTC),
            json.flag("indexedPrimaryKeys", listsIndexes));
    // All tables are declared before any is read, since a foreign key may look ahead.
    List<String> names =
        mapAll(declarations.tables, table -> table.reading(() -> declare(table, declared)));
    List<String> assumptions = new ArrayList<>(machines.assumptions());
    Namespace<Object> relations = new Namespace<>();
    for (int i = 0; i < names.size(); i++) {
      relations.add(names.get(i), reader.read(declarations.tables.get(i), assumptions::add));
    }
    declarations.views.forEach(
        view -> add(relations, view.view().name(), view.view(), view.place()));
    Functions declaredFunctions =
        DeclaredFunctions.read(json.list("functions"), reader.queryZone());
    List<FunctionDefinition> functions = concat(declarations.functions, origin.addedFunctions());
    return new Cluster(
        origin,
        machines,
        machines.down(json.list("down")),
        json.optional("engine").map(EngineJson::read).orElse(Engine.GENERIC),
        machines.links(json.list("links")),
        Relations.of(reader, relations, origin.loaded()),
        ImmutableList.copyOf(assumptions),
        reader.queryZone(),
        functions.isEmpty() ? declaredFunctions : declaredFunctions.with(functions));
  }

  private static String declare(DeclaredTable table, Namespace<DeclaredTable> declared) {
    table.json().allowing(ClusterTable.JSON_FIELDS.toArray(new String[0]));
    add(declared, table.name(), table, table.json().get("name"));
    return table.name();
  }

  private static <T> void add(Namespace<T> names, String name, T thing, JsonInput place) {
    if (!names.add(name, thing)) {
      throw place.error("two tables or views are named \"" + name + "\"");
    }
  }
}
