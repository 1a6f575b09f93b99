package dev.shardplan.sql.tree;

import dev.shardplan.algebra.logical.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that changes what is stored. */
public sealed interface Modification extends ParsedStatement.Body {
  Place place();

  /** What a message calls it. */
  String verb();

  /** An INSERT. DEFAULT VALUES is one row of no values. */
  record Insert(
      Place place, List<Query.Named> with, FromItem.Table table, List<Name> columns, Query rows)
      implements Modification {
    @Override
    public String verb() {
      return "INSERT";
    }
  }

  /**
   * An UPDATE or, with no settings, a DELETE.
   *
   * @param others the items of FROM or USING
   */
  record Change(
      Place place,
      List<Query.Named> with,
      Target target,
      List<Setting> settings,
      List<FromItem> others,
      @Nullable Expr where)
      implements Modification {
    @Override
    public String verb() {
      return settings.isEmpty() ? "DELETE" : "UPDATE";
    }
  }

  /** A CREATE TABLE AS, perhaps with names for its first columns. */
  record CreateTable(
      Place place, List<Name> path, List<Name> columns, Query rows, Destination destination)
      implements Modification {
    @Override
    public String verb() {
      return "CREATE TABLE";
    }
  }

  /** The table whose rows are changed. */
  record Target(FromItem.Table table, @Nullable Name alias) {}

  /** An item of SET: a value for each column, or one subquery for all. */
  record Setting(Place place, List<Name> columns, List<Expr> values) {}
}
