package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.TableIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys and indexes that a script gives a table. */
final class CreatedKeys {
  /** The schema is the one that was current where the key was written. */
  private record Reference(
      List<String> columns, ScriptName table, String schema, List<String> referenced) {}

  /** With no columns if it is not an index of all rows on whole columns. */
  private record Index(
      String name,
      List<String> columns,
      boolean unique,
      String method,
      List<String> included,
      List<String> comparedAsText) {
    Index(String name, List<String> columns, boolean unique, List<String> included) {
      this(name, columns, unique, TableIndex.BTREE, included, List.of());
    }
  }

  private static final String[] TEXT_CLASSES = {
    "text_ops", "text_pattern_ops", "varchar_ops", "varchar_pattern_ops"
  };

  private final String tableName;
  private List<String> primaryKey = List.of();
  private String primaryKeyName = "";
  private List<String> includedInPrimaryKey = List.of();

  /** The name of the index that CLUSTER has put the rows in the order of. */
  private @Nullable String clustered;

  /** InnoDB stores the rows in the primary key's index, and that key in each other index. */
  private boolean isInnoDb;

  private final List<Reference> references = new ArrayList<>();
  private final List<Index> indexes = new ArrayList<>();

  CreatedKeys(String tableName) {
    this.tableName = tableName;
  }

  void storeAsInnoDb() {
    isInnoDb = true;
  }

  void clusterOn(@Nullable String index) {
    clustered = index;
  }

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
        if (!name.isEmpty()) {
          renameIndex(index, name);
        }
      } else {
        element.until("(");
        List<String> columns = mapAll(element.list(), Clause::name);
        if (promises(element)) {
          primaryKey = columns;
          primaryKeyName = name;
          includedInPrimaryKey = included(element);
        }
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
      indexes.add(new Index("", List.of(column), promises(rest), List.of()));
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
    List<String> comparedAsText =
        mapAll(
            keepIf(
                items,
                item ->
                    isPlain
                        && item.rest().stream().skip(1).anyMatch(word -> word.isAny(TEXT_CLASSES))),
            item -> item.peek(0).value());
    List<String> columns = isPlain ? mapAll(items, Clause::name) : List.of();
    // PostgreSQL's own name for it, by which a later statement may drop it.
    String unnamed =
        isPlain ? tableName + "_" + String.join("_", columns) + "_idx" : items.toString();
    indexes.add(
        new Index(
            name.isEmpty() ? unnamed : name,
            columns,
            kind.is("UNIQUE") && promises(definition),
            Names.fold(method),
            included(definition),
            comparedAsText));
  }

  private static List<String> included(Clause definition) {
    return definition.after("INCLUDE").map(Clause::names).orElse(List.of());
  }

  /** Not a call, nor MySQL's prefix {@code name(10)}. An order or an operator class may follow. */
  private static boolean isWholeColumn(Clause item) {
    return item.peek(0).isName() && (item.rest().size() == 1 || item.peek(1).isName());
  }

  void dropIndex(String name) {
    indexes.removeIf(index -> Names.same(index.name, name));
  }

  void renameIndex(String name, String other) {
    indexes.replaceAll(
        index ->
            Names.same(index.name, name)
                ? new Index(
                    other,
                    index.columns,
                    index.unique,
                    index.method,
                    index.included,
                    index.comparedAsText)
                : index);
    if (isClustered(name)) {
      clustered = other;
    }
  }

  private boolean isClustered(String index) {
    return clustered != null && Names.same(index, clustered);
  }

  /** Adds the primary key and the indexes. The key's own is added if there is more to say of it. */
  void declareOwn(Declaration table, Consumer<String> notes) {
    if (table.canBeKey(primaryKey)) {
      table.primaryKey.addAll(primaryKey);
    } else {
      notes.accept(withoutEquality(table, "primary", primaryKey));
    }
    String keyName = primaryKeyName.isEmpty() ? tableName + "_pkey" : primaryKeyName;
    // A clustered index that became the key's is still among the others.
    boolean isInKeyOrder =
        isInnoDb
            || (isClustered(keyName)
                && indexes.stream().noneMatch(index -> isClustered(index.name)));
    if (!table.primaryKey.isEmpty() && (isInKeyOrder || !includedInPrimaryKey.isEmpty())) {
      table.addIndex(
          keyName,
          new Declaration.Index(
              primaryKey, true, TableIndex.BTREE, includedInPrimaryKey, isInKeyOrder));
    }
    for (Index index : indexes) {
      table.addIndex(
          index.name,
          new Declaration.Index(
              index.columns,
              index.unique
                  && !Iterables.any(index.comparedAsText, column -> isCitext(table, column)),
              index.method,
              isInnoDb && index.method.equals(TableIndex.BTREE) ? table.primaryKey : index.included,
              isClustered(index.name)));
    }
  }

  /** An index that compares it as text lets in 'a' beside 'A'. */
  private static boolean isCitext(Declaration table, String column) {
    return Iterables.any(
        table.columns, own -> Names.same(own.name(), column) && own.type().equals(Type.CITEXT));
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
