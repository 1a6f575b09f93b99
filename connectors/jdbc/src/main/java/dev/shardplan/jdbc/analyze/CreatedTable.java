package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table as the statements of a script build it up. */
final class CreatedTable {
  /** The words that may follow a column's type. */
  private static final String[] AFTER_TYPE =
      """
      AS AUTO_INCREMENT AUTOINCREMENT CHARSET CHECK COLLATE COMMENT COMPRESSION CONSTRAINT DEFAULT GENERATED
      INVISIBLE KEY NOT NULL ON OPTIONS PRIMARY REFERENCES STORAGE UNIQUE"""
          .split("\\s+", -1);

  /** The type is looked up late, since an enum may yet gain labels. */
  record Column(String name, Supplier<Type> type, boolean nullable) {}

  final ScriptName name;
  final CreatedKeys keys;
  private final CreatedTypes types;
  private final boolean isMySql;

  /** By their folded names. */
  private final Map<String, Column> columns = new LinkedHashMap<>();

  /** An inherited column may be written again, but no other. */
  private final Set<String> written = new HashSet<>();

  /** The tables that show this one's rows, and those whose rows it shows. */
  private final List<CreatedTable> parents = new ArrayList<>();

  private final List<CreatedTable> children = new ArrayList<>();

  /** What follows PARTITION BY, and what says which of its parent's rows this table holds. */
  private List<Token> partitionKey = List.of();

  private List<Token> partitionBound = List.of();

  private boolean isPartition;
  private boolean hasRowSecurity;
  private boolean expectsRows;
  private boolean hasLostCount;
  private @Nullable String fault;

  CreatedTable(ScriptName name, CreatedTypes types, boolean isMySql) {
    this.name = name;
    this.keys = new CreatedKeys(name.name());
    this.types = types;
    this.isMySql = isMySql;
  }

  static InvalidInputException unsupported(String change) {
    return new InvalidInputException(change + " is not supported; write the schema as it is now");
  }

  List<Column> columns() {
    return List.copyOf(columns.values());
  }

  void copyColumnsOf(CreatedTable other) {
    other.columns.forEach(columns::putIfAbsent);
    fault = fault == null ? other.fault : fault;
  }

  void copyFieldsOf(Type type) {
    if (type.kind() != Type.Kind.STRUCT) {
      leaveOut("its type has not been created");
      return;
    }
    type.fields().forEach(field -> put(new Column(field.name(), field::type, true)));
  }

  private void put(Column column) {
    columns.put(Names.fold(column.name), column);
  }

  void inheritFrom(CreatedTable parent) {
    copyColumnsOf(parent);
    link(parent);
  }

  void becomePartitionOf(CreatedTable parent, Clause bound) {
    link(parent);
    isPartition = true;
    partitionBound = bound.rest();
  }

  void partitionBy(Clause key) {
    partitionKey = key.rest();
  }

  /** The limits that it has as a partition, with those of the levels above. */
  private ObjectNode limits() {
    if (!isPartition) {
      return Json.object();
    }
    CreatedTable parent = parents.get(parents.size() - 1);
    return parent.limits().setAll(PartitionBounds.of(parent.partitionKey, partitionBound));
  }

  private void link(CreatedTable parent) {
    if (parent.showing().contains(this)) {
      throw new InvalidInputException("table " + name + " would be a part of itself");
    }
    parents.add(parent);
    parent.children.add(this);
    if (expectsRows) {
      parent.loseCount();
    }
  }

  /** The table that this one is a partition of, at any depth; else itself. */
  CreatedTable whole() {
    return isPartition ? parents.get(parents.size() - 1).whole() : this;
  }

  /** This table, and all others in which its rows show. */
  Set<CreatedTable> showing() {
    Set<CreatedTable> all = new LinkedHashSet<>(List.of(this));
    parents.forEach(parent -> all.addAll(parent.showing()));
    return all;
  }

  /** Its partitions and heirs, at any depth. */
  List<CreatedTable> parts() {
    return children.stream()
        .flatMap(child -> concat(List.of(child), child.parts()).stream())
        .toList();
  }

  boolean hasHeirs() {
    return children.stream().anyMatch(child -> !child.isPartition);
  }

  boolean hasRowSecurity() {
    return hasRowSecurity;
  }

  /** The script lists this table's rows, though there may be none. */
  void expectRows() {
    showing().forEach(table -> table.expectsRows = true);
  }

  /** The script changes this table's rows in a way that only a database can follow. */
  void loseCount() {
    showing().forEach(table -> table.hasLostCount = true);
    parts().forEach(table -> table.hasLostCount = true);
  }

  boolean listsRows() {
    return expectsRows;
  }

