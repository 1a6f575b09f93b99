package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A file, or a table of a database. Its text form names it in messages. */
interface Storage {
  /** Finds the declared columns among those that are there now. */
  StoredTable inspect(Connection connection, List<Table.Attribute> columns) throws SQLException;

  /** Without parts that are known to hold no row which passes the scan's filters. */
  default Storage narrowed(ScanRequest scan, List<Table.Attribute> columns) {
    return this;
  }

  /** With just the parts that are there now, however often it is read. */
  default Storage current() {
    return this;
  }
}
