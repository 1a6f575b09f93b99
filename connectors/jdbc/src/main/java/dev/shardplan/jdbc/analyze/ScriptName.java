package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.Names;

/** The name of a table, view or type, as a script writes it. */
record ScriptName(String schema, String name, boolean isQuoted) {
  /** This name under the schema, unless it has its own. */
  ScriptName under(String other) {
    return schema.isEmpty() ? new ScriptName(other, name, isQuoted) : this;
  }

  /** Equal for the names of one thing. Quotes keep "Users" apart from users. */
  String key() {
    return SqlNames.qualified(Names.fold(schema), isQuoted ? name : Names.fold(name));
  }

  @Override
  public String toString() {
    return SqlNames.qualified(schema, name);
  }
}
