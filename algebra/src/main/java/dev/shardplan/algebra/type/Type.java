package dev.shardplan.algebra.type;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A SQL type. It owns what can be done with its values: their order, equality, text form and width.
 * None of its methods takes NULL for a value.
 */
public final class Type {
  public static final Type BOOLEAN = of(Kind.BOOLEAN);
  public static final Type SMALLINT = of(Kind.SMALLINT);
  public static final Type INTEGER = of(Kind.INTEGER);
  public static final Type BIGINT = of(Kind.BIGINT);
  public static final Type DECIMAL = of(Kind.DECIMAL);
  public static final Type REAL = of(Kind.REAL);
  public static final Type DOUBLE = of(Kind.DOUBLE);
  public static final Type CITEXT = of(Kind.CITEXT);
  public static final Type VARCHAR = of(Kind.VARCHAR);
  public static final Type DATE = of(Kind.DATE);
  public static final Type TIMESTAMP = of(Kind.TIMESTAMP);
  public static final Type TIMESTAMPTZ = of(Kind.TIMESTAMPTZ);
  public static final Type TIME = of(Kind.TIME);
  public static final Type INTERVAL = of(Kind.INTERVAL);
  public static final Type UUID = of(Kind.UUID);
  public static final Type BYTEA = of(Kind.BYTEA);
  public static final Type INET = of(Kind.INET);
  public static final Type JSONB = of(Kind.JSONB);
  public static final Type OPAQUE = of(Kind.OPAQUE);
  public static final Type NULL = of(Kind.NULL);

  /** A document as it was written. It has functions, but no equality. */
  public static final Type JSON = opaque("json");

  /** The greatest precision that a decimal can declare. */
  public static final int MOST_DIGITS = 1000;

  /** The families of types. Of two that can meet, the later is the one that both become. */
  public enum Kind {
    /** Values are {@link Boolean}. */
    BOOLEAN,
    /** Values of all three integer kinds are {@link Long}. */
    SMALLINT,
    INTEGER,
    BIGINT,
    /** Values are {@link BigDecimal}. */
    DECIMAL,
    /** Values are {@link Float}. */
    REAL,
    /** Values are {@link Double}. */
    DOUBLE,
    /** Values are {@link Citext}. */
    CITEXT,
    /** Values of both text kinds are {@link String}, without padding. */
    CHAR,
    VARCHAR,
    /** Values are {@link LocalDate}. */
    DATE,
    /** Values are {@link LocalDateTime}, to the microsecond. */
    TIMESTAMP,
    /** Values are {@link Instant}, to the microsecond. */
    TIMESTAMPTZ,
    /** Values are {@link LocalTime}, to the microsecond. */
    TIME,
    /** Values are {@link Interval}. */
    INTERVAL,
    /** Values are {@link java.util.UUID}. */
    UUID,
    /** Values are {@code byte[]}, which nobody may change. */
    BYTEA,
    /** Values are {@link Inet}. */
    INET,
    /** Values are {@link EnumValue}. */
    ENUM,
    /** Values are {@link Jsonb}. */
    JSONB,
    /** Values are a {@link List}, which may hold null. */
    ARRAY,
    /** Values are {@link Struct}. */
    STRUCT,
    /** Values are a {@link SortedMap}, whose values may be null. */
    MAP,
    /** Any Java object, or an {@link OpaqueValue} if the type has a name. */
    OPAQUE,
    /** The type of a bare NULL, which becomes any other. */
    NULL
  }

  /** One field of a struct. */
  public record Field(String name, Type type) {}

  /**
   * What an engine states of a type of its own.
   *
   * @param handle the engine's own object, which comes back in the plan
   * @param equalValuesAreSame whether nothing can tell two equal values apart
   */
  public record Foreign(
      Object handle,
      boolean hasEquality,
      boolean isOrdered,
      boolean equalValuesAreSame,
      int bytes) {
    public Foreign {
      checkArgument(hasEquality || !isOrdered, "an ordered type has an equality");
      checkArgument(bytes > 0, "a value has a width");
    }
  }

