package dev.shardplan.embedded;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a row: a fixed number for each type, NULL or not, and for text its UTF-8. */
final class RowWidth {

  private final long fixed;
  private final int[] varying;

  RowWidth(List<Column> columns) {
    fixed = columns.stream().mapToLong(column -> column.type().fixedBytes()).sum();
    varying =
        IntStream.range(0, columns.size())
            .filter(
                i -> columns.get(i).type().isText() || columns.get(i).type().equals(Type.OPAQUE))
            .toArray();
  }

  long of(@Nullable Object[] row) {
    long bytes = fixed;
    for (int position : varying) {
      if (row[position] instanceof String text) {
        bytes += utf8Length(text);
      } else if (row[position] instanceof KeyFilters.KeyFilter filter) {
        bytes += filter.bytes();
      }
    }
    return bytes;
  }

  /** Guava's refuses half a surrogate pair, and counting must never end a query. */
  private static long utf8Length(String text) {
    long bytes = text.length();
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit >= 0x80) {
        bytes += unit < 0x800 || Character.isSurrogate(unit) ? 1 : 2;
      }
    }
    return bytes;
  }
}
