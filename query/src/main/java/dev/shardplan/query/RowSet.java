package dev.shardplan.query;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.builder.Header;
import dev.shardplan.algebra.builder.Row;
import java.util.stream.Stream;

/** A query's rows, in their order, to be streamed or queried any number of times. */
public record RowSet(Header header, ImmutableList<Row> rows) {
  public int size() {
    return rows.size();
  }

  public Stream<Row> stream() {
    return rows.stream();
  }

  /** The rows as records, whose components name the fields. */
  public <R extends Record> Stream<R> stream(Class<R> shape) {
    return stream().map(header.mapperTo(shape));
  }
}