  /** What the kinds that are more than a name and a size declare. */
  private record Details(
      String name,
      ImmutableList<String> labels,
      ImmutableList<Field> parts,
      ZoneId zone,
      @Nullable Foreign foreign) {
    Details(String name, ImmutableList<String> labels, ImmutableList<Field> parts, ZoneId zone) {
      this(name, labels, parts, zone, null);
    }

    static final Details NONE =
        new Details("", ImmutableList.of(), ImmutableList.of(), ZoneOffset.UTC);
  }

  private final Kind kind;
  private final int precision;
  private final int scale;
  private final Details details;

  /**
   * A type of a kind that has no labels or parts.
   *
   * @param precision a decimal's digits or a text's length; 0 means unlimited
   * @param scale a limited decimal's digits after the point
   */
  public Type(Kind kind, int precision, int scale) {
    this(kind, precision, scale, Details.NONE);
    if (kind == Kind.DECIMAL && (precision > MOST_DIGITS || scale > precision)) {
      throw new InvalidQueryException(
          "a decimal has at most "
              + MOST_DIGITS
              + " digits, and its scale cannot exceed its precision");
    }
    checkArgument(precision >= 0 && scale >= 0, "negative precision or scale");
    checkArgument(!isNested() && kind != Kind.ENUM, "a type of kind %s has a factory", kind);
  }

  private Type(Kind kind, int precision, int scale, Details details) {
    this.kind = kind;
    this.precision = precision;
    this.scale = scale;
    this.details = details;
  }

  private static Type of(Kind kind) {
    return new Type(kind, 0, 0);
  }

  private static Type named(Kind kind, String name, List<String> labels) {
    return new Type(
        kind,
        0,
        0,
        new Details(name, ImmutableList.copyOf(labels), ImmutableList.of(), ZoneOffset.UTC));
  }

  private static Type nested(Kind kind, List<Field> parts) {
    return new Type(
        kind,
        0,
        0,
        new Details("", ImmutableList.of(), ImmutableList.copyOf(parts), ZoneOffset.UTC));
  }

  public static Type decimal(int precision, int scale) {
    return new Type(Kind.DECIMAL, precision, scale);
  }

  public static Type varchar(int length) {
    return new Type(Kind.VARCHAR, length, 0);
  }

  /** Instants that are shown in a zone, and meet dates and timestamps there. */
  public static Type timestamptz(ZoneId zone) {
    return new Type(
        Kind.TIMESTAMPTZ,
        0,
        0,
        new Details("", ImmutableList.of(), ImmutableList.of(), zone.normalized()));
  }

  /** An enum whose values sort as their labels stand. Its name may be empty. */
  public static Type enumOf(String name, List<String> labels) {
    checkDistinct(labels, "an enum", "label");
    return named(Kind.ENUM, name, labels);
  }

  public static Type arrayOf(Type element) {
    return nested(Kind.ARRAY, List.of(new Field("element", element)));
  }

  public static Type structOf(List<Field> fields) {
    if (fields.isEmpty()) {
      throw new InvalidQueryException("a struct needs a field");
    }
    checkDistinct(mapAll(fields, Field::name), "a struct", "field");
    return nested(Kind.STRUCT, fields);
  }

  public static Type mapOf(Type key, Type value) {
    if (!key.isOrdered()) {
      throw new InvalidQueryException("a map's keys cannot be " + key + ", which has no order");
    }
    return nested(Kind.MAP, List.of(new Field("key", key), new Field("value", value)));
  }

  /** Another system's type, whose values can only be carried. */
  public static Type opaque(String name) {
    checkArgument(!name.isEmpty(), "an empty name");
    return named(Kind.OPAQUE, name, List.of());
  }

  /** A type that only the engine which runs the plan has values of, and compares as it states. */
  public static Type foreign(String name, Foreign traits) {
    checkArgument(!name.isEmpty(), "an empty name");
    return new Type(
        Kind.OPAQUE,
        0,
        0,
        new Details(name, ImmutableList.of(), ImmutableList.of(), ZoneOffset.UTC, traits));
  }

  /** What was stated of a {@link #foreign} type. */
  public Optional<Foreign> foreignTraits() {
    return Optional.ofNullable(details.foreign);
  }

