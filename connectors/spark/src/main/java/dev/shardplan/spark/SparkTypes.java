package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DecimalType$;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;

/**
 * The Spark type that holds each of ours, and what Spark's operators may do with it. {@link Codec}
 * converts the values.
 *
 * <p>Two kinds are not always held as {@link #typeFor} says. An unlimited decimal is one of Spark's
 * decimals where all rows have the same scale, and an opaque column stays as it was stored.
 */
final class SparkTypes {
  /** See {@link Boxes}. */
  static final DataType BOXED = DataTypes.BinaryType;

  static final int MOST_DIGITS = DecimalType.MAX_PRECISION();

  private static final DataType TIME = new TimeType(TimeType.MICROS_PRECISION());

  private SparkTypes() {}

  static DataType typeFor(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case SMALLINT -> DataTypes.ShortType;
      case INTEGER, ENUM -> DataTypes.IntegerType;
      case BIGINT -> DataTypes.LongType;
      case DECIMAL ->
          type.precision() == 0 || type.precision() > MOST_DIGITS
              ? BOXED
              : new DecimalType(type.precision(), type.scale());
      case REAL -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case CHAR, VARCHAR, CITEXT, INET, JSONB, NULL -> DataTypes.StringType;
      case DATE -> DataTypes.DateType;
      case TIME -> TIME;
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      case TIMESTAMPTZ -> DataTypes.TimestampType;
      case UUID, BYTEA -> DataTypes.BinaryType;
      case INTERVAL -> BOXED;
      case OPAQUE -> type.equals(Type.OPAQUE) ? BOXED : DataTypes.StringType;
      case ARRAY, STRUCT, MAP -> nested(type, SparkTypes::typeFor);
    };
  }

  /**
   * The type of a dataset's column.
   *
   * @param hasTime whether the session allows Spark's type for a time of day
   */
  static DataType shownAs(Type type, DataType held, boolean hasTime) {
    return switch (type.kind()) {
      case DECIMAL -> held.equals(BOXED) ? DecimalType.SYSTEM_DEFAULT() : held;
      case UUID, ENUM -> DataTypes.StringType;
      case TIME -> hasTime ? held : DataTypes.StringType;
      case INTERVAL -> DataTypes.CalendarIntervalType;
      case ARRAY, STRUCT, MAP ->
          nested(
              type,
              part ->
                  part.equals(Type.OPAQUE)
                      ? DataTypes.StringType
                      : shownAs(part, typeFor(part), hasTime));
      default -> held;
    };
  }

  private static DataType nested(Type type, Function<Type, DataType> parts) {
    return switch (type.kind()) {
      case ARRAY -> new ArrayType(parts.apply(type.element()), true);
      case MAP -> new MapType(parts.apply(type.keyType()), parts.apply(type.valueType()), true);
      default ->
          DataTypes.createStructType(
              mapAll(
                  type.fields(),
                  field ->
                      DataTypes.createStructField(field.name(), parts.apply(field.type()), true)));
    };
  }

  /** A column's type as it was declared: a schema gives {@code char(n)} as a string. */
  static DataType declaredType(StructField column) {
    return CharVarcharUtils.getRawType(column.metadata()).getOrElse(column::dataType);
  }

  static DataType declaredType(Attribute column) {
    return declaredType(new StructField(column.name(), column.dataType(), true, column.metadata()));
  }

  /** Our type for a column that Spark has stored. */
  static Type typeOf(DataType stored) {
    return counterpart(stored).orElseGet(() -> Type.opaque(Names.fold(stored.catalogString())));
  }

  private static Optional<Type> counterpart(DataType stored) {
    if (stored instanceof DecimalType decimal) {
      return Optional.of(decimal)
          .filter(digits -> digits.scale() >= 0)
          .map(digits -> Type.decimal(digits.precision(), digits.scale()));
    }
    if (stored instanceof StringType text) {
      return Optional.of(Type.VARCHAR).filter(unused -> text.isUTF8BinaryCollation());
    }
    if (stored instanceof TimeType time) {
      return Optional.of(Type.TIME)
          .filter(unused -> time.precision() <= TimeType.MICROS_PRECISION());
    }
    if (stored instanceof ArrayType array) {
      return counterpart(array.elementType()).map(Type::arrayOf);
    }
    if (stored instanceof MapType map) {
      return counterpart(map.keyType())
          .flatMap(key -> counterpart(map.valueType()).map(value -> Type.mapOf(key, value)));
    }
    if (stored instanceof StructType struct) {
      return structOf(struct);
    }
    return Optional.ofNullable(
        switch (stored.typeName()) {
          case "boolean" -> Type.BOOLEAN;
          case "byte", "short" -> Type.SMALLINT;
          case "integer" -> Type.INTEGER;
          case "long" -> Type.BIGINT;
          case "float" -> Type.REAL;
          case "double" -> Type.DOUBLE;
          case "void" -> Type.VARCHAR;
          case "binary" -> Type.BYTEA;
          case "date" -> Type.DATE;
          case "timestamp" -> Type.TIMESTAMPTZ;
          case "timestamp_ntz" -> Type.TIMESTAMP;
          case "interval" -> Type.INTERVAL;
          default -> stored instanceof AnsiIntervalType ? Type.INTERVAL : null;
        });
  }

  private static Optional<Type> structOf(StructType struct) {
    List<Type.Field> fields =
        Arrays.stream(struct.fields())
            .flatMap(
                field ->
                    counterpart(field.dataType())
                        .map(type -> new Type.Field(field.name(), type))
                        .stream())
            .toList();
    long names = fields.stream().map(field -> Names.fold(field.name())).distinct().count();
    return names > 0 && names == struct.size()
        ? Optional.of(Type.structOf(fields))
        : Optional.empty();
  }

  /** Whether Spark compares and sorts such values as we do. */
  static boolean ordersAlike(Type type, DataType held) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, CHAR, VARCHAR, NULL -> true;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ, UUID, BYTEA, ENUM -> true;
      case DECIMAL -> held instanceof DecimalType;
      // Spark puts a NULL first inside an array or a struct, and has no order for maps.
      case INTERVAL, CITEXT, INET, JSONB, ARRAY, STRUCT, MAP, OPAQUE -> false;
    };
  }

  /** Whether Spark finds the same values equal as we do, and so can group and join by them. */
  static boolean equatesAlike(Type type, DataType held) {
    return ordersAlike(type, held)
        || (type.equalValuesAreSame() && !type.contains(part -> part.kind() == Type.Kind.MAP));
  }

  static List<DataType> partsOf(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(array.elementType());
    }
    if (type instanceof MapType map) {
      return List.of(map.keyType(), map.valueType());
    }
    return type instanceof StructType struct
        ? mapAll(Arrays.asList(struct.fields()), StructField::dataType)
        : List.of();
  }

  static boolean isPadded(DataType type) {
    return type instanceof CharType || partsOf(type).stream().anyMatch(SparkTypes::isPadded);
  }

  static boolean isFloating(DataType type) {
    return type.equals(DataTypes.FloatType) || type.equals(DataTypes.DoubleType);
  }

  /** The type in which values of both can be compared exactly, if Spark has one. */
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
    if (isFloating(one) || isFloating(other)) {
      return (isFloating(one) || first.fitsIn(Type.INTEGER))
              && (isFloating(other) || second.fitsIn(Type.INTEGER))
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
}
