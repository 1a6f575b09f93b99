package dev.shardplan.catalyst.parts;

import com.google.common.collect.ImmutableBiMap;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import java.math.BigDecimal;
import java.util.Optional;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Our type for each of Spark's. It is one of our own only where both order and equate its values
 * alike, since estimates need the values. All others are foreign.
 */
public final class SparkTypes {
  private static final ImmutableBiMap<DataType, Type> PLAIN =
      ImmutableBiMap.<DataType, Type>builder()
          .put(DataTypes.BooleanType, Type.BOOLEAN)
          .put(DataTypes.ShortType, Type.SMALLINT)
          .put(DataTypes.IntegerType, Type.INTEGER)
          .put(DataTypes.LongType, Type.BIGINT)
          .put(DataTypes.FloatType, Type.REAL)
          .put(DataTypes.DoubleType, Type.DOUBLE)
          .put(DataTypes.StringType, Type.VARCHAR)
          .put(DataTypes.DateType, Type.DATE)
          .put(DataTypes.TimestampType, Type.TIMESTAMPTZ)
          .buildOrThrow();

  private SparkTypes() {}

  public static Type ours(DataType type) {
    if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
      return Type.decimal(decimal.precision(), decimal.scale());
    }
    Type plain = PLAIN.get(type);
    boolean isOrdered = RowOrdering.isOrderable(type);
    return plain != null
        ? plain
        : Type.foreign(
            type.typeName(),
            new Type.Foreign(
                type,
                isOrdered,
                isOrdered,
                isOrdered && equalValuesAreSame(type),
                Math.max(1, type.defaultSize())));
  }

  public static DataType theirs(Type type) {
    if (type.kind() == Type.Kind.DECIMAL) {
      // Only a product of counts has no precision.
      return type.precision() == 0
          ? new DecimalType(DecimalType.MAX_PRECISION(), 0)
          : new DecimalType(type.precision(), type.scale());
    }
    DataType own =
        type.foreignTraits()
            .map(traits -> (DataType) traits.handle())
            .orElse(PLAIN.inverse().get(type));
    if (own == null) {
      throw new Declined("our plan needs the type " + type);
    }
    return own;
  }

  private static boolean equalValuesAreSame(DataType type) {
    return !isCollated(type)
        && !type.existsRecursively(
            part ->
                part.equals(DataTypes.FloatType)
                    || part.equals(DataTypes.DoubleType)
                    || part instanceof UserDefinedType);
  }

  /**
   * Spark joins such values by keys that it has already put into the plan, and a new join would
   * lack them.
   */
  static boolean isCollated(DataType type) {
    return type.existsRecursively(
        part -> part instanceof StringType text && !text.isUTF8BinaryCollation());
  }

  /** Our value for one of Spark's; none if the type is foreign, or the text is no valid UTF-8. */
  public static Optional<Object> ourValue(Object value, Type type) {
    return Optional.ofNullable(
        switch (type.kind()) {
          case BOOLEAN, REAL, DOUBLE -> value;
          case SMALLINT, INTEGER, BIGINT -> ((Number) value).longValue();
          case DECIMAL -> ((Decimal) value).toJavaBigDecimal();
          case VARCHAR -> ((UTF8String) value).isValid() ? value.toString() : null;
          case DATE -> DateTimeUtils.daysToLocalDate((Integer) value);
          case TIMESTAMPTZ -> DateTimeUtils.microsToInstant((Long) value);
          default -> null;
        });
  }

  static Literal theirConstant(@Nullable Object value, DataType type) {
    if (value instanceof Long whole && !type.equals(DataTypes.LongType)) {
      return new Literal(Trees.cast(Trees.constant(whole), type).eval(null), type);
    }
    return new Literal(
        value instanceof BigDecimal number
            ? Decimal.apply(number)
            : CatalystTypeConverters.convertToCatalyst(value),
        type);
  }
}
