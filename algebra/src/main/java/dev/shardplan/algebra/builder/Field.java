package dev.shardplan.algebra.builder;

import java.lang.reflect.RecordComponent;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The name and Java class of a column. A query that uses it is refused, as it is built, unless its
 * relation has such a column.
 */
public final class Field<T> extends Typed<T> {
  private final @Nullable String table;
  private final String name;

  private Field(@Nullable String table, String name, JavaType<T> type) {
    super(
        new Term(
            name,
            new Term.Named(table, name, false),
            binding -> type.checked(binding.lookUp(new Term.Named(table, name, false)))),
        type);
    this.table = table;
    this.name = name;
  }

  /** The column {@code name} or {@code table.name}. A class that SQL has no type for is opaque. */
  public static <T> Field<T> of(String path, Class<T> javaClass) {
    int dot = path.lastIndexOf('.');
    return new Field<>(
        dot < 0 ? null : path.substring(0, dot), path.substring(dot + 1), JavaType.of(javaClass));
  }

  /** The column that a record's component stands for. A {@code List<UUID>} is an array of uuids. */
  public static Field<?> of(RecordComponent component) {
    return new Field<>(null, component.getName(), JavaType.ofGeneric(component.getGenericType()));
  }

  public String name() {
    return name;
  }

  /** This field of the relation with that name or alias. */
  public Field<T> from(String relation) {
    return new Field<>(relation, name, type());
  }

  /** Declares this field a foreign key. */
  public Reference references(Field<T> target) {
    return new Reference(eq(target));
  }

  Field<T> named(String other) {
    return new Field<>(null, other, type());
  }

  @Nullable String table() {
    return table;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Field<?> field
        && Objects.equals(table, field.table)
        && name.equals(field.name)
        && javaClass() == field.javaClass();
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return table == null ? name : table + "." + name;
  }
}
