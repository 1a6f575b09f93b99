package dev.shardplan.benchmarks.spark;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DuckDB over the same files, so that a fast plan with wrong rows cannot pass unseen. */
final class Answers implements AutoCloseable {
  /** DuckDB divides decimals as doubles. Rounding twice keeps its noise from tipping a half. */
  private static final MathContext SURE_DIGITS = new MathContext(13);

  private static final MathContext COMPARED_DIGITS = new MathContext(9);

  private static final int MOST_SHOWN = 5;

  private final Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");

  Answers(Path folder, List<String> tables) throws SQLException {
    try (Statement statement = duckDb.createStatement()) {
      statement.execute(
          "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
      // A quotient that is exactly a half, such as 23 / 40 = 0.575, is a little less as a double.
      statement.execute(
          "CREATE MACRO round(x, places := 0) AS system.main.round(CAST(x AS DECIMAL(38, 12)), places)");
      for (String table : tables) {
        statement.execute(
            "CREATE VIEW "
                + table
                + " AS FROM "
                + ParquetTables.quoted(folder.resolve(table + ".parquet")));
      }
    }
  }

  /** Whether these are the query's rows, in any order. Some that differ go to standard error. */
  boolean match(String sql, List<List<@Nullable Object>> rows) throws SQLException {
    List<List<@Nullable Object>> expected = new ArrayList<>();
    try (Statement statement = duckDb.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getObject(i));
        }
        expected.add(row);
      }
    }
    return agree(rows, expected);
  }

  static boolean agree(List<List<@Nullable Object>> rows, List<List<@Nullable Object>> expected) {
    Multiset<String> theirs = ImmutableMultiset.copyOf(Lists.transform(expected, Answers::text));
    Multiset<String> ours = ImmutableMultiset.copyOf(Lists.transform(rows, Answers::text));
    show("Only ours: ", Multisets.difference(ours, theirs));
    show("Only expected: ", Multisets.difference(theirs, ours));
    return ours.equals(theirs);
  }

  private static void show(String label, Multiset<String> rows) {
    rows.stream().limit(MOST_SHOWN).forEach(row -> System.err.println(label + row));
  }

  private static String text(List<@Nullable Object> row) {
    return Lists.transform(
            row,
            value ->
                value instanceof Number number
                    ? new BigDecimal(number.toString())
                        .round(SURE_DIGITS)
                        .round(COMPARED_DIGITS)
                        .stripTrailingZeros()
                        .toPlainString()
                    : String.valueOf(value))
        .toString();
  }

  @Override
  public void close() throws SQLException {
    duckDb.close();
  }
}
