package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.SqlText;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a result's rows into Shardplan's values. No driver's conversion is used, since those round,
 * pass through the JVM's time zone, and take infinity for a date.
 *
 * @param positions where each of the result's columns goes in a row of the given width
 */
record RowReader(List<Column> columns, List<Integer> positions, int width) {
  /** Gives rows with just these columns. */
  static RowReader of(List<Column> columns) {
    return new RowReader(
        columns, IntStream.range(0, columns.size()).boxed().toList(), columns.size());
  }

  Type type(int column) {
    return columns.get(column).type();
  }

  /** Names for the result's columns, by which an enclosing query can read them. */
  List<SqlText> names() {
    return IntStream.range(0, columns.size()).mapToObj(i -> SqlText.name("r" + i)).toList();
  }

  /** Whether a column's values depend on the type that is stored. */
  boolean hasOpaque() {
    return mapAll(columns, Column::type).contains(Type.OPAQUE);
  }

  /** This reader for a result whose columns have these types. */
  RowReader resolved(List<? extends StoredType> stored) {
    return new RowReader(
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    type(i).equals(Type.OPAQUE)
                        ? new Column(columns.get(i).name(), stored.get(i).typeOfOpaque())
                        : columns.get(i))
            .toList(),
        positions,
        width);
  }

  /** The values of rows that come as text. */
  Session.Cursor<@Nullable Object[]> over(Session.Cursor<@Nullable String[]> texts) {
    return new Session.Cursor<>() {
      @Override
      public @Nullable Object @Nullable [] next() throws SQLException {
        @Nullable String[] cells = texts.next();
        return cells == null ? null : read(cells);
      }

      @Override
      public void close() {
        texts.close();
      }
    };
  }

  private @Nullable Object[] read(@Nullable String[] cells) throws SQLException {
    @Nullable Object[] row = new Object[width];
    for (int i = 0; i < columns.size(); i++) {
      String cell = cells[i];
      row[positions.get(i)] = cell == null ? null : fromText(i, cell);
    }
    return row;
  }

  Object fromText(int column, String text) throws SQLException {
    Type type = type(column);
    Object plain = StandardText.read(text, type);
    if (plain != null) {
      return plain;
    }

    try {
      Object value = type.fromText(text);
      return type.isNested() ? unpadded(value, type) : value;
    } catch (EvaluationException e) {
      throw unfit(column, String.valueOf(e.getMessage()));
    }
  }

  SQLException unfit(int column, String problem) {
    return new SQLDataException("column " + columns.get(column).name() + ": " + problem, "22000");
  }

  /** PostgreSQL pads a char(n) inside a composite, where no cast reaches it. */
  private static Object unpadded(Object value, Type type) {
    if (type.kind() == Type.Kind.CHAR) {
      return CharMatcher.is(' ').trimTrailingFrom((String) value);
    }
    if (type.kind() == Type.Kind.MAP || !type.contains(part -> part.kind() == Type.Kind.CHAR)) {
      return value;
    }
    boolean isStruct = type.kind() == Type.Kind.STRUCT;
    List<@Nullable Object> parts = new ArrayList<>();
    for (Object part : isStruct ? ((Struct) value).values() : (List<?>) value) {
      Type partType = type.fields().get(isStruct ? parts.size() : 0).type();
      parts.add(part == null ? null : unpadded(part, partType));
    }
    return isStruct ? new Struct(parts) : Collections.unmodifiableList(parts);
  }
}
