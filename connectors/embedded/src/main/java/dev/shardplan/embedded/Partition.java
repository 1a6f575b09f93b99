package dev.shardplan.embedded;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The sorted rows of one partition of a window, and their frames. Ends are exclusive. */
final class Partition {
  private final List<@Nullable Object[]> rows;
  private final List<SortKey> order;
  private final Layout layout;

  /** The group of tied rows that each row is in. */
  private final int[] groupOf;

  /** The first row of each group, and then the partition's size. */
  private final int[] groupStarts;

  /** Sorts the rows in place. */
  Partition(List<@Nullable Object[]> rows, List<SortKey> order, Layout layout) {
    Comparator<@Nullable Object[]> comparator = layout.order(order);
    rows.sort(comparator);
    this.rows = rows;
    this.order = order;
    this.layout = layout;
    this.groupOf = new int[rows.size()];
    int[] starts = new int[rows.size() + 1];
    int group = 0;
    for (int row = 1; row < rows.size(); row++) {
      if (comparator.compare(rows.get(row - 1), rows.get(row)) != 0) {
        starts[++group] = row;
      }
      groupOf[row] = group;
    }
    starts[group + 1] = rows.size();
    this.groupStarts = Arrays.copyOf(starts, group + 2);
  }

  int size() {
    return rows.size();
  }

  @Nullable Object[] row(int row) {
    return rows.get(row);
  }

  int frameStart(int row, Frame frame) {
    return edge(row, frame.unit(), frame.start(), 0);
  }

  /** Never before the start, so that an empty frame has no length. */
  int frameEnd(int row, Frame frame) {
    return Math.max(frameStart(row, frame), edge(row, frame.unit(), frame.end(), 1));
  }

  /** The rows of a frame that are not excluded, as pairs of a start and an end. */
  int[] frameParts(int row, Frame frame) {
    int start = frameStart(row, frame);
    int end = frameEnd(row, frame);
    int peersStart = groupStarts[groupOf[row]];
    int peersEnd = groupStarts[groupOf[row] + 1];
    int[] parts =
        switch (frame.exclusion()) {
          case NO_OTHERS -> new int[] {start, end};
          case CURRENT_ROW -> new int[] {start, row, row + 1, end};
          case GROUP -> new int[] {start, peersStart, peersEnd, end};
          case TIES -> new int[] {start, peersStart, row, row + 1, peersEnd, end};
        };
    Arrays.setAll(parts, i -> Ints.constrainToRange(parts[i], start, end));
    return parts;
  }

  /** The first row that a bound names if {@code past} is 0, the one after the last if it is 1. */
  private int edge(int row, Frame.Unit unit, Frame.Bound bound, int past) {
    if (bound.direction() == Frame.Direction.UNBOUNDED_PRECEDING) {
      return 0;
    }
    if (bound.direction() == Frame.Direction.UNBOUNDED_FOLLOWING) {
      return size();
    }
    Object offset = bound.offset();
    int sign = bound.direction() == Frame.Direction.PRECEDING ? -1 : 1;
    if (unit == Frame.Unit.RANGE && offset != null) {
      return rangeEdge(row, offset, sign, past);
    }
    long steps = offset == null ? 0 : sign * Math.min((Long) offset, size() + 1L);
    return unit == Frame.Unit.ROWS
        ? clamp(row + steps + past, size())
        : groupStarts[clamp(groupOf[row] + steps + past, groupStarts.length - 1)];
  }

  private static int clamp(long value, int most) {
    return (int) Math.max(0, Math.min(value, most));
  }

  private int rangeEdge(int row, Object offset, int sign, int past) {
    SortKey key = order.get(0);
    int position = layout.positionOf(key.column());
    Object own = measurable(rows.get(row)[position]);
    Object target =
        own == null
            ? null
            : shifted(own, key.column().type(), offset, key.descending() ? -sign : sign);
    int low = 0;
    int high = size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Integer.signum(Layout.compare(key, measurable(rows.get(middle)[position]), target))
          < past) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static @Nullable Object measurable(@Nullable Object value) {
    return value instanceof LocalDate date ? date.atStartOfDay() : value;
  }

  private static Object shifted(Object value, Type type, Object offset, int sign) {
    if (offset instanceof Interval span) {
      return type.kind() == Type.Kind.TIMESTAMPTZ
          ? span.times(sign).addTo(((Instant) value).atZone(type.zone()))
          : span.times(sign).addTo((LocalDateTime) value);
    }
    if (type.isFloatingPoint()) {
      return ((Number) value).doubleValue() + sign * ((Number) offset).doubleValue();
    }
    return Values.toDecimal((Number) value)
        .add(Values.toDecimal((Number) offset).multiply(BigDecimal.valueOf(sign)));
  }

  WindowFunction.Position positionOf(
      int row, Frame frame, UnaryOperator<@Nullable Object[]> arguments) {
    return new WindowFunction.Position() {
      @Override
      public int row() {
        return row;
      }

      @Override
      public int partitionSize() {
        return size();
      }

      @Override
      public int peersStart() {
        return groupStarts[groupOf[row]];
      }

      @Override
      public int peersEnd() {
        return groupStarts[groupOf[row] + 1];
      }

      @Override
      public int peerGroup() {
        return groupOf[row];
      }

      @Override
      public int frameStart() {
        return Partition.this.frameStart(row, frame);
      }

      @Override
      public int frameEnd() {
        return Partition.this.frameEnd(row, frame);
      }

      @Override
      public int frameSize() {
        int[] parts = frameParts(row, frame);
        return IntStream.range(0, parts.length / 2).map(i -> parts[2 * i + 1] - parts[2 * i]).sum();
      }

      @Override
      public int frameRow(int index) {
        int[] parts = frameParts(row, frame);
        int part = 0;
        for (; index >= parts[part + 1] - parts[part]; part += 2) {
          index -= parts[part + 1] - parts[part];
        }
        return parts[part] + index;
      }

      @Override
      public Arguments argumentsAt(int other) {
        return new Arguments(arguments.apply(rows.get(other)));
      }
    };
  }
}
