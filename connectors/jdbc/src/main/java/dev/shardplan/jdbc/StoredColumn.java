package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A column as a database describes it.
 *
 * @param isCollated whether it may have a collation of its own, under which other texts are equal
 */
record StoredColumn(String name, StoredType type, boolean isCollated) {
  /** A column of DuckDB, whose type is written as by DESCRIBE. */
  StoredColumn(String name, String typeName, boolean isCollated) {
    this(name, DuckDbType.parse(typeName), isCollated);
  }

  /** Reads each declared column from the stored one of its name. */
  static StoredTable match(
      SqlText from, List<StoredColumn> stored, List<Table.Attribute> declared, Dialect dialect) {
    List<StoredColumn> found = find(stored, declared);
    List<SqlText> values =
        IntStream.range(0, found.size())
            .mapToObj(i -> found.get(i).as(declared.get(i).type(), dialect))
            .toList();
    return new StoredTable(from, values::get);
  }

  static List<StoredColumn> find(List<StoredColumn> stored, List<Table.Attribute> declared) {
    List<String> names = mapAll(stored, StoredColumn::name);
    return mapAll(declared, column -> stored.get(indexOf("column", column.name(), names)));
  }

  /** The one name that is spelt so or, failing that, the one that differs only in case. */
  static int indexOf(String what, String name, List<String> names) {
    List<String> matches =
        keepIf(names, names.contains(name) ? name::equals : other -> Names.same(name, other));
    if (matches.isEmpty()) {
      throw new InvalidInputException(Names.unknown(what, name, names));
    }
    if (matches.size() > 1) {
      throw new InvalidInputException("more than one " + what + " is named \"" + name + "\"");
    }
    return names.indexOf(matches.get(0));
  }

  /** The type to declare. Nanoseconds make it opaque only if some row has them. */
  Type typeToDeclare(Connection connection, SqlText from) throws SQLException {
    if (!(type instanceof DuckDbType fine && fine.hasNanoseconds())) {
      return type.type();
    }
    SqlText column = SqlText.name(name);
    boolean isFiner =
        Queries.list(
                connection,
                SqlText.of("SELECT EXISTS (FROM %s WHERE %s)", from, fine.isTooFine(column, 0)),
                row -> row.getBoolean(1))
            .get(0);
    return isFiner ? Type.opaque(type.name()) : type.type();
  }

  /** The column's values as {@link StoredTable} wants them. */
  private SqlText as(Type declared, Dialect dialect) {
    SqlText column = SqlText.name(name);
    Type stored = type.type();
    Optional<SqlText> value =
        switch (declared.kind()) {
          case CHAR, VARCHAR, CITEXT -> Optional.of(asText(dialect));
          case OPAQUE ->
              Optional.of(
                  declared.hasEquality() && stored.kind() != Type.Kind.CHAR
                      ? type.exact(column)
                      : asText(dialect));
          case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE -> asNumber(declared, dialect);
          case ENUM ->
              onlyIf(stored.kind() == Type.Kind.ENUM || isWritten(), asEnum(declared, dialect));
          case ARRAY, STRUCT, MAP ->
              onlyIf(isWritten() || canRead(stored, declared), asNested(declared, dialect));
          case TIMESTAMP ->
              stored.equals(Type.TIMESTAMPTZ)
                  ? Optional.of(SqlText.of("timezone('UTC', %s)", type.exact(column)))
                  : onlyIf(stored.isDateOrTimestamp(), dialect.cast(type.exact(column), declared));
          case UUID, INET, JSONB ->
              onlyIf(
                  stored.equals(declared) || isWritten() || type.name().equals("json"),
                  dialect.cast(column, declared));
          case TIMESTAMPTZ ->
              type.name().equals(DuckDbType.INT96)
                  ? Optional.of(SqlText.of("timezone('UTC', %s)", type.exact(column)))
                  : onlyIf(stored.equals(Type.TIMESTAMPTZ), type.exact(column));
          case BOOLEAN, DATE, TIME, INTERVAL, BYTEA, NULL ->
              onlyIf(
                  stored.kind() == declared.kind(),
                  dialect.has(declared) ? type.exact(column) : type.text(column));
        };
    return value.orElseThrow(
        () ->
            new InvalidInputException(
                "column "
                    + name
                    + " is stored as "
                    + (stored.isNested() ? stored : type.name())
                    + ", which cannot be read as "
                    + declared));
  }

