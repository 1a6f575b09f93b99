package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A type of DuckDB, and so of a Parquet file.
 *
 * @param parts the types of a struct's fields, a list's element, or a map's key and value
 */
record DuckDbType(String name, Type type, List<DuckDbType> parts) implements StoredType {
  private static final ImmutableMap<String, Type> PLAIN =
      ImmutableMap.<String, Type>builder()
          .put("boolean", Type.BOOLEAN)
          .put("tinyint", Type.SMALLINT)
          .put("smallint", Type.SMALLINT)
          .put("integer", Type.INTEGER)
          .put("bigint", Type.BIGINT)
          .put("hugeint", Type.decimal(39, 0))
          .put("utinyint", Type.SMALLINT)
          .put("usmallint", Type.INTEGER)
          .put("uinteger", Type.BIGINT)
          .put("ubigint", Type.decimal(20, 0))
          .put("uhugeint", Type.decimal(39, 0))
          .put("float", Type.REAL)
          .put("double", Type.DOUBLE)
          .put("varchar", Type.VARCHAR)
          // DuckDB compares JSON as text.
          .put("json", Type.VARCHAR)
          .put("\"null\"", Type.VARCHAR)
          .put("date", Type.DATE)
          .put("timestamp", Type.TIMESTAMP)
          .put("timestamp_s", Type.TIMESTAMP)
          .put("timestamp_ms", Type.TIMESTAMP)
          .put("timestamp_ns", Type.TIMESTAMP)
          .put("timestamp with time zone", Type.TIMESTAMPTZ)
          .put("timestamptz_ns", Type.TIMESTAMPTZ)
          .put("time", Type.TIME)
          .put("time_ns", Type.TIME)
          .put("interval", Type.INTERVAL)
          .put("uuid", Type.UUID)
          .put("blob", Type.BYTEA)
          .buildOrThrow();

  /** Parquet's old instant, which is read as a struct of a date and a time in nanoseconds. */
  static final String INT96 = "int96";

  private static final Pattern LIST = Pattern.compile("(?s)(.*)\\[\\d*]");
  private static final Pattern WITH_ARGUMENTS = Pattern.compile("(?s)(\\w+)\\((.*)\\)");
  private static final Pattern FIELD = Pattern.compile("(?s)((?:\"[^\"]*\")++|\\S+) (.*)");
  private static final Pattern QUOTED_OR_SIGN = Pattern.compile("\"[^\"]*\"|'[^']*'|[(),]");

  /** Reads a type as DESCRIBE writes it. */
  static DuckDbType parse(String text) {
    Matcher list = LIST.matcher(text);
    if (list.matches()) {
      DuckDbType element = parse(list.group(1));
      return new DuckDbType(element.name + "[]", Type.arrayOf(element.type), List.of(element));
    }
    Matcher call = WITH_ARGUMENTS.matcher(text);
    if (!call.matches()) {
      String name = Names.fold(text);
      return new DuckDbType(name, PLAIN.getOrDefault(name, Type.opaque(name)), List.of());
    }
    String name = Names.fold(call.group(1));
    List<String> arguments = split(call.group(2));
    return switch (name) {
      case "decimal" -> new DuckDbType(Names.fold(text), Type.parse(text), List.of());
      case "enum" ->
          new DuckDbType(name, Type.enumOf("", mapAll(arguments, DuckDbType::unquote)), List.of());
      case "struct" -> struct(arguments);
      case "map" -> {
        List<DuckDbType> parts = mapAll(arguments, DuckDbType::parse);
        yield parts.get(0).type.isOrdered()
            ? new DuckDbType(name, Type.mapOf(parts.get(0).type, parts.get(1).type), parts)
            : opaque(name);
      }
      default -> opaque(name);
    };
  }

  private static DuckDbType opaque(String name) {
    return new DuckDbType(name, Type.opaque(name), List.of());
  }

  private static DuckDbType struct(List<String> arguments) {
    List<Type.Field> fields = new ArrayList<>();
    List<DuckDbType> parts = new ArrayList<>();
    for (String argument : arguments) {
      Matcher field = FIELD.matcher(argument);
      if (!field.matches()) {
        return opaque("struct");
      }
      DuckDbType part = parse(field.group(2));
      parts.add(part);
      fields.add(
          new Type.Field(
              argument.startsWith("\"") ? unquote(field.group(1)) : field.group(1), part.type));
    }
    return new DuckDbType("struct", Type.structOf(fields), parts);
  }

