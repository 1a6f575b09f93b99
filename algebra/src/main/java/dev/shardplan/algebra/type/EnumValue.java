package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One value of an enum.
 *
 * @param ordinal the label's place among the type's, from 0, by which values sort
 */
public record EnumValue(int ordinal, String label) {
  /** The label's place among those that are spelt so or, failing that, differ only in case. */
  public static OptionalInt match(String label, List<String> labels) {
    int exact = labels.indexOf(label);
    if (exact >= 0) {
      return OptionalInt.of(exact);
    }
    int[] alike =
        IntStream.range(0, labels.size())
            .filter(i -> labels.get(i).equalsIgnoreCase(label))
            .toArray();
    return alike.length == 1 ? OptionalInt.of(alike[0]) : OptionalInt.empty();
  }

  @Override
  public String toString() {
    return label;
  }

  /** Values hash by their label, so that a new label moves no row to another shard. */
  static final class Operators extends TypeOperators {
    static final TypeOperators INSTANCE = new Operators();

    private Operators() {
      super(EnumValue.class, Integer.BYTES);
    }

    @Override
    int compare(Object left, Object right) {
      return Integer.compare(((EnumValue) left).ordinal, ((EnumValue) right).ordinal);
    }

    @Override
    Object key(Object value) {
      return ((EnumValue) value).label;
    }

    @Override
    void hash(Object value, Hasher hasher) {
      TextOperators.INSTANCE.hash(key(value), hasher);
    }

    @Override
    Object fromText(String text, Type type) {
      int ordinal = type.labels().indexOf(text);
      if (ordinal < 0) {
        throw new EvaluationException(
            Names.unknown(
                type.name().isEmpty() ? "enum label" : type.name() + " label",
                Values.shortened(text),
                type.labels()));
      }
      return new EnumValue(ordinal, type.labels().get(ordinal));
    }

    /** Java's constants are in capitals where a database's labels seldom are. */
    @Override
    @Nullable Object fromJava(Object object, Type type) {
      if (object instanceof String text) {
        return fromText(text, type);
      }
      String label =
          object instanceof Enum<?> constant
              ? constant.name()
              : object instanceof EnumValue value ? value.label : null;
      int ordinal = label == null ? -1 : match(label, type.labels()).orElse(-1);
      return ordinal < 0 ? null : new EnumValue(ordinal, type.labels().get(ordinal));
    }

    @Override
    OptionalDouble position(Object value) {
      return OptionalDouble.of(((EnumValue) value).ordinal);
    }

    @Override
    NumberLine.Spacing spacing(Object value) {
      return NumberLine.Spacing.DISCRETE;
    }
  }
}