  private static void checkDistinct(List<String> names, String owner, String what) {
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw new InvalidQueryException(owner + " has the " + what + " \"" + name + "\" twice");
      }
    }
  }

  /** Reads a type's SQL name, such as {@code numeric(12, 2)}, {@code INT8} or {@code uuid[]}. */
  public static Type parse(String name) {
    return parse(name, unused -> Optional.empty());
  }

  /** As {@link #parse(String)}, with a way to find the types that a schema declares by name. */
  public static Type parse(String name, Function<String, Optional<Type>> declared) {
    return TypeNames.parse(name, declared);
  }

  public Kind kind() {
    return kind;
  }

  /** A decimal's digits or a text's length; 0 means unlimited. */
  public int precision() {
    return precision;
  }

  /** A limited decimal's digits after the point. */
  public int scale() {
    return scale;
  }

  /** What an enum or an opaque type is called, or else the empty text. */
  public String name() {
    return details.name;
  }

  /** An enum's labels, from the least to the greatest. */
  public ImmutableList<String> labels() {
    return details.labels;
  }

  /** The zone of a timestamptz; UTC for any other type. */
  public ZoneId zone() {
    return details.zone;
  }

  /** A struct's fields, an array's element, or a map's key and value. */
  public ImmutableList<Field> fields() {
    return details.parts;
  }

  public Type element() {
    return part(Kind.ARRAY, 0);
  }

  public Type keyType() {
    return part(Kind.MAP, 0);
  }

  public Type valueType() {
    return part(Kind.MAP, 1);
  }

  private Type part(Kind owner, int index) {
    checkState(kind == owner, "%s is no %s", this, owner);
    return fields().get(index).type;
  }

  /** This nested type with other types for its {@link #fields}. */
  Type withParts(List<Type> types) {
    List<Field> parts = new ArrayList<>();
    for (Field field : fields()) {
      parts.add(new Field(field.name, types.get(parts.size())));
    }
    return nested(kind, parts);
  }

  /** Whether the test holds of this type, or of one inside it. */
  public boolean contains(Predicate<Type> test) {
    if (test.test(this)) {
      return true;
    }
    for (int i = 0; i < fields().size(); i++) {
      if (fields().get(i).type.contains(test)) {
        return true;
      }
    }
    return false;
  }

  public boolean isInteger() {
    return kind == Kind.SMALLINT || kind == Kind.INTEGER || kind == Kind.BIGINT;
  }

  public boolean isFloatingPoint() {
    return kind == Kind.REAL || kind == Kind.DOUBLE;
  }

  public boolean isNumber() {
    return isInteger() || kind == Kind.DECIMAL || isFloatingPoint();
  }

  /** Whether this is char or varchar. A citext is neither. */
  public boolean isText() {
    return kind == Kind.CHAR || kind == Kind.VARCHAR;
  }

  /** Whether this is a date, or a timestamp without a time zone. */
  public boolean isDateOrTimestamp() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP;
  }

  /** Whether this is a date, or a timestamp with or without a time zone. */
  public boolean isPointInTime() {
    return isDateOrTimestamp() || kind == Kind.TIMESTAMPTZ;
  }

  public boolean isNested() {
    return kind == Kind.ARRAY || kind == Kind.STRUCT || kind == Kind.MAP;
  }

  public boolean isOrdered() {
    return !contains(type -> type.kind == Kind.OPAQUE && !type.states(Foreign::isOrdered));
  }

  /** Whether values can be tested for equality, and so be grouped, joined and hashed. */
  public boolean hasEquality() {
    return !contains(
        type ->
            type.kind == Kind.OPAQUE
                && !type.name().isEmpty()
                && !type.states(Foreign::hasEquality));
  }

  /**
   * Whether no expression can tell two equal values apart. It can tell 1.0 from 1.00, 0 from -0 and
   * a month from 30 days.
   */
  public boolean equalValuesAreSame() {
    return !contains(type -> !type.operators().equalValuesAreSame(type));
  }

  boolean states(Predicate<Foreign> trait) {
    return details.foreign != null && trait.test(details.foreign);
  }

  /** Whether a value of either type may stand in for an equal value of the other. */
  public static boolean areSameWhenEqual(Type first, Type second) {
    return first.equalValuesAreSame()
        && second.equalValuesAreSame()
        && Coercion.representAlike(first, second);
  }

  /** Negative, zero or positive as the left value sorts before, with or after the right. */
  public int compare(Object left, Object right) {
    return operators().compare(left, right);
  }

  public boolean equal(Object left, Object right) {
    return operators().equal(left, right);
  }

  /** A stand-in whose {@code equals} and {@code hashCode} follow {@link #equal}. */
  public Object key(Object value) {
    return operators().key(value);
  }

  /**
   * A text that two values share just if they are equal, for a database to compare in their place.
   */
  public String keyText(Object value) {
    return NestedOperators.keyText(key(value));
  }

  /** The value as PostgreSQL shows it, but that a boolean on its own is spelt out. */
  public String toText(Object value) {
    return operators().toText(value, this);
  }

  /**
   * Reads a value as PostgreSQL does. Unlike a cast, this is held to no length or scale.
   *
   * @throws EvaluationException if the text is no value of this type
   */
  public Object fromText(String text) {
    try {
      return operators().fromText(text, this);
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
      throw Casts.invalid(text, this);
    }
  }

  /**
   * A Java object as the value of this type that equals it, such as a {@link Long} for an {@link
   * Integer}. Nothing is rounded or cut. Text is read only for the types that Java programs often
   * hold as text: uuid, inet, citext, jsonb and enums.
   *
   * @throws EvaluationException if there is no such value
   */
  public Object fromJava(Object object) {
    Object value = fromJavaOrNull(object);
    if (value == null) {
      throw new EvaluationException(
          Values.describe(object)
              + " does not fit the type "
              + this
              + Values.reasonNotToFit(object));
    }
    return value;
  }

  @Nullable Object fromJavaOrNull(Object object) {
    try {
      return operators().fromJava(object, this);
    } catch (EvaluationException | ArithmeticException e) {
      return null;
    }
  }

  /** The value's place on a line that follows the order, if such a line is known. */
  public OptionalDouble position(Object value) {
    return operators().position(value);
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

  /** The bytes that any value is taken to need, NULL too, in estimates and in counts. */
  public int fixedBytes() {
    return operators().fixedBytes(this);
  }

  /** Whether values need more than the {@link #fixedBytes}, as text needs its UTF-8. */
  public boolean hasVaryingWidth() {
    return contains(type -> type.fixedBytes() == 0);
  }

  /** The bytes that this value is taken to need. */
  public long bytes(Object value) {
    return operators().bytes(value, this);
  }

  /** This type with no limit on digits or length. */
  public Type unlimited() {
    if (isNested()) {
      return withParts(mapAll(fields(), field -> field.type.unlimited()));
    }
    return isText() ? VARCHAR : precision == 0 ? this : of(kind);
  }

  /** This type, with the zone given to each timestamptz in it that is in UTC, the default. */
  public Type inZone(ZoneId zone) {
    if (kind == Kind.TIMESTAMPTZ) {
      return equals(TIMESTAMPTZ) ? timestamptz(zone) : this;
    }
    return isNested() ? withParts(mapAll(fields(), field -> field.type.inZone(zone))) : this;
  }

  /** The type that values of both types become where they meet, as in a UNION or a CASE. */
  public Optional<Type> commonWith(Type other) {
    return Coercion.commonType(this, other);
  }

  /** Whether every value of this type is, as it stands, a value of the other. */
  public boolean fitsIn(Type other) {
    return Coercion.fits(this, other);
  }

  private TypeOperators operators() {
    return TypeOperators.of(kind);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Type that
            && kind == that.kind
            && precision == that.precision
            && scale == that.scale
            && (details == that.details || details.equals(that.details)));
  }

  @Override
  public int hashCode() {
    return (Names.of(kind).hashCode() * 31 + precision) * 31 + scale;
  }

  /** The name that {@link #parse} reads. */
  @Override
  public String toString() {
    return TypeNames.print(this);
  }
}
