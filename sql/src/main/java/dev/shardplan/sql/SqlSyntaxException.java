package dev.shardplan.sql;

import dev.shardplan.algebra.InvalidQueryException;

/** Text that is not SQL. The message names the line and the column. */
public final class SqlSyntaxException extends InvalidQueryException {
  private static final long serialVersionUID = 1;

  SqlSyntaxException(String problem) {
    super(problem);
  }
}
