package dev.shardplan.jdbc;

import dev.shardplan.algebra.ShardplanException;
import java.sql.SQLException;

/** A file or a database could not give all of its rows. The message names it and the cause. */
public final class UnreadableSourceException extends ShardplanException {
  private static final long serialVersionUID = 1;

  UnreadableSourceException(String place, String problem, Throwable cause) {
    // The problem may name the very file, or one in the folder.
    super(problem.startsWith(place) ? problem : place + ": " + problem, cause);
  }

  UnreadableSourceException(String place, SQLException cause) {
    this(place, String.valueOf(cause.getMessage()), cause);
  }
}
