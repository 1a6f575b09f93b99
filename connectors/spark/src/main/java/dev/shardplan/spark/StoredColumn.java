package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.StringTrimRight;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * A column of one of Spark's relations, read as a declared type.
 *
 * @param stored the column as it is there, without padding
 * @param value the same values, held as {@link SparkTypes} says
 */
record StoredColumn(Expression stored, Expression value) {
  /** One that is already held as we hold it. */
  static StoredColumn held(Expression value) {
    return new StoredColumn(value, value);
  }

  /** Empty if a value might have to be rounded or guessed at. */
  static Optional<StoredColumn> of(Attribute column, Type wanted) {
    DataType declared = SparkTypes.declaredType(column);
    if (wanted.kind() == Type.Kind.OPAQUE) {
      return Optional.of(new StoredColumn(column, opaque(column, wanted)));
    }
    DataType held = SparkTypes.typeFor(wanted);
    Expression stored =
        declared instanceof CharType
            ? new StringTrimRight(Catalyst.cast(column, DataTypes.StringType))
            : column;
    if (castsExactly(stored.dataType(), wanted)) {
      // The shards of a table may store an unlimited decimal with different scales.
      return Optional.of(
          new StoredColumn(
              stored,
              wanted.equals(Type.DECIMAL)
                  ? Catalyst.convert(stored, SparkTypes.typeOf(declared), Codec.of(wanted))
                  : Catalyst.cast(stored, held)));
    }
    if (!decodes(declared, wanted)) {
      return Optional.empty();
    }
    boolean isAsHeld =
        !SparkTypes.isPadded(declared)
            && DataType.equalsStructurally(column.dataType(), held, true)
            && !wanted.contains(part -> part.equals(Type.INET) || part.equals(Type.JSONB));
    return Optional.of(
        new StoredColumn(
            stored,
            isAsHeld
                ? Catalyst.cast(column, held)
                : Catalyst.recode(column, Codec.of(wanted, declared), Codec.of(wanted))));
  }

  /** Only {@link Boxes} may make a box, so stored bytes get the mark of plain bytes. */
  private static Expression opaque(Attribute column, Type wanted) {
    return wanted.equals(Type.OPAQUE) && column.dataType().equals(SparkTypes.BOXED)
        ? new Concat(
            seq(List.of(Catalyst.constant(new byte[] {Boxes.BYTES}, SparkTypes.BOXED), column)))
        : column;
  }

  /** Whether Spark's cast gives each value unchanged, or fails. */
  private static boolean castsExactly(DataType stored, Type wanted) {
    Type has = SparkTypes.typeOf(stored);
    boolean isExactNumber = has.isNumber() && !has.isFloatingPoint();
    return switch (wanted.kind()) {
      case SMALLINT, INTEGER, BIGINT -> isExactNumber && has.scale() == 0;
      case DECIMAL ->
          isExactNumber
              && wanted.precision() <= SparkTypes.MOST_DIGITS
              && (wanted.precision() == 0 || has.scale() <= wanted.scale());
      case DOUBLE -> has.isNumber();
      case CHAR, VARCHAR -> stored instanceof StringType || has.isText();
      // An instant is read as its time in UTC.
      case TIMESTAMP -> has.isPointInTime();
      default -> !wanted.isNested() && !wanted.equals(Type.INTERVAL) && has.kind() == wanted.kind();
    };
  }

  /** Whether a {@link Codec} reads the stored values as values of the type. */
  private static boolean decodes(DataType stored, Type wanted) {
    Type has = SparkTypes.typeOf(stored);
    if (wanted.isNested()) {
      List<DataType> parts = SparkTypes.partsOf(stored);
      return has.kind() == wanted.kind()
          && namesOf(has).equals(namesOf(wanted))
          && IntStream.range(0, parts.size())
              .allMatch(i -> decodes(parts.get(i), wanted.fields().get(i).type()));
    }
    return switch (wanted.kind()) {
      case CHAR, VARCHAR, CITEXT, INET, JSONB, ENUM -> has.isText();
      case UUID -> has.isText() || has.equals(Type.BYTEA);
      case TIMESTAMP, TIMESTAMPTZ -> has.equals(Type.TIMESTAMPTZ) || has.equals(wanted);
      case DOUBLE -> has.isFloatingPoint();
      case DECIMAL ->
          has.fitsIn(wanted)
              || (has.kind() == Type.Kind.DECIMAL
                  && has.scale() == wanted.scale()
                  && has.precision() <= wanted.precision());
      default -> has.fitsIn(wanted);
    };
  }

  private static List<String> namesOf(Type nested) {
    return mapAll(nested.fields(), field -> Names.fold(field.name()));
  }
}
