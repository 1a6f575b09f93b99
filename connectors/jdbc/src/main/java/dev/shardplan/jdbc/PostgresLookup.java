package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.CaseFolding;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Conditions for the indexes and partitions of columns that are not compared as they are stored:
 * padded or collated text, citext, and instants that are declared as timestamps.
 *
 * @param columns the stored column for each declared one
 * @param foldedAlike letters that the server puts in lower case just as we do
 */
record PostgresLookup(List<StoredColumn> columns, List<Type> declared, Set<String> foldedAlike)
    implements StoredTable.Lookup {
  private static final int MOST_SPELLINGS = 4096;

  /** What each text of a list adds to that. */
  private static final int SPELLINGS_PER_TEXT = 64;

  /**
   * All that fold to ASCII, and the capitals of Latin-1. What citext makes of them rests on the
   * database's locale: Turkish has another small I, and C leaves all but ASCII alone.
   */
  private static final String LETTERS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZ\u0130\u212AÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞ";

  static PostgresLookup of(Connection connection, List<StoredColumn> columns, List<Type> declared)
      throws SQLException {
    if (!declared.contains(Type.CITEXT)) {
      return new PostgresLookup(columns, declared, Set.of());
    }
    List<String> alike =
        Queries.list(
            connection,
            SqlText.of(
                "SELECT letter FROM unnest(regexp_split_to_array(%s, ''), regexp_split_to_array(%s, ''))"
                    + " AS pairs(letter, folded) WHERE lower(letter) = folded",
                SqlText.parameter(LETTERS), SqlText.parameter(new Citext(LETTERS).folded())),
            row -> row.getString(1));
    return new PostgresLookup(columns, declared, Set.copyOf(alike));
  }

  @Override
  public Optional<SqlText> narrow(int position, Comparator comparator, List<Object> values) {
    StoredColumn column = columns.get(position);
    PostgresType stored = (PostgresType) column.type();
    Type type = declared.get(position);
    SqlText name = SqlText.name(column.name());
    if (type.equals(Type.TIMESTAMP) && stored.type().equals(Type.TIMESTAMPTZ)) {
      // The session reads these in UTC.
      return Optional.of(
          SqlText.of(
              "%s " + comparator.symbol() + " ANY (%s)",
              name,
              array(mapAll(values, type::toText))));
    }
    if (comparator != Comparator.EQ) {
      return Optional.empty();
    }
    if (stored.type().equals(Type.CITEXT) && (type.isText() || type.equals(Type.CITEXT))) {
      return (type.isText() ? Optional.of(mapAll(values, type::toText)) : spellings(values))
          .map(
              texts ->
                  SqlText.of(
                      "%s OPERATOR(%s.=) ANY (%s)",
                      name, SqlText.name(stored.schema()), array(texts)));
    }
    boolean isConverted = column.isCollated() || stored.type().kind() == Type.Kind.CHAR;
    return type.isText() && stored.type().isText() && isConverted
        ? Optional.of(SqlText.of("%s = ANY (%s)", name, array(mapAll(values, type::toText))))
        : Optional.empty();
  }

  /** A constant without a cast, which takes the column's type. */
  private static SqlText array(List<String> texts) {
    return SqlText.parameter(Type.arrayOf(Type.VARCHAR).toText(texts));
  }

  /** For each text that we find equal to one of these, a text that the server finds equal to it. */
  private Optional<List<String>> spellings(List<Object> values) {
    List<String> spellings = new ArrayList<>();
    for (Object value : values) {
      List<List<String>> choices =
          mapAll(
              CaseFolding.lettersOf((Citext) value),
              letter ->
                  concat(
                      List.of(letter),
                      keepIf(
                          CaseFolding.variantsOf(letter), other -> !foldedAlike.contains(other))));
      if (choices.stream().mapToLong(List::size).reduce(1, LongMath::saturatedMultiply)
          > MOST_SPELLINGS + (long) SPELLINGS_PER_TEXT * values.size() - spellings.size()) {
        return Optional.empty();
      }
      Lists.cartesianProduct(choices).forEach(letters -> spellings.add(String.join("", letters)));
    }
    return Optional.of(spellings);
  }
}
