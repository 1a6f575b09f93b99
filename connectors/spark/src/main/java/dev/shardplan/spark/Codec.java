package dev.shardplan.spark;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.EnumValue;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.OpaqueValue;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeConstants;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the values of one of our types and their form in one of Spark's: the one that
 * holds them, that stores them or that shows them. A string holds any type's text. No time zone
 * takes part.
 */
final class Codec implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int UUID_BYTES = 16;

  private final String spelling;
  private final DataType held;
  private final Codec[] parts;
  private transient @Nullable Type type;

  private Codec(Type type, DataType held) {
    this.spelling = type.toString();
    this.type = type;
    this.held = held;
    this.parts =
        Streams.zip(
                type.fields().stream().map(Type.Field::type),
                SparkTypes.partsOf(held).stream(),
                Codec::new)
            .toArray(Codec[]::new);
  }

  static Codec of(Type type) {
    return new Codec(type, SparkTypes.typeFor(type));
  }

  /** An opaque column that is still as it was stored has the values of its stored type. */
  static Codec of(Type type, DataType held) {
    boolean isAsStored = type.equals(Type.OPAQUE) && !held.equals(SparkTypes.BOXED);
    return new Codec(isAsStored ? SparkTypes.typeOf(held) : type, held);
  }

  /** For each of our expressions, as its counterpart holds it. */
  static ImmutableList<Codec> of(
      List<? extends Expression> ours,
      List<org.apache.spark.sql.catalyst.expressions.Expression> theirs) {
    return Streams.zip(
            ours.stream(), theirs.stream(), (own, held) -> of(own.type(), held.dataType()))
        .collect(toImmutableList());
  }

  /** Holds values that meet in a CASE or a UNION, each as it is: 0 does not become 0.00. */
  static Codec meeting(Type type, List<Codec> parts) {
    List<DataType> held =
        parts.stream()
            .filter(part -> !part.type().equals(Type.NULL))
            .map(Codec::held)
            .distinct()
            .toList();
    if (type.kind() == Type.Kind.OPAQUE && held.size() == 1) {
      return of(type, held.get(0));
    }
    if (!type.equals(Type.DECIMAL) || held.contains(SparkTypes.BOXED)) {
      return of(type);
    }
    List<DecimalType> decimals = mapAll(held, SparkTypes::asDecimal);
    return decimals.stream().map(DecimalType::scale).distinct().count() == 1
        ? of(type, Collections.max(decimals, Comparator.comparingInt(DecimalType::precision)))
        : of(type);
  }

  DataType held() {
    return held;
  }

  Type type() {
    if (type == null) {
      type = Type.parse(spelling);
    }
    return type;
  }

  /** Of a value that we cannot look into, only the text is read. */
  boolean canWrite() {
    return type().hasEquality() || held instanceof StringType;
  }

  static @Nullable Object[] read(InternalRow row, List<Codec> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).read(row, i);
    }
    return values;
  }

  @Nullable Object read(SpecializedGetters row, int position) {
    return row.isNullAt(position) ? null : decode(row.get(position, held));
  }

  private Object decode(Object value) {
    Type own = type();
    if (own.kind() == Type.Kind.OPAQUE && !own.equals(Type.OPAQUE)) {
      return new OpaqueValue(own.name(), sparkText(value));
    }
    if (value instanceof UTF8String stored) {
      String text =
          held instanceof CharType
              ? CharMatcher.is(' ').trimTrailingFrom(stored.toString())
              : stored.toString();
      return own.isText() ? text : own.fromText(text);
    }
    return switch (own.kind()) {
      case SMALLINT, INTEGER, BIGINT -> ((Number) value).longValue();
      case DECIMAL ->
          value instanceof Decimal exact ? exact.toJavaBigDecimal() : Boxes.unbox((byte[]) value);
      case DOUBLE -> ((Number) value).doubleValue();
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIME -> LocalTime.ofNanoOfDay((Long) value);
      case TIMESTAMP -> DateTimeUtils.microsToLocalDateTime((Long) value);
      case TIMESTAMPTZ -> DateTimeUtils.microsToInstant((Long) value);
      case INTERVAL -> interval(value);
      case UUID -> uuid((byte[]) value);
      case ENUM -> new EnumValue((Integer) value, own.labels().get((Integer) value));
      case ARRAY -> parts[0].readAll((ArrayData) value);
      case STRUCT -> new Struct(Arrays.asList(read((InternalRow) value, Arrays.asList(parts))));
      case MAP -> map((MapData) value);
      case OPAQUE -> Boxes.unbox((byte[]) value);
      case BOOLEAN, REAL, BYTEA, CHAR, VARCHAR, CITEXT, INET, JSONB, NULL -> value;
    };
  }

  private String sparkText(Object value) {
    return value instanceof UTF8String || value instanceof byte[]
        ? Values.toText(value)
        : Catalyst.cast(Catalyst.constant(value, held), DataTypes.StringType).eval(null).toString();
  }

  private Object interval(Object value) {
    if (held instanceof YearMonthIntervalType) {
      return new Interval((Integer) value, 0, 0);
    }
    if (held instanceof DayTimeIntervalType) {
      long micros = (Long) value;
      return new Interval(
          0,
          (int) (micros / DateTimeConstants.MICROS_PER_DAY),
          micros % DateTimeConstants.MICROS_PER_DAY);
    }
    return value instanceof CalendarInterval span
        ? new Interval(span.months, span.days, span.microseconds)
        : Boxes.unbox((byte[]) value);
  }

  private static UUID uuid(byte[] bytes) {
    if (bytes.length != UUID_BYTES) {
      throw new EvaluationException("a uuid has " + UUID_BYTES + " bytes, not " + bytes.length);
    }
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong());
  }

  private List<@Nullable Object> readAll(ArrayData array) {
    @Nullable Object[] values = new Object[array.numElements()];
    Arrays.setAll(values, i -> read(array, i));
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  private Object map(MapData entries) {
    List<@Nullable Object> keys = parts[0].readAll(entries.keyArray());
    List<@Nullable Object> values = parts[1].readAll(entries.valueArray());
    SortedMap<Object, @Nullable Object> sorted = new TreeMap<>(Values.ORDER);
    for (int i = 0; i < keys.size(); i++) {
      sorted.put(requireNonNull(keys.get(i)), values.get(i));
    }
    if (sorted.size() < keys.size()) {
      throw new EvaluationException("a map has the same key twice");
    }
    return Collections.unmodifiableSortedMap(sorted);
  }

  /** Rows in the form that Spark's operators pass on. Each is valid until the next. */
  static Iterator<InternalRow> write(
      Iterator<? extends List<@Nullable Object>> rows, List<Codec> columns) {
    UnsafeProjection pack =
        UnsafeProjection.create(mapAll(columns, Codec::held).toArray(new DataType[0]));
    return Iterators.transform(rows, row -> pack.apply(write(row, columns)));
  }

  static InternalRow write(List<? extends @Nullable Object> row, List<Codec> columns) {
    @Nullable Object[] values = new Object[columns.size()];
    Arrays.setAll(values, i -> columns.get(i).write(row.get(i)));
    return new GenericInternalRow(values);
  }

  @Nullable Object write(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (held instanceof StringType) {
      return UTF8String.fromString(type().toText(value));
    }
    return switch (type().kind()) {
      case SMALLINT, INTEGER, BIGINT -> integer((Number) value);
      case DECIMAL ->
          held instanceof DecimalType digits
              ? Decimal.apply(Values.toDecimal((Number) value), digits.precision(), digits.scale())
              : Boxes.box(Values.toDecimal((Number) value));
      case DOUBLE -> ((Number) value).doubleValue();
      case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIME -> ((LocalTime) type().fromJava(value)).toNanoOfDay();
      case TIMESTAMP -> DateTimeUtils.localDateTimeToMicros((LocalDateTime) value);
      case TIMESTAMPTZ -> DateTimeUtils.instantToMicros((Instant) type().fromJava(value));
      case INTERVAL -> interval((Interval) value);
      case UUID ->
          ByteBuffer.allocate(UUID_BYTES)
              .putLong(((UUID) value).getMostSignificantBits())
              .putLong(((UUID) value).getLeastSignificantBits())
              .array();
      case ENUM -> ((EnumValue) value).ordinal();
      case ARRAY -> parts[0].writeAll((List<?>) value);
      case STRUCT -> write(((Struct) value).values(), Arrays.asList(parts));
      case MAP ->
          new ArrayBasedMapData(
              parts[0].writeAll(((Map<?, ?>) value).keySet()),
              parts[1].writeAll(((Map<?, ?>) value).values()));
      case OPAQUE -> Boxes.box(value);
      case BOOLEAN, REAL, BYTEA, CHAR, VARCHAR, CITEXT, INET, JSONB, NULL -> value;
    };
  }

  private Object integer(Number number) {
    if (held.equals(DataTypes.LongType)) {
      return number.longValue();
    }
    if (held.equals(DataTypes.IntegerType)) {
      return number.intValue();
    }
    return held.equals(DataTypes.ShortType)
        ? (Object) number.shortValue()
        : (Object) number.byteValue();
  }

  private Object interval(Interval span) {
    if (held instanceof YearMonthIntervalType) {
      return span.months();
    }
    if (held instanceof DayTimeIntervalType) {
      return span.totalMicros().longValue();
    }
    return held.equals(SparkTypes.BOXED)
        ? Boxes.box(span)
        : new CalendarInterval(span.months(), span.days(), span.micros());
  }

  private ArrayData writeAll(Collection<?> values) {
    return new GenericArrayData(values.stream().map(this::write).toArray());
  }
}
