package dev.shardplan.conformance.random;

import dev.shardplan.conformance.Reference;
import java.net.URL;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A PostgreSQL that settles the queries on which DuckDB fails or differs. */
final class Referee {
  private static final String URL = System.getProperty("shardplan.referee");

  private Referee() {}

  static boolean isNamed() {
    return URL != null;
  }

  static Reference connect() throws SQLException {
    return new Reference(DriverManager.getConnection(URL));
  }

  /**
   * PostgreSQL refuses a full join that equates nothing of one input with the other. This gives the
   * condition such an equality, which is always 0 = 0, in a comment that only {@link #restate}
   * opens.
   */
  static String fullJoinCondition(String condition, Value left, Value right) {
    return "/*referee num_nulls(%s) / 2 = num_nulls(%s) / 2 AND*/ (%s)"
        .formatted(left.sql(), right.sql(), condition);
  }

  static String restate(String sql) {
    return sql.replaceAll("/\\*referee (.*?)\\*/", "$1");
  }
}