  boolean hasLostCount() {
    return hasLostCount;
  }

  void leaveOut(String reason) {
    fault = reason;
  }

  boolean isLeftOut() {
    return fault != null;
  }

  /** Why a cluster state cannot hold the table. */
  Optional<String> fault() {
    return Optional.ofNullable(fault == null && columns.isEmpty() ? "it has no columns" : fault);
  }

  /** Adds a column, a constraint or an index. */
  void add(Clause element, String schema) {
    try {
      if (element.isAt("NOT", "NULL")
          || (element.isAt("CONSTRAINT") && element.peek(2).is("NOT"))) {
        Clause column = element.after("NOT", "NULL").orElse(element);
        setNullable(column.name(), column.has("NOT", "VALID"));
      } else if (!keys.read(element, schema)) {
        addColumn(element, schema);
      }
    } catch (InvalidInputException e) {
      throw new InvalidInputException("table " + name + ": " + e.problem());
    }
  }

  private void addColumn(Clause definition, String schema) {
    String column = definition.name();
    Column before = columns.get(Names.fold(column));
    if (!written.add(column)) {
      throw new InvalidInputException("column " + column + " is there twice");
    }
    if (before != null && !before.name.equals(column) && written.contains(before.name)) {
      leaveOut("a state cannot tell its columns " + before.name + " and " + column + " apart");
    }
    definition.take("WITH", "OPTIONS");
    List<Token> spelling = definition.until(AFTER_TYPE).rest();
    if (spelling.isEmpty() ? before == null : !spelling.get(0).isName()) {
      throw definition.expected("a column with its type, or a constraint");
    }
    Supplier<Type> type =
        before != null && spelling.isEmpty()
            ? before.type
            : () ->
                isMySql
                    ? MySqlTypes.of(new Clause(spelling))
                    : types.resolve(new Clause(spelling), schema);
    put(
        new Column(
            column, type, !definition.has("NOT", "NULL") && (before == null || before.nullable)));
    keys.readOfColumn(column, definition, schema);
  }

  private void setNullable(String name, boolean nullable) {
    columns.computeIfPresent(
        Names.fold(name), (key, column) -> new Column(column.name, column.type, nullable));
  }

  /**
   * To pass over a change that is not followed might leave a key or a type that no longer holds.
   */
  void alter(Clause change, String schema) {
    if (change.take("ADD")) {
      change.take("COLUMN");
      if (!change.take("IF", "NOT", "EXISTS")
          || !columns.containsKey(Names.fold(change.peek(0).value()))) {
        add(change, schema);
        parts().forEach(part -> part.copyColumnsOf(this));
      }
    } else if (change.take("MODIFY")) {
      // So phpMyAdmin adds AUTO_INCREMENT.
      change.take("COLUMN");
      written.removeIf(column -> Names.same(column, change.peek(0).value()));
      setNullable(change.peek(0).value(), true);
      add(change, schema);
    } else if (change.take("ALTER") && !change.isAt("CONSTRAINT")) {
      change.take("COLUMN");
      String column = change.name();
      if (change.isAt("TYPE") || change.isAt("SET", "DATA")) {
        throw unsupported("ALTER TABLE " + name + " " + change);
      } else if (change.peek(1).is("NOT") && change.peek(2).is("NULL")) {
        setNullable(column, change.isAt("DROP"));
      }
    } else if (change.peek(0).isAny("DROP", "RENAME", "CHANGE", "DETACH")
        || change.isAt("SET", "SCHEMA")
        || change.isAt("NO", "INHERIT")) {
      throw unsupported("ALTER TABLE " + name + " " + change);
    } else if (change.take("CLUSTER", "ON")) {
      keys.clusterOn(change.name());
    } else if (change.isAt("SET", "WITHOUT", "CLUSTER")) {
      keys.clusterOn(null);
    } else {
      hasRowSecurity |= change.isAt("ENABLE", "ROW");
    }
  }

  /** Its columns. One takes NULL if it does in any heir. */
  Declaration declaration(String stateName) {
    Declaration table = new Declaration(stateName, Declaration.Origin.SCRIPT);
    for (CreatedTable part :
        keepIf(parts(), part -> part.whole() == this && part.partitionKey.isEmpty())) {
      table.partitions.add(Json.object().set("where", part.limits()));
    }
    List<CreatedTable> heirs = hasHeirs() ? parts() : List.of();
    columns.forEach(
        (key, column) ->
            table.columns.add(
                new Declaration.Field(
                    column.name,
                    column.type.get(),
                    column.nullable
                        || heirs.stream()
                            .anyMatch(heir -> heir.columns.getOrDefault(key, column).nullable))));
    return table;
  }
}
