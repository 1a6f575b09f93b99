package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;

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

  final String name;
  final Origin origin;
  final List<Field> columns = new ArrayList<>();
  final List<String> primaryKey = new ArrayList<>();
  final List<Reference> foreignKeys = new ArrayList<>();

  /** Where the rows are: nowhere, in one source, or in one for each shard. */
  final List<ObjectNode> sources = new ArrayList<>();

  Declaration(String name) {
    this(name, Origin.FILES);
  }

  Declaration(String name, Origin origin) {
    this.name = name;
    this.origin = origin;
  }
}