  /** Cuts at the commas that are outside all brackets and quotes. */
  private static List<String> split(String text) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (Matcher sign = QUOTED_OR_SIGN.matcher(text); sign.find(); ) {
      depth += sign.group().equals("(") ? 1 : sign.group().equals(")") ? -1 : 0;
      if (depth == 0 && sign.group().equals(",")) {
        items.add(text.substring(start, sign.start()).strip());
        start = sign.end();
      }
    }
    items.add(text.substring(start).strip());
    return items;
  }

  private static String unquote(String quoted) {
    String mark = quoted.substring(0, 1);
    return quoted.substring(1, quoted.length() - 1).replace(mark + mark, mark);
  }

  /** This type of a Parquet column, given what DuckDB makes of it when it splits each INT96. */
  DuckDbType withInt96(DuckDbType split) {
    if (type.equals(Type.TIMESTAMP) && split.type.isNested()) {
      return new DuckDbType(INT96, type, split.parts);
    }
    return new DuckDbType(
        name,
        type,
        IntStream.range(0, parts.size())
            .mapToObj(i -> parts.get(i).withInt96(split.parts.get(i)))
            .toList());
  }

  /** Whether it can hold values that are finer than ours. */
  boolean hasNanoseconds() {
    return name.endsWith("_ns") || parts.stream().anyMatch(DuckDbType::hasNanoseconds);
  }

  /** Whether a value, or a part of it, has digits below the microsecond. */
  SqlText isTooFine(SqlText value, int depth) {
    if (!hasNanoseconds()) {
      return SqlText.of("false");
    }
    if (name.equals(INT96)) {
      return parts.get(1).isTooFine(field(value, 1), depth);
    }
    if (!type.isNested()) {
      return SqlText.of(
          "(CAST(%s AS " + name + ") <> %s)", Dialect.DUCKDB.cast(value, type), value);
    }
    SqlText item = itemAt(depth);
    SqlText whole = type.kind() == Type.Kind.STRUCT ? value : item;
    SqlText inAnyPart =
        SqlText.join(
            " OR ",
            IntStream.range(0, parts.size())
                .mapToObj(
                    i ->
                        parts
                            .get(i)
                            .isTooFine(
                                type.kind() == Type.Kind.ARRAY ? whole : field(whole, i),
                                depth + 1))
                .toList());
    return type.kind() == Type.Kind.STRUCT
        ? SqlText.of("(%s)", inAnyPart)
        : SqlText.of("list_contains(%s, true)", eachItem(value, item, inAnyPart));
  }

  @Override
  public SqlText exact(SqlText value) {
    if (!name.startsWith("time") && !name.equals(INT96)) {
      return value;
    }
    SqlText cast =
        name.equals(INT96)
            ? SqlText.of("(%s + CAST(%s AS time))", field(value, 0), field(value, 1))
            : Dialect.DUCKDB.cast(value, type);
    return hasNanoseconds()
        ? Guards.failingIf(
            isTooFine(value, 0),
            "a value is finer than a microsecond; declare its column as opaque("
                + name
                + ") or as text",
            cast,
            type,
            Dialect.DUCKDB)
        : cast;
  }

  @Override
  public SqlText shown(SqlText value) {
    return name.equals(INT96)
        ? SqlText.of("(%s || ' ' || %s)", field(value, 0), field(value, 1))
        : Dialect.DUCKDB.cast(value, Type.VARCHAR);
  }

  @Override
  public SqlText text(SqlText value) {
    return text(value, type, 0);
  }

  @Override
  public SqlText text(SqlText value, Type declared) {
    return text(value, declared, 0);
  }

  /** DuckDB's own text of a nested value cannot always be read back. */
  private SqlText text(SqlText value, Type declared, int depth) {
    List<Type.Field> wanted = (declared.kind() == type.kind() ? declared : type).fields();
    SqlText item = itemAt(depth);
    return switch (type.kind()) {
      case ARRAY -> braced(value, item, part(0, wanted.get(0), item, "NULL", depth));
      case MAP ->
          braced(
              value,
              item,
              SqlText.of(
                  "%s || '=' || %s",
                  part(0, wanted.get(0), field(item, 0), "NULL", depth),
                  part(1, wanted.get(1), field(item, 1), "NULL", depth)));
      case STRUCT ->
          SqlText.of(
              "CASE WHEN %s IS NOT NULL THEN '(' || concat_ws(',', %s) || ')' END",
              value, SqlText.join(", ", mapAll(wanted, field -> fieldText(value, field, depth))));
      default -> plainText(exact(value), type);
    };
  }

  /** The text of a value that is not nested, and is of DuckDB's counterpart of the type. */
  static SqlText plainText(SqlText value, Type type) {
    SqlText text = Dialect.DUCKDB.cast(value, Type.VARCHAR);
    return switch (type.kind()) {
      case BYTEA -> SqlText.of("('\\x' || hex(%s))", value);
      case REAL, DOUBLE -> SqlText.of("replace(%s, '-nan', 'nan')", text);
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          SqlText.of("regexp_replace(%s, ' \\(BC\\)(.*)', '\\1 BC')", text);
      default -> text;
    };
  }

  private static SqlText field(SqlText struct, int index) {
    return SqlText.of("struct_extract_at(%s, " + (index + 1) + ")", struct);
  }

  /** A field that was added after this value was written is NULL. */
  private SqlText fieldText(SqlText struct, Type.Field wanted, int depth) {
    int index = Iterables.indexOf(type.fields(), field -> Names.same(field.name(), wanted.name()));
    return index < 0 ? SqlText.of("''") : part(index, wanted, field(struct, index), "", depth);
  }

  private SqlText part(int index, Type.Field wanted, SqlText value, String ifNull, int depth) {
    return SqlText.of(
        "COALESCE('\"' || replace(replace(%s, '\\', '\\\\'), '\"', '\\\"') || '\"', '"
            + ifNull
            + "')",
        parts.get(index).text(value, wanted.type(), depth + 1));
  }

  private SqlText braced(SqlText value, SqlText item, SqlText itemText) {
    return SqlText.of("('{' || array_to_string(%s, ',') || '}')", eachItem(value, item, itemText));
  }

  /** The list of what a body gives for each element of a list, or each entry of a map. */
  private SqlText eachItem(SqlText value, SqlText item, SqlText body) {
    return SqlText.of(
        "list_transform(%s, lambda %s: %s)",
        type.kind() == Type.Kind.MAP ? SqlText.of("map_entries(%s)", value) : value, item, body);
  }

  private static SqlText itemAt(int depth) {
    return SqlText.name("item at depth " + depth);
  }
}
