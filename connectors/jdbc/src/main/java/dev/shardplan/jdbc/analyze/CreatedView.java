package dev.shardplan.jdbc.analyze;

import java.util.List;

/**
 * A view of a script, materialized or not.
 *
 * @param columns the list of their names with its parentheses, if there is one
 * @param schema where the bare names of its query are looked for first
 */
record CreatedView(
    ScriptName name,
    List<Token> query,
    List<Token> columns,
    boolean isRecursive,
    String schema,
    boolean isMySql) {
  /** From the name on. */
  static CreatedView read(Clause statement, boolean isRecursive, String schema, boolean isMySql) {
    ScriptName name = statement.qualifiedName().under(schema);
    List<Token> columns = statement.until("AS").until("WITH", "USING", "TABLESPACE").rest();
    if (!statement.take("AS")) {
      throw statement.expected("AS and the view's query");
    }
    List<Token> query = statement.rest();
    for (; !statement.isEmpty(); statement.next()) {
      List<Token> tail = statement.rest();
      if (tail.size() <= 4
          && tail.get(0).is("WITH")
          && tail.get(tail.size() - 1).isAny("DATA", "OPTION")) {
        query = query.subList(0, query.size() - tail.size());
      }
    }
    return new CreatedView(name, query, columns, isRecursive, schema, isMySql);
  }
}
