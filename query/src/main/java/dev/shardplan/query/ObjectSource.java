package dev.shardplan.query;

import dev.shardplan.algebra.InvalidQueryException;
import java.util.Collection;
import java.util.OptionalDouble;
import java.util.Spliterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The caller's objects: a collection, or a stream that can be read only once. */
final class ObjectSource<T> {
  private final OptionalDouble size;
  private @Nullable Collection<? extends T> held;
  private @Nullable Stream<? extends T> unread;
  private boolean keeps;

  private ObjectSource(
      long size, @Nullable Collection<? extends T> held, @Nullable Stream<? extends T> unread) {
    this.size = size < 0 ? OptionalDouble.empty() : OptionalDouble.of((double) size);
    this.held = held;
    this.unread = unread;
  }

  static <T> ObjectSource<T> of(Collection<? extends T> objects) {
    return new ObjectSource<>(objects.size(), objects, null);
  }

  static <T> ObjectSource<T> of(Stream<? extends T> objects) {
    Spliterator<? extends T> items = objects.sequential().spliterator();
    return new ObjectSource<>(
        items.getExactSizeIfKnown(),
        null,
        StreamSupport.stream(items, false).onClose(objects::close));
  }

  /** The number of objects, if it can be known without reading them. */
  OptionalDouble size() {
    return size;
  }

  /** Has the first reader keep the objects for the others. */
  synchronized void keep() {
    keeps = true;
  }

  synchronized Stream<? extends T> open() {
    if (held != null) {
      return held.stream();
    }
    Stream<? extends T> objects = unread;
    if (objects == null) {
      throw new InvalidQueryException(
          "this stream has been read already; to read rows again, store them or start from a collection");
    }
    unread = null;
    if (!keeps) {
      return objects;
    }
    try (objects) {
      held = objects.toList();
      return held.stream();
    }
  }
}
