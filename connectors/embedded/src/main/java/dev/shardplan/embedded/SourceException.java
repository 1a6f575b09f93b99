package dev.shardplan.embedded;

import dev.shardplan.algebra.ShardplanException;

/** A source could not give its rows: a file is missing, or a shard is dead. */
public final class SourceException extends ShardplanException {
  private static final long serialVersionUID = 1;

  SourceException(String place, Throwable cause) {
    super(place + ": " + describe(cause), cause);
  }

  private static String describe(Throwable cause) {
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }
}
