package dev.shardplan.embedded;

import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.TableCall;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a table function. A row of the output is the input's, then the value and its position. */
final class Generation {
  private final TableCall call;
  private final UnaryOperator<@Nullable Object[]> arguments;

  Generation(TableCall call, Layout input) {
    this.call = call;
    this.arguments = input.computing(call.arguments());
  }

  /** Each value is computed when it is wanted, so a limit can end a long series. */
  @SuppressWarnings("StreamToIterable") // inTurn asks for one iterator.
  Stream<Row> rows(Stream<Row> input) {
    return RowStreams.inTurn(input::iterator, this::rowsFor).onClose(input::close);
  }

  private Stream<Row> rowsFor(Row row) {
    Iterator<? extends @Nullable Object> values =
        call.function()
            .body()
            .apply(new Arguments(arguments.apply(row.values()), call.arguments()));
    int width = row.values().length;
    if (call.isOuter() && !values.hasNext()) {
      return Stream.of(row.with(Arrays.copyOf(row.values(), width + 2)));
    }
    return Streams.mapWithIndex(
        Streams.stream(values),
        (value, index) -> {
          RowStreams.checkInterrupt();
          @Nullable Object[] longer = Arrays.copyOf(row.values(), width + 2);
          longer[width] = value;
          longer[width + 1] = index + 1;
          return row.with(longer);
        });
  }
}
