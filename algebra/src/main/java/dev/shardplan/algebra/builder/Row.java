package dev.shardplan.algebra.builder;

import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.EvaluationException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of a result, or the row that a lambda sees. Rows are equal if their values are. */
public final class Row {
  private final Header header;
  private final @Nullable Object[] values;

  Row(Header header, @Nullable Object[] values) {
    this.header = header;
    this.values = values;
  }

  public Header header() {
    return header;
  }

  /** The field's value, which must not be NULL. */
  public <T> T get(Field<T> field) {
    T value = orNull(field);
    if (value == null) {
      throw new EvaluationException(
          "the field "
              + field
              + " is NULL here; read it with orNull, or into a class that can be null");
    }
    return value;
  }

  public <T> @Nullable T orNull(Field<T> field) {
    return field.type().fromSql(values[header.positionOf(field)]);
  }

  /** All values, in the classes that their SQL types name. */
  public List<@Nullable Object> values() {
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.deepEquals(values, row.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }

  @Override
  public String toString() {
    List<String> names = header.names();
    return IntStream.range(0, values.length)
        .mapToObj(i -> names.get(i) + "=" + values[i])
        .collect(joining(", ", "{", "}"));
  }
}
