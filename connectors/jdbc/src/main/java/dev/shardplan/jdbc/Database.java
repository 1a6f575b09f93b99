package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.sql.SQLException;
import java.util.List;

/** Where SQL runs. Two are equal if one connection reaches the tables of both. */
interface Database {
  Dialect dialect();

  /** The databases that this one's address stands for, in the order to try them. */
  default List<Database> copies() {
    return List.of(this);
  }

  /** A session that only reads, and that streams its results. */
  Session open() throws SQLException;

  /** A query's failure, with its cause in words for the user and without any whole row. */
  UnreadableSourceException failure(String place, SQLException failure, SqlText query);
}
