package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.cluster.TableIndex;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;

/** Checks keys and NOT NULL on all rows, where the source does not enforce them itself. */
final class KeyChecks {
  private final StateDraft draft;
  private final Databases databases;
  private final BrokenPromises broken;

  KeyChecks(StateDraft draft, Databases databases, BrokenPromises broken) {
    this.draft = draft;
    this.databases = databases;
    this.broken = broken;
  }

  void checkNotNull(TableProfile profile) {
    ClusterTable table = profile.table();
    for (ColumnProfile column : profile.columns()) {
      TableColumn declared = table.columns().get(column.position);
      if (declared.nullable() || column.present == profile.rows()) {
        continue;
      }
      // Rows may have come or gone between those two counts, so they prove nothing.
      AtomicLong nulls = new AtomicLong();
      profile
          .copy()
          .parts
          .forEach(
              part -> nulls.addAndGet(part.count("count(*) - count(c" + column.position + ")")));
      if (nulls.get() == 0) {
        continue;
      }
      String fault =
          "column " + declared.name() + " is NULL in " + Findings.count(nulls.get(), "row");
      if (table.primaryKey().contains(column.position)) {
        throw refusal(table, "the primary key's " + fault);
      }
      broken.notNull(table.name(), declared.name(), fault + ", which breaks its NOT NULL");
    }
  }

  /**
   * A key that each database keeps need not hold across them, and is then set aside. Any other
   * repeated key is refused, since it mostly means that rows are there twice.
   */
  void checkPrimaryKey(TableParts parts) {
    ClusterTable table = parts.table;
    List<Integer> key = table.primaryKey();
    if (key.isEmpty() || databases.enforcePrimaryKey(parts)) {
      return;
    }
    String name = "the primary key " + Findings.columns(table, key);
    if (!KeyCopy.typesOf(table, key).stream().allMatch(Type::hasEquality)) {
      broken.primaryKey(table.name(), name + " cannot be checked, since its type has no equality");
      return;
    }
    try (KeyCopy keys = KeyCopy.of(parts, key)) {
      Optional<KeyCopy.Faults> repeated = keys.repeated();
      if (repeated.isEmpty()) {
        return;
      }
      Optional<KeyCopy.Faults> refused = parts.areAll("jdbc") ? keys.repeatedInAShard() : repeated;
      if (refused.isPresent()) {
        throw refusal(
            table,
            key.size() == table.columns().size()
                ? "rows are there more than once, which breaks " + name
                : "more than one row has the primary key (" + refused.get().key() + ")");
      }
      broken.primaryKey(
          table.name(),
          name
              + " holds in each shard, but several shards share "
              + Findings.count(repeated.get().count(), "value")
              + Findings.example(table, key, repeated.get().key())
              + ", so a join on it meets the rows of all of them");
    }
  }

  /** A unique index that the rows of all shards break stays, as one that is not unique. */
  void checkUniqueIndexes(TableParts parts) {
    List<TableIndex> indexes = parts.table.indexes();
    for (int i = 0; i < indexes.size(); i++) {
      List<Integer> key = indexes.get(i).columns();
      if (!indexes.get(i).unique() || databases.enforceUnique(parts, key)) {
        continue;
      }
      try (KeyCopy keys = KeyCopy.of(parts, key)) {
        Optional<KeyCopy.Faults> repeated = keys.repeated();
        if (repeated.isPresent()) {
          broken.unique(
              parts.table.name(),
              i,
              "the unique index "
                  + Findings.columns(parts.table, key)
                  + " has "
                  + Findings.count(repeated.get().count(), "value")
                  + " in more than one row"
                  + Findings.example(parts.table, key, repeated.get().key()));
        }
      }
    }
  }

  /**
   * A script may be the schema of one shard, whose indexes say nothing of the others' rows. So
   * where the state gives a table shards that cannot be read, a unique index must contain their
   * key.
   */
  void checkUnreadShards(ClusterTable table) {
    Placement placement = table.placement();
    if (!draft.hasNewIndexes(table.name())
        || !draft.table(table.name()).hasNonNull("placement")
        || placement.shards().size() == 1) {
      return;
    }
    List<TableIndex> indexes = table.indexes();
    for (int i = 0; i < indexes.size(); i++) {
      List<Integer> key = indexes.get(i).columns();
      boolean keepsEqualsTogether =
          !placement.columns().isEmpty() && key.containsAll(placement.columns());
      if (indexes.get(i).unique()
          && FoundIndexes.isFound(draft.table(table.name()).path("indexes").path(i))
          && !keepsEqualsTogether
          && !key.equals(table.primaryKey())) {
        broken.unique(
            table.name(),
            i,
            "the unique index "
                + Findings.columns(table, key)
                + " may hold only within each shard, and their rows cannot be compared");
      }
    }
  }

  private static InvalidInputException refusal(ClusterTable table, String fault) {
    return new InvalidInputException(fault + "; correct the rows, or remove the key")
        .at("table " + table);
  }

  /** Checks the table's foreign keys that have rows at both ends, and fresh ones at either. */
  void checkForeignKeys(
      TableParts child, Function<String, TableParts> tables, Predicate<TableParts> isFresh) {
    if (child.table.foreignKeys().isEmpty() || !canRead(child)) {
      return;
    }
    List<JsonNode> written =
        draft.find(child.table.name()).stream()
            .flatMap(json -> StateDraft.items(json.path("foreignKeys")))
            .toList();
    for (int i = 0; i < written.size(); i++) {
      ForeignKey key = child.table.foreignKeys().get(i);
      TableParts parent = tables.apply(key.referencedTable());
      if ((isFresh.test(child) || isFresh.test(parent))
          && canRead(parent)
          && !databases.enforce(key, child, parent)) {
        JsonNode json = written.get(i);
        fault(key, child, parent)
            .ifPresent(fault -> broken.foreignKey(child.table.name(), json, fault));
      }
    }
  }

  private static boolean canRead(TableParts parts) {
    return parts.areAll("file", "jdbc", "inline");
  }

  private static Optional<String> fault(ForeignKey key, TableParts child, TableParts parent) {
    String name =
        "the foreign key " + Findings.columns(child.table, key.columns()) + " to " + parent.table;
    Optional<List<Type>> types =
        KeyCopy.commonTypes(
            KeyCopy.typesOf(child.table, key.columns()),
            KeyCopy.typesOf(parent.table, key.referencedColumns()));
    if (types.isEmpty()) {
      return Optional.of(name + " cannot be checked, since its types cannot be compared");
    }
    // In this order, a row that is added meanwhile is not seen without its partner.
    try (KeyCopy references = new KeyCopy(child, key.columns(), types.get());
        KeyCopy partners = new KeyCopy(parent, key.referencedColumns(), types.get())) {
      return references
          .missingFrom(partners)
          .map(
              orphans ->
                  name
                      + " finds no partner for "
                      + Findings.count(orphans.count(), "row")
                      + Findings.example(child.table, key.columns(), orphans.key()));
    }
  }
}
