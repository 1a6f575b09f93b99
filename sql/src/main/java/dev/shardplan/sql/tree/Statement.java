package dev.shardplan.sql.tree;

import java.util.Set;

/**
 * A whole query.
 *
 * @param loneNames the names that stand alone or, as {@link #starOf} gives them, before a star, and
 *     so may mean a table's whole row
 */
public record Statement(Query query, Set<String> loneNames) {
  public static String starOf(String table) {
    return table + "*";
  }
}
