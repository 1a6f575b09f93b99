package dev.shardplan.embedded;

import dev.shardplan.algebra.InvalidInputException;
import java.util.Iterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** An open source. Whatever goes wrong in it is reported with the table and shard. */
final class SourceRows extends Spliterators.AbstractSpliterator<@Nullable Object[]> {
  private final String place;
  private final int width;
  private final Iterator<@Nullable Object[]> rows;

  private SourceRows(String place, int width, Iterator<@Nullable Object[]> rows) {
    super(Long.MAX_VALUE, ORDERED);
    this.place = place;
    this.width = width;
    this.rows = rows;
  }

  /** The stream must be closed. A row is valid only until the next is read. */
  static Stream<@Nullable Object[]> open(
      String place, int width, Supplier<Stream<@Nullable Object[]>> source) {
    return of(place, width, opening(place, source));
  }

  /** What a source gives when it is opened. */
  static <T> T opening(String place, Supplier<T> source) {
    try {
      return source.get();
    } catch (RuntimeException e) {
      throw located(place, e);
    }
  }

  static Stream<@Nullable Object[]> of(String place, int width, Stream<@Nullable Object[]> opened) {

    return StreamSupport.stream(
            () -> new SourceRows(place, width, opened.iterator()), ORDERED, false)
        .onClose(
            () -> {
              try {
                opened.close();
              } catch (RuntimeException e) {
                throw located(place, e);
              }
            });
  }

  @Override
  public boolean tryAdvance(Consumer<? super @Nullable Object[]> action) {
    @Nullable Object[] row;
    try {
      if (!rows.hasNext()) {
        return false;
      }
      row = rows.next();
      if (row.length != width) {
        throw new InvalidDataException("a row has " + row.length + " values, not " + width);
      }
    } catch (RuntimeException e) {
      throw located(place, e);
    }
    // Outside the try: what fails further on in the query is not the source's fault.
    action.accept(row);
    return true;
  }

  private static RuntimeException located(String place, RuntimeException fault) {
    if (Thread.currentThread().isInterrupted()) {
      // However a source reports it, this is no fault of the source.
      return RowStreams.interrupted();
    }
    return fault instanceof InvalidInputException invalid
        ? invalid.inside(place)
        : new SourceException(place, fault);
  }
}
