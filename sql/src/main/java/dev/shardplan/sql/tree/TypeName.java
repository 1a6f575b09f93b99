package dev.shardplan.sql.tree;

import java.util.List;

/**
 * A type as it is written.
 *
 * @param rest the words and the size after the name, in lower case
 * @param fields those of an interval, such as {@code day to second}
 */
public record TypeName(List<Name> path, String rest, String fields, int dimensions) {
  public TypeName array() {
    return new TypeName(path, rest, fields, dimensions + 1);
  }
}
