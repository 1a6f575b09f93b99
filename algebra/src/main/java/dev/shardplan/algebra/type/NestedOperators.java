package dev.shardplan.algebra.type;

import com.google.common.base.Preconditions;
import com.google.common.hash.Hasher;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.internal.Immutables;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Arrays, structs and maps. Each is a sequence of parts, and compares part by part, with NULL equal
 * to NULL and after all else.
 */
abstract class NestedOperators extends TypeOperators {
  static final NestedOperators ARRAY = new ArrayOperators();
  static final NestedOperators STRUCT = new StructOperators();
  static final NestedOperators MAP = new MapOperators();

  private static final Comparator<@Nullable Object> PART_ORDER =
      Comparator.nullsLast(Values::compare);

  private NestedOperators(Class<?> valueClass) {
    super(valueClass, 0);
  }

  static NestedOperators of(Type type) {
    return (NestedOperators) of(type.kind());
  }

  abstract List<? extends @Nullable Object> parts(Object value);

  abstract Object assemble(List<@Nullable Object> parts);

  /** The parts of a Java object that can stand for a value, or null. */
  abstract @Nullable List<? extends @Nullable Object> javaParts(Object object, Type type);

  /** An array's one field and a map's two repeat. */
  static Type partType(Type type, int index) {
    return type.isNested() ? type.fields().get(index % type.fields().size()).type() : Type.OPAQUE;
  }

  /** The value of these parts, each that is not NULL changed with its index in view. */
  <T> Object convert(List<? extends @Nullable T> parts, BiFunction<T, Integer, Object> change) {
    List<@Nullable Object> changed = new ArrayList<>(parts.size());
    for (T part : parts) {
      changed.add(part == null ? null : change.apply(part, changed.size()));
    }
    return assemble(changed);
  }

  @Override
  int compare(Object left, Object right) {
    List<? extends @Nullable Object> a = parts(left);
    List<? extends @Nullable Object> b = parts(right);
    for (int i = 0; i < a.size() && i < b.size(); i++) {
      int order = PART_ORDER.compare(a.get(i), b.get(i));
      if (order != 0) {
        return order;
      }
    }
    return a.size() - b.size();
  }

  @Override
  Object key(Object value) {
    List<@Nullable Object> keys = new ArrayList<>();
    for (Object part : parts(value)) {
      keys.add(part == null ? null : Values.key(part));
    }
    return keys;
  }

  static String keyText(Object key) {
    if (key instanceof List<?> parts) {
      List<@Nullable String> texts = new ArrayList<>();
      for (Object part : parts) {
        texts.add(part == null ? null : keyText(part));
      }
      return NestedText.printArray(texts, false);
    }
    if (key instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(0, bytes);
      return Values.toText(bytes);
    }
    return key.toString();
  }

  @Override
  void hash(Object value, Hasher hasher) {
    List<? extends @Nullable Object> parts = parts(value);
    RowHash.putAll(parts, hasher.putByte(RowHash.NESTED).putInt(parts.size()));
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    List<? extends @Nullable Object> parts = javaParts(object, type);
    return parts == null
        ? null
        : this.<Object>convert(parts, (part, i) -> partType(type, i).fromJava(part));
  }

  @Override
  long bytes(Object value, Type type) {
    long bytes = 0;
    int index = 0;
    for (Object part : parts(value)) {
      Type partType = partType(type, index++);
      bytes += part == null ? partType.fixedBytes() : partType.bytes(part);
    }
    return bytes;
  }

  Object fromTexts(List<@Nullable String> texts, Type type) {
    return this.<String>convert(texts, (text, i) -> partType(type, i).fromText(text));
  }

  List<@Nullable String> toTexts(Object value, Type type) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Object part : parts(value)) {
      texts.add(
          part instanceof Boolean truth
              ? (truth ? "t" : "f")
              : part == null ? null : partType(type, texts.size()).toText(part));
    }
    return texts;
  }

  private static final class ArrayOperators extends NestedOperators {
    ArrayOperators() {
      super(List.class);
    }

    @Override
    List<? extends @Nullable Object> parts(Object value) {
      return (List<?>) value;
    }

    @Override
    Object assemble(List<@Nullable Object> parts) {
      return Collections.unmodifiableList(parts);
    }

    @Override
    @Nullable List<? extends @Nullable Object> javaParts(Object object, Type type) {
      if (object instanceof Object[] array) {
        return Arrays.asList(array);
      }
      return object instanceof List<?> list ? list : null;
    }

    @Override
    String toText(Object value, Type type) {
      return NestedText.printArray(
          toTexts(value, type), parts(value).stream().anyMatch(List.class::isInstance));
    }

    @Override
    Object fromText(String text, Type type) {
      return fromTexts(NestedText.parseArray(text, type.element().kind() == Type.Kind.ARRAY), type);
    }
  }

  private static final class StructOperators extends NestedOperators {
    StructOperators() {
      super(Struct.class);
    }

    @Override
    List<? extends @Nullable Object> parts(Object value) {
      return ((Struct) value).values();
    }

    @Override
    Object assemble(List<@Nullable Object> parts) {
      return new Struct(parts);
    }

    /** Also takes a list of the values, or a map from the fields' names. */
    @Override
    @Nullable List<? extends @Nullable Object> javaParts(Object object, Type type) {
      if (object instanceof Map<?, ?> byName) {
        List<String> names = Immutables.mapAll(type.fields(), Type.Field::name);
        List<@Nullable Object> values = new ArrayList<>();
        names.forEach(name -> values.add(byName.get(name)));
        return names.containsAll(byName.keySet()) ? values : null;
      }
      List<? extends @Nullable Object> parts =
          object instanceof Struct ? parts(object) : ARRAY.javaParts(object, type);
      return parts != null && parts.size() == type.fields().size() ? parts : null;
    }

    @Override
    int fixedBytes(Type type) {
      return type.fields().stream().mapToInt(field -> field.type().fixedBytes()).sum();
    }

    @Override
    String toText(Object value, Type type) {
      return NestedText.printStruct(toTexts(value, type));
    }

    @Override
    Object fromText(String text, Type type) {
      List<@Nullable String> texts = NestedText.parseStruct(text);
      Preconditions.checkArgument(texts.size() == type.fields().size());
      return fromTexts(texts, type);
    }
  }

  /** The parts are each key and its value in turn, from the least key on. */
  private static final class MapOperators extends NestedOperators {
    MapOperators() {
      super(SortedMap.class);
    }

    @Override
    List<? extends @Nullable Object> parts(Object value) {
      List<@Nullable Object> parts = new ArrayList<>();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        parts.add(entry.getKey());
        parts.add(entry.getValue());
      }
      return parts;
    }

    @Override
    Object assemble(List<@Nullable Object> parts) {
      SortedMap<Object, @Nullable Object> map = new TreeMap<>(Values.ORDER);
      for (int i = 0; i < parts.size(); i += 2) {
        Object key = parts.get(i);
        if (key == null || map.containsKey(key)) {
          throw new EvaluationException("a map's keys cannot be NULL or repeat");
        }
        map.put(key, parts.get(i + 1));
      }
      return Collections.unmodifiableSortedMap(map);
    }

    @Override
    @Nullable List<? extends @Nullable Object> javaParts(Object object, Type type) {
      return object instanceof Map ? parts(object) : null;
    }

    @Override
    String toText(Object value, Type type) {
      return NestedText.printMap(toTexts(value, type));
    }

    @Override
    Object fromText(String text, Type type) {
      return fromTexts(NestedText.parseMap(text), type);
    }
  }
}
