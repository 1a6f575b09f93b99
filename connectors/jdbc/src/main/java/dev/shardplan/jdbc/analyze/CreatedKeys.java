package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.TableIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The keys and indexes that a script gives a table. */
final class CreatedKeys {
  /** The schema is the one that was current where the key was written. */
  private record Reference(
      List<String> columns, ScriptName table, String schema, List<String> referenced) {}

  /** With no columns if it is not an index of all rows on whole columns. */
  private record Index(String name, List<String> columns, boolean unique, String method) {}

  private List<String> primaryKey = List.of();
  private final List<Reference> references = new ArrayList<>();
  private final List<Index> indexes = new ArrayList<>();

  /** Takes an element of a table if it is a constraint or an index, and tells whether it was. */
  boolean read(Clause element, String schema) {
    boolean isNamed = element.take("CONSTRAINT");
    String name =
        isNamed && !element.peek(0).isAny("PRIMARY", "FOREIGN", "UNIQUE", "CHECK")
            ? element.name()
            : "";
    if (element.take("PRIMARY", "KEY")) {
      if (element.take("USING", "INDEX")) {
        String index = element.name();
        keepIf(indexes, found -> Names.same(found.name, index))
            .forEach(found -> primaryKey = found.columns);
      } else {
        element.until("(");
        List<String> columns = mapAll(element.list(), Clause::name);
        primaryKey = promises(element) ? columns : primaryKey;
      }
    } else if (element.take("FOREIGN", "KEY")) {
      element.until("(");
      List<Clause> columns = element.list();
      Clause target = element.after("REFERENCES").orElseThrow(() -> element.expected("REFERENCES"));
      // A key with a PERIOD asks for an overlap, and not for an equal value.
      if (columns.stream().allMatch(column -> column.rest().size() == 1)) {
        refer(mapAll(columns, Clause::name), target, schema);
      }
    } else if (element.isAt("UNIQUE") || isIndex(element)) {
      Token kind = element.next();
      element.takeAny("KEY", "INDEX");
      if (element.peek(0).isName() && !element.peek(0).isAny("USING", "NULLS")) {
        name = element.name();
      }
      if (!element.isAt("USING", "INDEX")) {
        addIndex(name, kind, element);
      }
    } else {
      return isNamed
          || element.isAt("CHECK")
          || element.isAt("PERIOD", "FOR")
          || (element.isAt("EXCLUDE") && element.peek(1).isAny("USING", "("));
    }
    return true;
  }

  /** MySQL's {@code KEY name (a)} differs from a column {@code key char(1)} by what is listed. */
  private static boolean isIndex(Clause element) {
    if (element.peek(0).isAny("FULLTEXT", "SPATIAL", "VECTOR")
        && element.peek(1).isAny("KEY", "INDEX")) {
      return true;
    }
    int list = element.peek(1).is("(") ? 1 : element.peek(2).is("USING") ? 4 : 2;
    return element.peek(0).isAny("KEY", "INDEX", "FULLTEXT", "SPATIAL")
        && element.peek(list).is("(")
        && !element.peek(1).isAny("geometry", "geography")
        && (element.peek(list + 1).isName() || element.peek(list + 1).is("("));
  }

  private static boolean promises(Clause constraint) {
    return !constraint.has("NOT", "VALID") && !constraint.has("NOT", "ENFORCED");
  }

  /** Takes the constraints that follow a column's type. */
  void readOfColumn(String column, Clause rest, String schema) {
    if (rest.has("PRIMARY", "KEY") && promises(rest)) {
      primaryKey = List.of(column);
    } else if (rest.has("UNIQUE")) {
      indexes.add(new Index("", List.of(column), promises(rest), TableIndex.BTREE));
    }
    rest.after("REFERENCES").ifPresent(target -> refer(List.of(column), target, schema));
  }

  private void refer(List<String> columns, Clause target, String schema) {
    if (promises(target)) {
      references.add(new Reference(columns, target.qualifiedName(), schema, target.names()));
    }
  }

  /** The kind is a word such as UNIQUE or FULLTEXT, and the list of columns is still ahead. */
  void addIndex(String name, Token kind, Clause definition) {
    String method =
        kind.isAny("FULLTEXT", "SPATIAL", "VECTOR")
            ? kind.text()
            : definition
                .after("USING")
                .filter(rest -> !rest.isAt("INDEX"))
                .map(Clause::name)
                .orElse(TableIndex.BTREE);
    definition.until("(");
    List<Clause> items = definition.list();
    boolean isPlain =
        !definition.has("WHERE") && items.stream().allMatch(CreatedKeys::isWholeColumn);
    indexes.add(
        new Index(
            name.isEmpty() ? items.toString() : name,
            isPlain ? mapAll(items, Clause::name) : List.of(),
            kind.is("UNIQUE") && promises(definition),
            Names.fold(method)));
  }

  /** Not a call, nor MySQL's prefix {@code name(10)}. An order or an operator class may follow. */
  private static boolean isWholeColumn(Clause item) {
    return item.peek(0).isName() && (item.rest().size() == 1 || item.peek(1).isName());
  }

  void dropIndex(String name) {
    indexes.removeIf(index -> Names.same(index.name, name));
  }

  /** Adds the primary key and the indexes. */
  void declareOwn(Declaration table, Consumer<String> notes) {
    if (table.canBeKey(primaryKey)) {
      table.primaryKey.addAll(primaryKey);
    } else {
      notes.accept(withoutEquality(table, "primary", primaryKey));
    }
    for (Index index : indexes) {
      table.addIndex(index.name, index.columns, index.unique, index.method);
    }
  }

  /** Adds the foreign keys, once all tables have their primary keys. */
  void declareReferences(
      Declaration table,
      ScriptSchema schema,
      Map<CreatedTable, Declaration> declared,
      Consumer<String> notes) {
    for (Reference key : references) {
      Optional<CreatedTable> found = schema.find(key.table, key.schema);
      Declaration target = found.map(declared::get).orElse(null);
      List<String> referenced =
          key.referenced.isEmpty()
                  && found.isPresent()
                  && target != null
                  && target.primaryKey.isEmpty()
              ? found.get().keys.primaryKey
              : key.referenced;
      if (found.isPresent() && target == null) {
        // A key to a partitioned table is also listed for each partition.
        if (found.get().whole() == found.get()) {
          notes.accept(
              "table "
                  + table.name
                  + ": left out a foreign key to "
                  + key.table
                  + ", which is left out");
        }
      } else if (!table.canBeKey(key.columns)) {
        notes.accept(withoutEquality(table, "foreign", key.columns));
      } else {
        table.foreignKeys.add(
            new Declaration.Reference(
                key.columns, target == null ? key.table.toString() : target.name, referenced));
      }
    }
  }

  private static String withoutEquality(Declaration table, String kind, List<String> columns) {
    return "table %s: left out the %s key (%s), since Shardplan cannot compare values of its type"
        .formatted(table.name, kind, String.join(", ", columns));
  }
}
