package dev.shardplan.sql.tree;

import dev.shardplan.algebra.UnsupportedQueryException;
import java.util.Set;

/**
 * A whole statement.
 *
 * @param loneNames the names that stand alone or, as {@link #starOf} gives them, before a star, and
 *     so may mean a table's whole row
 */
public record ParsedStatement(Body body, Set<String> loneNames) {
  /** A query or a write. */
  public sealed interface Body permits Query, Modification {}

  public static String starOf(String table) {
    return table + "*";
  }

  /** The body, for a reader that takes no write. */
  public Query query() {
    if (body instanceof Modification write) {
      throw new UnsupportedQueryException(write.verb() + ", where a query is expected,")
          .at(write.place().get());
    }
    return (Query) body;
  }
}
