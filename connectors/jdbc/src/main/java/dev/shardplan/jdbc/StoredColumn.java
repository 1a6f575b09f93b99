package dev.shardplan.jdbc;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A column as a database describes it.
 *
 * @param typeName the database's name for its type
 * @param isCollated whether it may have a collation of its own, under which other texts are equal
 */
record StoredColumn(String name, String typeName, boolean isCollated) {
  private static final Pattern ZONED = Pattern.compile("timestamp(\\(\\d\\))? with time zone");
  private static final Pattern OTHER_INTEGER =
      Pattern.compile("u(tiny|small|big)int|uinteger|u?hugeint");

  /** Reads each declared column from the stored one of its name. */
  static StoredTable match(
      SqlText from, List<StoredColumn> stored, List<Table.Attribute> declared, Dialect dialect) {
    List<String> names = mapAll(stored, StoredColumn::name);
    List<SqlText> values =
        mapAll(
            declared,
            column ->
                stored.get(indexOf("column", column.name(), names)).as(column.type(), dialect));
    return new StoredTable(from, values::get);
  }

  /** The one name that is spelt so or, failing that, the one that differs only in case. */
  static int indexOf(String what, String name, List<String> names) {
    List<String> matches =
        keepIf(names, names.contains(name) ? name::equals : name::equalsIgnoreCase);
    if (matches.isEmpty()) {
      throw new InvalidInputException(Names.unknown(what, name, names));
    }
    if (matches.size() > 1) {
      throw new InvalidInputException("more than one " + what + " is named \"" + name + "\"");
    }
    return names.indexOf(matches.get(0));
  }

  /** The column's values in the declared type. No conversion here may round an exact value. */
  private SqlText as(Type declared, Dialect dialect) {
    SqlText column = SqlText.name(name);
    Type stored = type();
    if (declared.isText()) {
      SqlText text = dialect.cast(column, declared);
      return isCollated ? dialect.byCodePoint(text) : text;
    }
    if (declared.equals(Type.OPAQUE)) {
      return column;
    }
    if (declared.equals(Type.TIMESTAMP) && ZONED.matcher(Names.fold(typeName)).matches()) {
      return SqlText.of("timezone('UTC', %s)", column);
    }
    if (declared.equals(Type.DOUBLE)
        ? stored.isNumber()
        : declared.equals(Type.TIMESTAMP) && stored.isDateOrTimestamp()) {
      return dialect.cast(column, declared);
    }
    if (stored.equals(declared) || (stored.isInteger() && declared.isInteger())) {
      return column;
    }
    if (declared.isInteger()
        && stored.precision() > 0
        && stored.scale() == 0
        && stored.isNumber()) {
      return dialect.cast(column, declared);
    }
    if (declared.kind() == Type.Kind.DECIMAL && stored.isNumber() && !stored.equals(Type.DOUBLE)) {
      // Adding a zero raises the scale to the declared one, and keeps any digits beyond it.
      return dialect.has(declared)
          ? SqlText.of("(%s + %s)", column, dialect.cast(SqlText.of("0"), declared))
          : column;
    }
    throw new InvalidInputException(
        "column "
            + name
            + " is stored as "
            + Names.fold(typeName)
            + ", which cannot be read as "
            + declared);
  }

  /** The type to declare for a column of a database's type. */
  static Type readable(String typeName) {
    return Names.fold(typeName).matches(ZONED + "|timestamptz")
        ? Type.TIMESTAMP
        : new StoredColumn("", typeName, false).type();
  }

  private Type type() {
    String spelling = Names.fold(typeName);
    if (OTHER_INTEGER.matcher(spelling).matches()) {
      return Type.decimal(39, 0);
    }
    try {
      return Type.parse(spelling.replaceFirst("^timestamp_(s|ms|ns)$", "timestamp"));
    } catch (InvalidInputException unknown) {
      return Type.OPAQUE;
    }
  }
}
