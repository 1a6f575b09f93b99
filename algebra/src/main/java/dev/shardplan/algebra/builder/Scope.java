package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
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

    /** The hidden column that is NULL only where an outer join has padded its table. */
    static Field rowMarker(String table, Column marker) {
      return new Field(table, ROW_MARKER, marker, true);
    }

    boolean marksRow() {
      return needsQualifier && name.equals(ROW_MARKER);
    }

    /**
     * Whether SQL would call it just so. No one chose the case of a stored column's name, so any
     * will do.
     */
    boolean isSpelt(@Nullable String table, String wanted) {
      return (name.equals(wanted) || (column.qualifier() != null && name.equals(column.name())))
          && (table == null
              || qualifier == null
              || qualifier.endsWith(table)
              || table.endsWith(qualifier));
    }

    Field with(Column other) {
      return new Field(qualifier, name, other, needsQualifier);
    }

    boolean answersTo(@Nullable String table, String wanted) {
      return Names.same(name, wanted) && answersTo(table);
    }

    /** A table under a schema answers to its name with or without the schema. */
    boolean answersTo(@Nullable String wanted) {
      if (wanted == null || qualifier == null) {
        return wanted == null && !needsQualifier;
      }
      return Names.same(qualifier, wanted)
          || endsWithPart(qualifier, wanted)
          || endsWithPart(wanted, qualifier);
    }

    private static boolean endsWithPart(String whole, String part) {
      int dot = whole.length() - part.length() - 1;
      return dot > 0 && whole.charAt(dot) == '.' && Names.same(whole.substring(dot + 1), part);
    }

    String fullName() {
      return qualifier == null ? name : qualifier + "." + name;
    }
  }

  static final String ROW_MARKER = "*";

  private final FieldLog log;
  private final int size;

  // Racy but safe: every thread computes the same immutable values.
  private @Nullable ImmutableList<Field> fields;
  private @Nullable ImmutableSet<Column> columns;

  private Scope(FieldLog log, int size) {
    this.log = log;
    this.size = size;
  }

  static Scope of(List<Field> fields) {
    return new Scope(new FieldLog(fields), fields.size());
  }

  ImmutableList<Field> fields() {
    ImmutableList<Field> known = fields;
    if (known == null) {
      known = log.prefix(size);
      fields = known;
    }
    return known;
  }

  boolean startsWith(List<Field> first) {
    return first.size() <= size && log.prefix(first.size()).equals(first);
  }

  boolean has(Column column) {
    ImmutableSet<Column> known = columns;
    if (known == null) {
      known = ImmutableSet.copyOf(mapAll(fields(), Field::column));
      columns = known;
    }
    return known.contains(column);
  }

  /** The fields that {@code *} stands for. */
  ImmutableList<Field> visible() {
    return keepIf(fields(), field -> !field.needsQualifier);
  }

  ImmutableList<Column> visibleColumns() {
    return mapAll(visible(), Field::column);
  }

  Scope and(Scope other) {
    return new Scope(log.append(size, other.fields()), size + other.size);
  }

  /** The one field of this name, or null if there is none. */
  @Nullable Field find(@Nullable String qualifier, String name) {
    List<Field> named = log.named(size, qualifier, name);
    if (named.size() > 1 && Iterables.any(named, field -> field.isSpelt(qualifier, name))) {
      named = keepIf(named, field -> field.isSpelt(qualifier, name));
    }
    Field found = null;
    for (Field field : named) {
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
    ImmutableList<Field> found =
        keepIf(fields(), field -> field.answersTo(qualifier) && !field.marksRow());
    if (qualifier != null && found.isEmpty()) {
      throw new UnknownNameException(
          "table",
          qualifier,
          fields().stream().map(Field::qualifier).filter(Objects::nonNull).toList());
    }
    return found;
  }
}
