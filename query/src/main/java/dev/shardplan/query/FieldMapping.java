package dev.shardplan.query;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how each of the caller's objects becomes a row. Immutable. */
public final class FieldMapping<T> {
  /** One field and where its value comes from. */
  record Getter<T>(Field<?> field, Function<? super T, ? extends @Nullable Object> function) {}

  /** The objects as a table's source. */
  record Rows<T>(ObjectSource<T> objects, ImmutableList<Getter<T>> getters)
      implements ScannableTable {
    @Override
    public Stream<@Nullable Object[]> scan() {
      Stream<? extends T> opened = objects.open();
      // A source's reader keeps no array, so one does for all rows.
      @Nullable Object[] row = new Object[getters.size()];
      return Streams.stream(
              Iterators.transform(
                  opened.iterator(),
                  object -> {
                    for (int i = 0; i < row.length; i++) {
                      row[i] = getters.get(i).function.apply(object);
                    }
                    return row;
                  }))
          .onClose(opened::close);
    }
  }

  private final RelationalStreams streams;
  private final String name;
  private final ObjectSource<T> objects;
  private final ImmutableList<Getter<T>> getters;

  FieldMapping(
      RelationalStreams streams,
      String name,
      ObjectSource<T> objects,
      ImmutableList<Getter<T>> getters) {
    this.streams = streams;
    this.name = name;
    this.objects = objects;
    this.getters = getters;
  }

  /** One more field, whose value the function takes from an object; null is NULL. */
  public <V> FieldMapping<T> field(
      Field<V> field, Function<? super T, ? extends @Nullable V> value) {
    return with(new Getter<>(field, value));
  }

  /** A field for each component of the record that the objects are. */
  public FieldMapping<T> components(Class<T> shape) {
    if (!shape.isRecord()) {
      throw new InvalidQueryException(
          shape.getName() + " is no record; map each field by a function");
    }
    FieldMapping<T> mapping = this;
    for (RecordComponent component : shape.getRecordComponents()) {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      mapping = mapping.with(new Getter<>(Field.of(component), object -> read(accessor, object)));
    }
    return mapping;
  }

  public Relation relation() {
    return streams.scan(
        name,
        mapAll(getters, getter -> getter.field.name()),
        mapAll(getters, getter -> getter.field.sqlType()),
        objects.size(),
        new Rows<>(objects, getters));
  }

  private FieldMapping<T> with(Getter<T> added) {
    if (getters.stream()
        .anyMatch(getter -> getter.field.name().equalsIgnoreCase(added.field.name()))) {
      throw new InvalidQueryException(
          name + " has two fields named \"" + added.field.name() + "\"");
    }
    return new FieldMapping<>(streams, name, objects, concat(getters, ImmutableList.of(added)));
  }

  private static @Nullable Object read(Method accessor, Object object) {
    try {
      return accessor.invoke(object);
    } catch (ReflectiveOperationException e) {
      if (e instanceof InvocationTargetException thrown) {
        Throwables.throwIfUnchecked(thrown.getTargetException());
      }
      throw new ShardplanException("cannot call " + accessor, e);
    }
  }
}
