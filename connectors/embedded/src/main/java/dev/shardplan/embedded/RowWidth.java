package dev.shardplan.embedded;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a row: a fixed number for each type, NULL or not, and what a value needs beyond. */
final class RowWidth {
  private final Type[] types;
  private final long fixed;
  private final int[] varying;

  RowWidth(List<Column> columns) {
    types = columns.stream().map(Column::type).toArray(Type[]::new);
    fixed = Arrays.stream(types).mapToLong(Type::fixedBytes).sum();
    varying =
        IntStream.range(0, types.length)
            .filter(i -> types[i].hasVaryingWidth() || !types[i].isOrdered())
            .toArray();
  }

  long of(@Nullable Object[] row) {
    long bytes = fixed;
    for (int position : varying) {
      Object value = row[position];
      if (value instanceof KeyFilters.KeyFilter filter) {
        bytes += filter.bytes();
      } else if (value != null) {
        bytes += types[position].bytes(value) - types[position].fixedBytes();
      }
    }
    return bytes;
  }
}
