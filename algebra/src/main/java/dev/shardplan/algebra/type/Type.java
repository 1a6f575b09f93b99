package dev.shardplan.algebra.type;

import static com.google.common.base.Preconditions.checkArgument;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Optional;

/**
 * A SQL type.
 *
 * @param precision a decimal's digits or a text's length; 0 means unlimited
 * @param scale a limited decimal's digits after the point
 */
public record Type(Kind kind, int precision, int scale) {
  public static final Type BOOLEAN = of(Kind.BOOLEAN);
  public static final Type SMALLINT = of(Kind.SMALLINT);
  public static final Type INTEGER = of(Kind.INTEGER);
  public static final Type BIGINT = of(Kind.BIGINT);
  public static final Type DECIMAL = of(Kind.DECIMAL);
  public static final Type DOUBLE = of(Kind.DOUBLE);
  public static final Type VARCHAR = of(Kind.VARCHAR);
  public static final Type DATE = of(Kind.DATE);
  public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
  public static final Type INTERVAL = of(Kind.INTERVAL);
  public static final Type OPAQUE = of(Kind.OPAQUE);
  public static final Type NULL = of(Kind.NULL);

  /** The greatest precision that a decimal can declare. */
  public static final int MOST_DIGITS = 1000;

  /** The families of types. Numbers stand from the narrowest to the widest. */
  public enum Kind {
    /** Values are {@link Boolean}. */
    BOOLEAN,
    /** Values of all three integer kinds are {@link Long}. */
    SMALLINT,
    INTEGER,
    BIGINT,
    /** Values are {@link BigDecimal}. */
    DECIMAL,
    /** Values are {@link Double}. */
    DOUBLE,
    /** Values of both text kinds are {@link String}, without padding. */
    CHAR,
    VARCHAR,
    /** Values are {@link LocalDate}. */
    DATE,
    /** Values are {@link LocalDateTime}, to the microsecond. */
    TIMESTAMP,
    /** Values are {@link Interval}. */
    INTERVAL,
    /** Any other object, which can be carried and tested for equality. */
    OPAQUE,
    /** The type of a bare NULL, which becomes any other. */
    NULL
  }

  public Type {
    if (kind == Kind.DECIMAL && (precision > MOST_DIGITS || scale > precision)) {
      throw new InvalidQueryException(
          "a decimal has at most "
              + MOST_DIGITS
              + " digits, and its scale cannot exceed its precision");
    }
    checkArgument(precision >= 0 && scale >= 0, "negative precision or scale");
  }

  private static Type of(Kind kind) {
    return new Type(kind, 0, 0);
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, precision, scale);
  }

  public static Type varchar(int length) {
    return new Type(Kind.VARCHAR, length, 0);
  }

  /** Reads a type's SQL name, such as {@code numeric(12, 2)} or {@code INT8}. */
  public static Type parse(String name) {
    return TypeNames.parse(name);
  }

  public boolean isInteger() {
    return kind == Kind.SMALLINT || kind == Kind.INTEGER || kind == Kind.BIGINT;
  }

  public boolean isNumber() {
    return isInteger() || kind == Kind.DECIMAL || kind == Kind.DOUBLE;
  }

  public boolean isText() {
    return kind == Kind.CHAR || kind == Kind.VARCHAR;
  }

  public boolean isDateOrTimestamp() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP;
  }

  public boolean isOrdered() {
    return kind != Kind.OPAQUE;
  }

  /**
   * The most digits before the point of an integer or a decimal; {@link #MOST_DIGITS} + 1 for no
   * limit.
   */
  public int wholeDigits() {
    return switch (kind) {
      case SMALLINT -> 5;
      case INTEGER -> 10;
      case BIGINT -> 19;
      default -> precision == 0 ? MOST_DIGITS + 1 : precision - scale;
    };
  }

  /**
   * The bytes that a value is taken to need, in estimates and in counts. Text needs its UTF-8
   * besides.
   */
  public int fixedBytes() {
    return switch (kind) {
      case CHAR, VARCHAR -> 0;
      case NULL, BOOLEAN -> 1;
      case SMALLINT -> 2;
      case INTEGER, DATE -> 4;
      case BIGINT, DOUBLE, TIMESTAMP -> 8;
      case DECIMAL -> precision > 0 && precision < BIGINT.wholeDigits() ? 8 : 16;
      case INTERVAL, OPAQUE -> 16;
    };
  }

  /** This type with no limit on digits or length. */
  public Type unlimited() {
    return isText() ? VARCHAR : precision == 0 ? this : of(kind);
  }

  /** The type that values of both types become where they meet, as in a UNION or a CASE. */
  public Optional<Type> commonWith(Type other) {
    if (equals(other) || other.kind == Kind.NULL) {
      return Optional.of(this);
    }
    if (kind == Kind.NULL) {
      return Optional.of(other);
    }
    boolean related =
        (isNumber() && other.isNumber())
            || (isText() && other.isText())
            || (isDateOrTimestamp() && other.isDateOrTimestamp());
    return related
        ? Optional.of((kind.compareTo(other.kind) > 0 ? this : other).unlimited())
        : Optional.empty();
  }

  /** Whether every value of this type is, as it stands, a value of the other. */
  public boolean fitsIn(Type other) {
    if (isInteger() && other.isInteger()) {
      return kind.compareTo(other.kind) <= 0;
    }
    if (isText() && other.isText()) {
      return other.precision == 0 || (precision > 0 && precision <= other.precision);
    }
    return equals(other) || kind == Kind.NULL || (kind == other.kind && other.precision == 0);
  }

  @Override
  public String toString() {
    String name = Names.of(kind);
    if (precision == 0) {
      return name;
    }
    return name + "(" + precision + (kind == Kind.DECIMAL ? "," + scale : "") + ")";
  }
}
