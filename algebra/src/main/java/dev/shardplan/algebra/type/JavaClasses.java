package dev.shardplan.algebra.type;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import java.lang.reflect.ParameterizedType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The SQL types that Java's classes stand for. */
public final class JavaClasses {
  private static final ImmutableMap<Class<?>, Type> TYPES =
      ImmutableMap.<Class<?>, Type>builder()
          .put(Boolean.class, Type.BOOLEAN)
          .put(Byte.class, Type.SMALLINT)
          .put(Short.class, Type.SMALLINT)
          .put(Integer.class, Type.INTEGER)
          .put(Long.class, Type.BIGINT)
          .put(BigInteger.class, Type.DECIMAL)
          .put(BigDecimal.class, Type.DECIMAL)
          .put(Float.class, Type.DOUBLE)
          .put(Double.class, Type.DOUBLE)
          .put(String.class, Type.VARCHAR)
          .put(Citext.class, Type.CITEXT)
          .put(LocalDate.class, Type.DATE)
          .put(LocalTime.class, Type.TIME)
          .put(LocalDateTime.class, Type.TIMESTAMP)
          .put(Instant.class, Type.TIMESTAMPTZ)
          .put(Interval.class, Type.INTERVAL)
          .put(UUID.class, Type.UUID)
          .put(byte[].class, Type.BYTEA)
          .put(Inet.class, Type.INET)
          .put(Jsonb.class, Type.JSONB)
          .buildOrThrow();

  private JavaClasses() {}

  /**
   * The type for a class, or for a generic type such as {@code List<UUID>}. What SQL has no type
   * for is opaque.
   */
  public static Type typeOf(java.lang.reflect.Type javaType) {
    Class<?> javaClass = Primitives.wrap(TypeToken.of(javaType).getRawType());
    if (javaClass.isEnum()) {
      return Type.enumOf(
          javaClass.getSimpleName(),
          mapAll(
              Arrays.asList(javaClass.getEnumConstants()),
              constant -> ((Enum<?>) constant).name()));
    }
    if (javaClass == List.class) {
      Type items = typeOf(itemsOf(javaType));
      return items.equals(Type.OPAQUE) ? items : Type.arrayOf(items);
    }
    return TYPES.getOrDefault(javaClass, Type.OPAQUE);
  }

  /** What a list's type says of its items. */
  public static java.lang.reflect.Type itemsOf(java.lang.reflect.Type listType) {
    return listType instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()[0]
        : Object.class;
  }

  /**
   * As {@link Type#fromJava}, for an object that stays in this process. An instant or a time of day
   * keeps its nanoseconds, since those of Java's clock have them.
   */
  public static Object valueOf(Object object, Type type) {
    if (object instanceof List<?> items && type.kind() == Type.Kind.ARRAY) {
      List<@Nullable Object> values = new ArrayList<>(items.size());
      items.forEach(item -> values.add(item == null ? null : valueOf(item, type.element())));
      return new CallersList(Collections.unmodifiableList(values), (List<?>) originalOf(items));
    }
    boolean isHeld =
        (object instanceof Instant && type.kind() == Type.Kind.TIMESTAMPTZ)
            || (object instanceof LocalTime && type.equals(Type.TIME));
    return isHeld ? object : type.fromJava(object);
  }

  /** The list that {@link #valueOf} made this value of, or else the value itself. */
  public static Object originalOf(Object value) {
    return value instanceof CallersList list ? list.original() : value;
  }

  /** The type of a constant. A list is an array of the type that its items have in common. */
  public static Type typeOfValue(Object value) {
    if (value instanceof List<?> items) {
      Optional<Type> common = Optional.of(Type.NULL);
      for (Object item : items) {
        common = item == null ? common : common.flatMap(typeOfValue(item)::commonWith);
      }
      return common.filter(Type::isOrdered).map(Type::arrayOf).orElse(Type.OPAQUE);
    }
    return value instanceof Enum<?> constant
        ? typeOf(constant.getDeclaringClass())
        : TYPES.getOrDefault(value.getClass(), Type.OPAQUE);
  }
}
