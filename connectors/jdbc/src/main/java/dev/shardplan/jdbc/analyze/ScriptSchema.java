package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The tables, views and types that scripts have created so far. */
final class ScriptSchema {
  final CreatedTypes types = new CreatedTypes();

  /** The folded names of the script's own functions. */
  final Set<String> routines = new HashSet<>();

  /** The symbols of its own operators. */
  final Set<String> operators = new HashSet<>();

  private final ScriptNames<CreatedTable> tables = new ScriptNames<>();
  private final ScriptNames<CreatedView> views = new ScriptNames<>();
  private final Set<String> databases = new HashSet<>();
  private final Consumer<String> notes;
  private String current = "";

  ScriptSchema(Consumer<String> notes) {
    this.notes = notes;
  }

  boolean isEmpty() {
    return tables.all().isEmpty() && views.all().isEmpty();
  }

  Collection<CreatedTable> tables() {
    return tables.all();
  }

  Collection<CreatedView> views() {
    return views.all();
  }

  /** The schema of names that state none. */
  String current() {
    return current;
  }

  void use(String schema) {
    current = schema;
  }

  void useDatabase(String database) {
    databases.add(database);
    current = database;
  }

  /** The name in a cluster state. MySQL's databases are schemas only if there are several. */
  String nameOf(ScriptName name) {
    return databases.equals(Set.of(name.schema())) ? name.name() : name.toString();
  }

  boolean has(ScriptName name) {
    return tables.has(name.under(current));
  }

  Optional<CreatedTable> find(ScriptName name) {
    return find(name, current);
  }

  Optional<CreatedTable> find(ScriptName name, String schema) {
    return tables.find(name, schema);
  }

  private CreatedTable known(ScriptName name) {
    return find(name)
        .orElseThrow(() -> new InvalidInputException("table " + name + " has not been created"));
  }

  private CreatedTable add(ScriptName name, boolean isMySql) {
    if (has(name)) {
      throw new InvalidInputException(
          "table " + name + " is created twice; analyze one database at a time");
    }
    CreatedTable table = new CreatedTable(name.under(current), types, isMySql);
    tables.put(table.name, table);
    return table;
  }

  void leaveOut(ScriptName name, String reason) {
    add(name, false).leaveOut(reason);
  }

  void createTable(ScriptName name, Clause definition, boolean isMySql) {
    CreatedTable table = add(name, isMySql);
    definition.after("PARTITION", "BY").ifPresent(table::partitionBy);
    if (definition.take("PARTITION", "OF")) {
      ScriptName whole = definition.qualifiedName();
      find(whole)
          .filter(found -> found != table)
          .ifPresentOrElse(
              found -> {
                table.copyColumnsOf(found);
                table.becomePartitionOf(found, definition);
              },
              () ->
                  table.leaveOut("it is a partition of " + whole + ", which has not been created"));
    } else if (definition.has("AS")) {
      table.leaveOut("a query gives its columns");
    } else if (definition.take("LIKE")) {
      table.copyColumnsOf(known(definition.qualifiedName()));
    } else {
      boolean isTyped = definition.take("OF");
      if (isTyped) {
        table.copyFieldsOf(types.resolve(definition.until("("), current));
      }
      List<Clause> elements = isTyped && !definition.isAt("(") ? List.of() : definition.list();
      if (isMySql && isInnoDb(definition)) {
        table.keys.storeAsInnoDb();
      }
      definition
          .after("INHERITS")
          .ifPresent(
              parents -> parents.list().forEach(parent -> inherit(table, parent.qualifiedName())));
      for (Clause element : elements) {
        if (element.take("LIKE")) {
          table.copyColumnsOf(known(element.qualifiedName()));
        } else {
          table.add(element, current);
        }
      }
    }
  }

  /** It is MySQL's default. */
  private static boolean isInnoDb(Clause options) {
    return options
        .after("ENGINE")
        .map(engine -> engine.peek(engine.isAt("=") ? 1 : 0).is("InnoDB"))
        .orElse(true);
  }

  private void inherit(CreatedTable table, ScriptName parent) {
    find(parent)
        .ifPresentOrElse(
            table::inheritFrom,
            () ->
                table.leaveOut(
                    "it inherits columns from " + parent + ", which has not been created"));
  }

  /** A dump also alters sequences and views as tables, and with --clean tables that come later. */
  void alterTable(ScriptName name, List<Clause> changes) {
    Optional<CreatedTable> found = find(name).filter(table -> !table.isLeftOut());
    for (Clause change : found.isEmpty() ? List.<Clause>of() : changes) {
      CreatedTable table = found.orElseThrow();
      if (change.take("ATTACH", "PARTITION")) {
        find(change.qualifiedName())
            .ifPresent(partition -> partition.becomePartitionOf(table, change));
      } else if (change.take("INHERIT")) {
        inherit(table, change.qualifiedName());
      } else {
        table.alter(change, current);
      }
    }
  }

  void createView(CreatedView view) {
    views.put(view.name(), view);
  }

  /** Before it creates a view, mysqldump drops the table or view that stood in for it. */
  void drop(ScriptName name) {
    tables.remove(name.under(current));
    views.remove(name.under(current));
  }

  void dropIndex(String name) {
    tables().forEach(table -> table.keys.dropIndex(name));
  }

  void renameIndex(String name, String other) {
    tables().forEach(table -> table.keys.renameIndex(name, other));
  }

  /** The tables that a cluster state can hold. A note names each of the others. */
  Map<CreatedTable, Declaration> declare() {
    Map<CreatedTable, Declaration> declared = new LinkedHashMap<>();
    Map<String, CreatedTable> named = new HashMap<>();
    // Of "Users" and users, the one stays that a query means without quotes.
    tables()
        .forEach(
            table ->
                named.merge(
                    Names.fold(nameOf(table.name)),
                    table,
                    (one, other) ->
                        other.name.key().equals(Names.fold(other.name.key())) ? other : one));
    for (CreatedTable table : keepIf(tables(), table -> table.whole() == table)) {
      String name = nameOf(table.name);
      CreatedTable namesake = named.getOrDefault(Names.fold(name), table);
      if (namesake != table) {
        table.leaveOut("a state cannot tell its name from " + nameOf(namesake.name));
      }
      table
          .fault()
          .ifPresentOrElse(
              fault -> notes.accept("left out table " + name + ": " + fault),
              () -> declared.put(table, table.declaration(name)));
    }
    // A key or an index does not cover the rows of inheriting tables.
    Map<CreatedTable, Declaration> keyed = Maps.filterKeys(declared, table -> !table.hasHeirs());
    keyed.forEach((table, declaration) -> table.keys.declareOwn(declaration, notes));
    keyed.forEach(
        (table, declaration) -> table.keys.declareReferences(declaration, this, declared, notes));
    declared.forEach(
        (table, declaration) -> {
          if (table.hasLostCount()) {
            notes.accept(
                "table "
                    + declaration.name
                    + ": left out the script's rows, which only a database could tell");
          }
          if (table.hasHeirs()) {
            notes.accept(
                "table "
                    + declaration.name
                    + " has the rows of the tables that inherit from it too, and so no keys or indexes");
          }
          List<String> partitions =
              mapAll(
                  keepIf(table.parts(), part -> part.whole() == table), part -> nameOf(part.name));
          if (!partitions.isEmpty()) {
            notes.accept(
                "table "
                    + declaration.name
                    + " stands for its partitions "
                    + String.join(", ", partitions));
          }
        });
    return declared;
  }
}
