package dev.shardplan.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DecimalType$;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * How Spark holds our values. Most have a Spark type that compares and hashes them as we do. The
 * rest are boxed in bytes that only Java code looks into: intervals, opaque values, and decimals
 * whose scale varies from row to row, as a quotient's does.
 */
final class SparkValues {
  static final DataType BOXED = DataTypes.BinaryType;
  static final int MOST_DIGITS = DecimalType.MAX_PRECISION();

  /** The first byte of a box. */
  static final byte BYTES = 0;

  private static final byte DECIMAL = 1;
  private static final byte INTERVAL = 2;
  private static final byte OBJECT = 3;

  private SparkValues() {}

  static DataType typeFor(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case SMALLINT -> DataTypes.ShortType;
      case INTEGER -> DataTypes.IntegerType;
      case BIGINT -> DataTypes.LongType;
      case DECIMAL ->
          type.precision() == 0 || type.precision() > MOST_DIGITS
              ? BOXED
              : new DecimalType(type.precision(), type.scale());
      case DOUBLE -> DataTypes.DoubleType;
      case CHAR, VARCHAR, NULL -> DataTypes.StringType;
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      default -> BOXED;
    };
  }

  /** Our type for a column that Spark has stored. */
  static Type typeOf(DataType stored) {
    if (stored instanceof DecimalType decimal) {
      return Type.decimal(decimal.precision(), decimal.scale());
    }
    return stored instanceof StringType
        ? Type.VARCHAR
        : switch (stored.typeName()) {
          case "boolean" -> Type.BOOLEAN;
          case "byte", "short" -> Type.SMALLINT;
          case "integer" -> Type.INTEGER;
          case "long" -> Type.BIGINT;
          case "float", "double" -> Type.DOUBLE;
          case "date" -> Type.DATE;
          case "timestamp", "timestamp_ntz" -> Type.TIMESTAMP;
          default -> Type.OPAQUE;
        };
  }

  static boolean isBoxed(DataType type) {
    return type.equals(BOXED);
  }

  /** Whether Spark can compare, sort and hash the values. */
  static boolean isPlain(DataType type) {
    return typeOf(type).isOrdered();
  }

  static Object anyValueOf(DataType type) {
    return requireNonNull(
        toSpark(
            switch (typeOf(type).kind()) {
              case BOOLEAN -> false;
              case VARCHAR -> "";
              case DATE -> LocalDate.EPOCH;
              case TIMESTAMP -> LocalDate.EPOCH.atStartOfDay();
              default -> 0L;
            },
            type));
  }

  /** The type that holds the values of both exactly, if Spark has one. */
  static Optional<DataType> common(DataType one, DataType other) {
    if (one.equals(other)) {
      return Optional.of(one);
    }
    Type first = typeOf(one);
    Type second = typeOf(other);
    if (!first.isNumber() || !second.isNumber()) {
      return Optional.empty();
    }
    if (first.isInteger() && second.isInteger()) {
      return Optional.of(first.fitsIn(second) ? other : one);
    }
    if (first.equals(Type.DOUBLE) || second.equals(Type.DOUBLE)) {
      return first.fitsIn(Type.INTEGER) || second.fitsIn(Type.INTEGER)
          ? Optional.of(DataTypes.DoubleType)
          : Optional.empty();
    }
    DecimalType a = asDecimal(one);
    DecimalType b = asDecimal(other);
    int scale = Math.max(a.scale(), b.scale());
    int digits = Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale;
    return digits > MOST_DIGITS ? Optional.empty() : Optional.of(new DecimalType(digits, scale));
  }

  static DecimalType asDecimal(DataType exactNumber) {
    return exactNumber instanceof DecimalType decimal
        ? decimal
        : DecimalType$.MODULE$.forType(exactNumber);
  }

  static @Nullable Object[] read(InternalRow row, List<DataType> types) {
    @Nullable Object[] values = new Object[types.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = read(row, i, types.get(i));
    }
    return values;
  }

  static @Nullable Object read(InternalRow row, int position, DataType type) {
    Object value = row.isNullAt(position) ? null : row.get(position, type);
    if (value == null || value instanceof Boolean || value instanceof Double) {
      return value;
    }
    if (value instanceof UTF8String text) {
      return text.toString();
    }
    if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    }
    if (value instanceof byte[] box) {
      return unbox(box);
    }
    if (!(value instanceof Number number && isPlain(type))) {
      throw new UnsupportedQueryException(
          "computing with Spark's " + type.simpleString() + " values");
    }
    if (type.equals(DataTypes.DateType)) {
      return LocalDate.ofEpochDay(number.longValue());
    }
    return type.equals(DataTypes.TimestampNTZType)
        ? DateTimeUtils.microsToLocalDateTime(number.longValue())
        : (Object) number.longValue();
  }

  /**
   * Rows of our values in the form that Spark's operators pass on. Each is valid until the next.
   */
  static Iterator<InternalRow> write(
      Iterator<? extends List<@Nullable Object>> rows, List<DataType> types) {
    UnsafeProjection pack = UnsafeProjection.create(types.toArray(new DataType[0]));
    return Iterators.transform(
        rows,
        row -> {
          @Nullable Object[] values = new Object[types.size()];
          Arrays.setAll(values, i -> toSpark(row.get(i), types.get(i)));
          return pack.apply(new GenericInternalRow(values));
        });
  }

  static @Nullable Object toSpark(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    if (isBoxed(type)) {
      return box(value);
    }
    if (value instanceof String text) {
      return UTF8String.fromString(text);
    }
    if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeUtils.localDateTimeToMicros(time);
    }
    if (!(value instanceof Number number)) {
      return value;
    }
    if (type instanceof DecimalType decimal) {
      return Decimal.apply(Values.toDecimal(number), decimal.precision(), decimal.scale());
    }
    if (type.equals(DataTypes.LongType)) {
      return number.longValue();
    }
    if (type.equals(DataTypes.IntegerType)) {
      return number.intValue();
    }
    return type.equals(DataTypes.ShortType)
        ? (Object) number.shortValue()
        : (Object) number.doubleValue();
  }

  private static byte[] box(Object value) {
    if (value instanceof byte[] bytes) {
      return Bytes.concat(new byte[] {BYTES}, bytes);
    }
    if (value instanceof BigDecimal decimal) {
      byte[] digits = decimal.unscaledValue().toByteArray();
      return ByteBuffer.allocate(1 + Integer.BYTES + digits.length)
          .put(DECIMAL)
          .putInt(decimal.scale())
          .put(digits)
          .array();
    }
    if (value instanceof Interval interval) {
      return ByteBuffer.allocate(1 + 2 * Integer.BYTES + Long.BYTES)
          .put(INTERVAL)
          .putInt(interval.months())
          .putInt(interval.days())
          .putLong(interval.micros())
          .array();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(OBJECT);
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UnsupportedQueryException(
          "an opaque " + value.getClass().getName() + " on Spark, as it is not Serializable");
    }
    return bytes.toByteArray();
  }

  private static Object unbox(byte[] box) {
    ByteBuffer in = ByteBuffer.wrap(box);
    return switch (in.get()) {
      case BYTES -> Arrays.copyOfRange(box, 1, box.length);
      case DECIMAL -> {
        int scale = in.getInt();
        yield new BigDecimal(new BigInteger(box, in.position(), in.remaining()), scale);
      }
      case INTERVAL -> new Interval(in.getInt(), in.getInt(), in.getLong());
      default -> deserialize(box);
    };
  }

  /** Only {@link #box} makes such a box: stored bytes always get the first byte {@link #BYTES}. */
  private static Object deserialize(byte[] box) {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(box, 1, box.length - 1))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new ShardplanException("an opaque value cannot be read back: " + e, e);
    }
  }
}
