package dev.shardplan.algebra.builder;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Type;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns that all {@link Row}s of a relation share. */
public final class Header {
  private final Scope scope;
  private final Map<Field<?>, Integer> positions = new ConcurrentHashMap<>();

  Header(Scope scope) {
    this.scope = Scope.of(scope.visible());
  }

  public ImmutableList<String> names() {
    return mapAll(scope.fields(), Scope.Field::name);
  }

  public ImmutableList<Type> types() {
    return mapAll(scope.visibleColumns(), Column::type);
  }

  /**
   * A row of these values, which are of the classes that their types' kinds name. The array must
   * not change afterwards.
   */
  public Row row(@Nullable Object[] values) {
    checkArgument(values.length == scope.fields().size(), "a row needs one value for each column");
    return new Row(this, values);
  }

  /** Another relation's columns, in their order, under this header's names. */
  public Relation naming(Relation relation) {
    List<Column> columns = relation.scope().visibleColumns();
    checkArgument(mapAll(columns, Column::type).equals(types()), "the relation has other columns");
    return relation.withFields(
        IntStream.range(0, columns.size())
            .mapToObj(i -> scope.fields().get(i).with(columns.get(i)))
            .toList());
  }

  /**
   * Makes a record of a row, from the columns that its components name. They are checked here,
   * before any row is read.
   */
  public <R extends Record> Function<Row, R> mapperTo(Class<R> shape) {
    List<Field<?>> fields =
        mapAll(TableSchema.fieldsOf(shape), field -> TableSchema.spelledAsIn(scope, field));
    fields.forEach(this::positionOf);
    Class<?>[] classes =
        Arrays.stream(shape.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    Constructor<R> constructor;
    try {
      constructor = shape.getDeclaredConstructor(classes);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("a record lacks its canonical constructor", e);
    }
    constructor.setAccessible(true);
    return row -> {
      @Nullable Object[] arguments = new Object[classes.length];
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] =
            classes[i].isPrimitive() ? row.get(fields.get(i)) : row.orNull(fields.get(i));
      }
      return construct(constructor, arguments);
    };
  }

  private static <R> R construct(Constructor<R> constructor, @Nullable Object[] arguments) {
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      if (e instanceof InvocationTargetException thrown) {
        Throwables.throwIfUnchecked(thrown.getTargetException());
      }
      throw new ShardplanException("cannot make a " + constructor.getName(), e);
    }
  }

  @CanIgnoreReturnValue
  int positionOf(Field<?> field) {
    Integer known = positions.get(field);
    if (known == null) {
      known = scope.fields().indexOf(scope.get(field));
      positions.put(field, known);
    }
    return known;
  }
}
