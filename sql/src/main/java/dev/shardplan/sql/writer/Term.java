package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * A written value.
 *
 * @param type its type in the database: DuckDB's decimals have digits where ours have no limit
 */
record Term(SqlText sql, Type type) {
  static SqlText list(List<Term> terms) {
    return SqlText.join(", ", mapAll(terms, Term::sql));
  }

  /** The most digits before the point of an integer or a limited decimal. */
  int wholeDigits() {
    return type.wholeDigits();
  }
}
