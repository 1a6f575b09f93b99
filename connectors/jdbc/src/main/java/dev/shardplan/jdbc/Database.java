package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.SQLException;

/** Where SQL runs. Two are equal if one connection reaches the tables of both. */
interface Database {
  Dialect dialect();

  /** A connection that only reads, and that streams its results. */
  Connection connect() throws SQLException;

  /** The cause of a query's failure, in words for the user. */
  default String explain(SQLException failure, SqlText query) {
    return String.valueOf(failure.getMessage());
  }
}
