package dev.shardplan.embedded;

import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** What the operators need of streams beyond their own methods. */
final class RowStreams {
  private RowStreams() {}

  /** Takes every row, and closes the stream whatever happens. */
  static void drain(Stream<Row> rows, Consumer<Row> action) {
    try (rows) {
      rows.forEachOrdered(action);
    }
  }

  static PerMachine<List<@Nullable Object[]>> collect(Stream<Row> rows) {
    PerMachine<List<@Nullable Object[]>> held = new PerMachine<>(ArrayList::new);
    drain(rows, row -> held.on(row.machine()).add(row.values()));
    return held;
  }

  /** The rows of one stream, then those of another that is made only when the first has ended. */
  static Stream<Row> followedBy(Stream<Row> first, Supplier<Stream<Row>> second) {
    return inTurn(List.<Supplier<Stream<Row>>>of(() -> first, second), Supplier::get);
  }

  /**
   * Opens, reads and closes one part after another. {@link Stream#flatMap} would do the same, but
   * buffers a whole part when a limit asks for one row at a time.
   */
  static <P> Stream<Row> inTurn(Iterable<P> parts, Function<P, Stream<Row>> open) {
    Sequence sequence = new Sequence(Iterators.transform(parts.iterator(), open::apply));
    return StreamSupport.stream(sequence, false).onClose(sequence::close);
  }

  private static final class Sequence extends Spliterators.AbstractSpliterator<Row> {
    private final Iterator<Stream<Row>> parts;
    private Stream<Row> current = Stream.empty();
    private Spliterator<Row> rest = Spliterators.emptySpliterator();

    Sequence(Iterator<Stream<Row>> parts) {
      super(Long.MAX_VALUE, ORDERED);
      this.parts = parts;
    }

    @Override
    public boolean tryAdvance(Consumer<? super Row> action) {
      while (!rest.tryAdvance(action)) {
        if (!openNext()) {
          return false;
        }
      }
      return true;
    }

    @Override
    public void forEachRemaining(Consumer<? super Row> action) {
      do {
        rest.forEachRemaining(action);
      } while (openNext());
    }

    private boolean openNext() {
      close();
      if (!parts.hasNext()) {
        return false;
      }
      current = parts.next();
      rest = current.spliterator();
      return true;
    }

    void close() {
      Stream<Row> ended = current;
      current = Stream.empty();
      rest = Spliterators.emptySpliterator();
      ended.close();
    }
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  static CancellationException interrupted() {
    return new CancellationException("the query's thread was interrupted");
  }
}
