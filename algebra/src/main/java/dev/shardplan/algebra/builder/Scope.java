package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Column;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The names under which a relation shows its columns. */
final class Scope {
  /**
   * One name of a column.
   *
   * @param needsQualifier whether a USING or natural join has put a merged column in its place
   */
  record Field(@Nullable String qualifier, String name, Column column, boolean needsQualifier) {
    Field(@Nullable String qualifier, String name, Column column) {
      this(qualifier, name, column, false);
    }

    Field with(Column other) {
      return new Field(qualifier, name, other, needsQualifier);
    }

    /** A table under a schema answers to its name with or without the schema. */
    boolean answersTo(@Nullable String wanted) {
      if (wanted == null || qualifier == null) {
        return wanted == null && !needsQualifier;
      }
      return qualifier.equalsIgnoreCase(wanted)
          || endsWithPart(qualifier, wanted)
          || endsWithPart(wanted, qualifier);
    }

    private static boolean endsWithPart(String whole, String part) {
      int dot = whole.length() - part.length() - 1;
      return dot > 0
          && whole.charAt(dot) == '.'
          && whole.regionMatches(true, dot + 1, part, 0, part.length());
    }

    String fullName() {
      return qualifier == null ? name : qualifier + "." + name;
    }
  }

  private final ImmutableList<Field> fields;

  private Scope(ImmutableList<Field> fields) {
    this.fields = fields;
  }

  static Scope of(List<Field> fields) {
    return new Scope(ImmutableList.copyOf(fields));
  }

  ImmutableList<Field> fields() {
    return fields;
  }

  /** The fields that {@code *} stands for. */
  ImmutableList<Field> visible() {
    return keepIf(fields, field -> !field.needsQualifier);
  }

  ImmutableList<Column> visibleColumns() {
    return mapAll(visible(), Field::column);
  }

  Scope and(Scope other) {
    return new Scope(concat(fields, other.fields));
  }

  /** The one field of this name, or null if there is none. */
  @Nullable Field find(@Nullable String qualifier, String name) {
    Field found = null;
    for (Field field : fields) {
      if (field.name.equalsIgnoreCase(name) && field.answersTo(qualifier)) {
        if (found != null && found.column != field.column) {
          throw new InvalidQueryException(
              "the column \""
                  + name
                  + "\" is ambiguous: it could be "
                  + found.fullName()
                  + " or "
                  + field.fullName());
        }
        found = field;
      }
    }
    return found;
  }

  Field get(String name) {
    Field field = find(null, name);
    if (field == null) {
      throw new UnknownNameException("column", name, mapAll(visible(), Field::name));
    }
    return field;
  }

  /** The one field that a typed field names, if its column is of that type. */
  Field get(dev.shardplan.algebra.builder.Field<?> wanted) {
    Field field = find(wanted.table(), wanted.name());
    if (field == null) {
      throw new UnknownNameException(
          "column", wanted.toString(), mapAll(visible(), Field::fullName));
    }
    wanted.type().checked(field.column);
    return field;
  }

  /** The fields of {@code qualifier.*}, or of {@code *} if the qualifier is null. */
  ImmutableList<Field> expand(@Nullable String qualifier) {
    ImmutableList<Field> found = keepIf(fields, field -> field.answersTo(qualifier));
    if (qualifier != null && found.isEmpty()) {
      throw new UnknownNameException(
          "table",
          qualifier,
          fields.stream().map(Field::qualifier).filter(Objects::nonNull).toList());
    }
    return found;
  }
}
