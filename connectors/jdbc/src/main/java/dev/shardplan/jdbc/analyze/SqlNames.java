package dev.shardplan.jdbc.analyze;

import java.util.List;

/** The names that a database's tables have in a cluster state. */
final class SqlNames {
  private SqlNames() {}

  /** What is in the usual schema goes by its own name. */
  static String qualified(String schema, String name) {
    return List.of("", "public", "main").contains(schema) ? name : schema + "." + name;
  }
}
