package dev.shardplan.cluster;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Schema;
import dev.shardplan.cluster.adapter.SchemaFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tables, views and functions of a cluster state: its own, then those its schemas supply. */
final class Declarations {
  private static final int DEEPEST_SCHEMA = 32;

  /**
   * A table that is yet to be read.
   *
   * @param prefix the names of its schemas, each followed by a dot
   * @param schema the entry that supplied it, if any
   * @param rows its rows, if that schema gave them in code
   * @param isLoaded whether a loader gave it
   */
  record DeclaredTable(
      String prefix,
      JsonInput json,
      @Nullable JsonInput schema,
      @Nullable ScannableTable rows,
      boolean isLoaded) {
    static DeclaredTable loaded(JsonInput json) {
      return new DeclaredTable("", json, null, null, true);
    }

    String name() {
      return prefix + json.get("name").name();
    }

    /** Reads from the definition, so that an error in a supplied one names where it is from. */
    <T> T reading(Supplier<T> action) {
      try {
        return action.get();
      } catch (InvalidInputException e) {
        String table = "table " + prefix + json.node().path("name").asText();
        throw schema != null
            ? e.inside(schema.path() + ": " + table)
            : isLoaded ? e.inside(table) : e;
      }
    }
  }

  /** A view, and the place to name if its name is taken. */
  record DeclaredView(View view, JsonInput place) {}

  final List<DeclaredTable> tables = new ArrayList<>();
  final List<DeclaredView> views = new ArrayList<>();
  final List<FunctionDefinition> functions = new ArrayList<>();

  Declarations(JsonInput state, Path directory, Adapters adapters) {
    for (JsonInput table : state.list("tables")) {
      tables.add(new DeclaredTable("", table, null, null, false));
    }
    for (JsonInput view : state.list("views")) {
      JsonInput name = view.allowing("name", "sql", "guessed").get("name");
      view.optional("guessed").ifPresent(JsonInput::text);
      views.add(new DeclaredView(new View(name.name(), view.get("sql").text()), name));
    }
    for (JsonInput entry : state.list("schemas")) {
      String name = entry.get("name").name();
      JsonInput type = entry.get("type");
      SchemaFactory factory =
          adapters
              .schemaFactory(type.name())
              .orElseThrow(
                  () ->
                      type.error(
                          Names.unknown("schema type", type.text(), adapters.schemaTypes())));
      add(entry.locating(() -> factory.create(entry, directory)), name + ".", entry, 1);
    }
  }

  private void add(Schema schema, String prefix, JsonInput entry, int depth) {
    if (depth > DEEPEST_SCHEMA) {
      throw entry.error("schemas are nested more than " + DEEPEST_SCHEMA + " deep");
    }
    for (Schema.Member table : schema.tables()) {
      tables.add(
          new DeclaredTable(
              prefix,
              JsonInput.of(table.definition().deepCopy(), InvalidClusterException::new),
              entry,
              table.rows(),
              false));
    }
    for (View view : schema.views()) {
      views.add(new DeclaredView(new View(prefix + view.name(), view.sql()), entry));
    }
    functions.addAll(schema.functions());
    schema.subSchemas().forEach((name, inner) -> add(inner, prefix + name + ".", entry, depth + 1));
  }
}
