package dev.shardplan.sql.tree;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import java.util.List;

/** An identifier, without its quotes. */
public record Name(String written, boolean isQuoted) {
  /** What it names: a quoted one as it is written, and any other in lower case. */
  public String text() {
    return isQuoted ? written : Names.fold(written);
  }

  /** A dotted name. */
  public static String text(List<Name> path) {
    return path.size() == 1 ? path.get(0).text() : String.join(".", mapAll(path, Name::text));
  }

  public static Name last(List<Name> path) {
    return path.get(path.size() - 1);
  }
}
