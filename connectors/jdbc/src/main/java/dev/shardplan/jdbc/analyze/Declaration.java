package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;

/** What one source says of a table, before any statistics. */
final class Declaration {
  /**
   * A column.
   *
   * @param isGuessed whether the type was found in the data, and is to follow it
   */
  record Field(String name, Type type, boolean nullable, boolean isGuessed)
      implements Table.Attribute {
    Field(String name, Type type, boolean nullable) {
      this(name, type, nullable, false);
    }
  }

  /** A foreign key. With no referenced columns, it refers to the primary key. */
  record Reference(List<String> columns, String table, List<String> referenced) {}

  final String name;
  final List<Field> columns = new ArrayList<>();
  final List<String> primaryKey = new ArrayList<>();
  final List<Reference> foreignKeys = new ArrayList<>();

  /** Where the rows are: nowhere, in one source, or in one for each shard. */
  final List<ObjectNode> sources = new ArrayList<>();

  Declaration(String name) {
    this.name = name;
  }
}
