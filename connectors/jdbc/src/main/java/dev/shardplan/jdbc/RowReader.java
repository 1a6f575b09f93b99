package dev.shardplan.jdbc;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGInterval;

/**
 * Turns a result's rows into Shardplan's values. Dates and times never pass through a time zone.
 *
 * @param positions where each of the result's columns goes in a row of the given width
 */
record RowReader(List<Column> columns, List<Integer> positions, int width)
    implements Queries.Reader<@Nullable Object[]> {
  /** Gives rows with just these columns. */
  static RowReader of(List<Column> columns) {
    return new RowReader(
        columns, IntStream.range(0, columns.size()).boxed().toList(), columns.size());
  }

  @Override
  public @Nullable Object[] read(ResultSet result) throws SQLException {
    @Nullable Object[] row = new Object[width];
    for (int i = 0; i < columns.size(); i++) {
      row[positions.get(i)] = read(result, i + 1, columns.get(i).type());
    }
    return row;
  }

  private static @Nullable Object read(ResultSet result, int index, Type type) throws SQLException {
    Object value =
        switch (type.kind()) {
          // Asked for the class, DuckDB's driver goes through the Julian calendar before 1583.
          case DATE ->
              result.getObject(index) instanceof LocalDate date
                  ? date
                  : result.getObject(index, LocalDate.class);
          case TIMESTAMP -> result.getObject(index, LocalDateTime.class);
          default -> result.getObject(index);
        };
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    if (value instanceof BigInteger whole) {
      return new BigDecimal(whole);
    }
    if (value instanceof Blob blob) {
      return blob.getBytes(1, Math.toIntExact(blob.length()));
    }
    if (value instanceof PGInterval span) {
      long seconds = span.getHours() * 3600L + span.getMinutes() * 60L + span.getWholeSeconds();
      return new Interval(
          span.getYears() * 12 + span.getMonths(),
          span.getDays(),
          seconds * Interval.MICROS_PER_SECOND + span.getMicroSeconds());
    }
    return value instanceof String text ? fromText(text, type) : value;
  }

  /** What DuckDB has no type for arrives as text. */
  static Object fromText(String text, Type type) {
    return type.isText() ? text : Casts.cast(text, type.unlimited());
  }

  /** The values of rows that come as text. */
  Session.Cursor<@Nullable Object[]> over(Session.Cursor<@Nullable String[]> texts) {
    return new Session.Cursor<>() {
      @Override
      public @Nullable Object @Nullable [] next() throws SQLException {
        @Nullable String[] cells = texts.next();
        if (cells == null) {
          return null;
        }
        @Nullable Object[] row = new Object[width];
        for (int i = 0; i < columns.size(); i++) {
          String cell = cells[i];
          row[positions.get(i)] = cell == null ? null : fromText(cell, columns.get(i).type());
        }
        return row;
      }

      @Override
      public void close() {
        texts.close();
      }
    };
  }
}