  private static Optional<SqlText> onlyIf(boolean isReadable, SqlText value) {
    return isReadable ? Optional.of(value) : Optional.empty();
  }

  private boolean isWritten() {
    return type.type().isText() || type.type().equals(Type.CITEXT);
  }

  private SqlText asText(Dialect dialect) {
    return uncollated(type.shown(SqlText.name(name)), dialect);
  }

  private SqlText uncollated(SqlText text, Dialect dialect) {
    return isCollated ? dialect.byCodePoint(text) : text;
  }

  /** Only a real or a double rounds, and only a number that is stored exactly. */
  private Optional<SqlText> asNumber(Type declared, Dialect dialect) {
    SqlText column = SqlText.name(name);
    SqlText cast = dialect.cast(column, declared);
    Type stored = type.type();
    if (stored.equals(declared) || (stored.isInteger() && declared.isInteger())) {
      return Optional.of(column);
    }
    if (stored.equals(Type.DOUBLE) && declared.equals(Type.REAL)) {
      return Optional.of(
          Guards.failingIf(
              SqlText.of("%s <> %s", cast, column),
              "column " + name + " holds a double that is no real; declare it as double",
              cast,
              declared,
              dialect));
    }
    if (declared.isFloatingPoint()) {
      return onlyIf(stored.isNumber(), cast);
    }
    if (declared.isInteger()) {
      return onlyIf(stored.isNumber() && stored.precision() > 0 && stored.scale() == 0, cast);
    }
    // Adding a zero raises the scale to the declared one, and keeps any digits beyond it.
    return onlyIf(
        stored.isNumber() && !stored.isFloatingPoint(),
        dialect.has(declared)
            ? SqlText.of("(%s + %s)", column, dialect.cast(SqlText.of("0"), declared))
            : column);
  }

  /** Where the stored labels are not the declared ones, each value is checked to be among them. */
  private SqlText asEnum(Type declared, Dialect dialect) {
    if (type.type().fitsIn(declared)) {
      return type.exact(SqlText.name(name));
    }
    SqlText label = asText(dialect);
    return dialect.cast(
        Guards.failingIf(
            declared.labels().isEmpty()
                ? SqlText.of("%s IS NOT NULL", label)
                : SqlText.of(
                    "%s NOT IN (%s)",
                    label, SqlText.join(", ", mapAll(declared.labels(), SqlText::parameter))),
            "column "
                + name
                + " holds a label that its declared enum lacks; add it, or analyze again",
            label,
            Type.VARCHAR,
            dialect),
        declared);
  }

  private SqlText asNested(Type declared, Dialect dialect) {
    SqlText column = SqlText.name(name);
    if (!dialect.has(declared)) {
      return isWritten() ? asText(dialect) : type.text(column, declared);
    }
    // A cast to the declared digits would round.
    SqlText array = dialect.cast(column, declared.unlimited());
    return declared.element().isText() ? uncollated(array, dialect) : array;
  }

  /** Whether the text of a nested value, or of a part of one, means the same in the other type. */
  private boolean canRead(Type stored, Type declared) {
    if (declared.kind() == Type.Kind.ARRAY && declared.element().kind() == Type.Kind.ARRAY) {
      // PostgreSQL's types do not tell an array's dimensions.
      if (canRead(stored, declared.element())) {
        return true;
      }
    }
    if (type instanceof DuckDbType
        && stored.kind() == Type.Kind.STRUCT
        && declared.kind() == Type.Kind.STRUCT) {
      // Fields are found by name, since later files may have more.
      return stored.fields().stream()
          .allMatch(
              field ->
                  declared.fields().stream()
                      .anyMatch(
                          other ->
                              Names.same(field.name(), other.name())
                                  && canRead(field.type(), other.type())));
    }
    if (declared.isNested()) {
      return stored.kind() == declared.kind()
          && namesOf(stored).equals(namesOf(declared))
          && IntStream.range(0, stored.fields().size())
              .allMatch(
                  i -> canRead(stored.fields().get(i).type(), declared.fields().get(i).type()));
    }
    return stored.kind() == declared.kind()
        || declared.isText()
        || declared.kind() == Type.Kind.OPAQUE
        || (stored.isText() && (declared.kind() == Type.Kind.ENUM || declared.equals(Type.UUID)))
        || (stored.isInteger() && (declared.isInteger() || declared.kind() == Type.Kind.DECIMAL));
  }

  private static List<String> namesOf(Type nested) {
    return mapAll(nested.fields(), field -> Names.fold(field.name()));
  }
}
