package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A file, or a table of a database. Its text form names it in messages. */
interface Storage {
  /** Finds the declared columns among those that are there now. */
  StoredTable inspect(Connection connection, List<Table.Attribute> columns) throws SQLException;
}
