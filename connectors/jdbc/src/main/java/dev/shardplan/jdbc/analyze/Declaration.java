package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one source says of a table, before any statistics. */
final class Declaration {
  /** Where the types come from. Only those of a script are the user's own. */
  enum Origin {
    FILES,
    DATABASE,
    SCRIPT
  }

  /** A column. */
  record Field(String name, Type type, boolean nullable) implements Table.Attribute {}

  /** A foreign key. With no referenced columns, it refers to the primary key. */
  record Reference(List<String> columns, String table, List<String> referenced) {}

  /** An index of all rows, on whole columns. */
  record Index(
      List<String> columns,
      boolean unique,
      String method,
      List<String> included,
      boolean clustered) {
    /** What holds of this index and of another shard's, if that is on the same columns. */
    Optional<Index> sharedWith(Index other) {
      return columns.equals(other.columns) && method.equals(other.method)
          ? Optional.of(
              new Index(
                  columns,
                  unique && other.unique,
                  method,
                  keepIf(included, other.included::contains),
                  clustered && other.clustered))
          : Optional.empty();
    }
  }

  final String name;
  final Origin origin;
  final List<Field> columns = new ArrayList<>();
  final List<String> primaryKey = new ArrayList<>();
  final List<Reference> foreignKeys = new ArrayList<>();

  final Set<Index> indexes = new LinkedHashSet<>();

  /** The names of the indexes that have a condition, an expression or a part of a value. */
  final Set<String> otherIndexes = new LinkedHashSet<>();

  /** As a cluster state has them, but with all values as text. */
  final List<ObjectNode> partitions = new ArrayList<>();

  /** Where the rows are: nowhere, in one source, or in one for each shard. */
  final List<ObjectNode> sources = new ArrayList<>();

  Declaration(String name) {
    this(name, Origin.FILES);
  }

  Declaration(String name, Origin origin) {
    this.name = name;
    this.origin = origin;
  }

  /** Whether values of these columns can be compared. */
  boolean canBeKey(List<String> names) {
    return columns.stream()
        .allMatch(
            column ->
                column.type.hasEquality()
                    || names.stream().noneMatch(name -> Names.same(name, column.name)));
  }

  /** An index that is not a plain one is given with no columns. */
  void addIndex(String indexName, Index index) {
    List<String> names = index.columns;
    if (names.isEmpty()) {
      otherIndexes.add(indexName);
    } else {
      indexes.add(
          new Index(
              names.stream().distinct().toList(),
              index.unique && canBeKey(names),
              index.method,
              index.included.stream().distinct().filter(own -> !names.contains(own)).toList(),
              index.clustered));
    }
  }
}
