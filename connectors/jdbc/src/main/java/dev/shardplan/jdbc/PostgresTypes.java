package dev.shardplan.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Some types of a PostgreSQL database, with all that they are made of. */
final class PostgresTypes {
  static final int NO_MODIFIER = -1;

  /** A modifier counts the four bytes of a value's header. */
  private static final int HEADER = 4;

  private static final ImmutableMap<String, Type> BUILT_IN =
      ImmutableMap.<String, Type>builder()
          .put("bool", Type.BOOLEAN)
          .put("int2", Type.SMALLINT)
          .put("int4", Type.INTEGER)
          .put("int8", Type.BIGINT)
          .put("numeric", Type.DECIMAL)
          .put("float4", Type.REAL)
          .put("float8", Type.DOUBLE)
          .put("bpchar", new Type(Type.Kind.CHAR, 0, 0))
          .put("varchar", Type.VARCHAR)
          .put("text", Type.VARCHAR)
          .put("name", Type.VARCHAR)
          .put("date", Type.DATE)
          .put("timestamp", Type.TIMESTAMP)
          .put("timestamptz", Type.TIMESTAMPTZ)
          .put("time", Type.TIME)
          .put("interval", Type.INTERVAL)
          .put("uuid", Type.UUID)
          .put("bytea", Type.BYTEA)
          .put("inet", Type.INET)
          .put("jsonb", Type.JSONB)
          .buildOrThrow();

  /**
   * An array of boxes parts its items by semicolons, and int2vector only looks like an array. The
   * ids pass through an array, or the server would expect thousands and stop to compile the query.
   */
  private static final String CATALOG =
      """
      WITH RECURSIVE used(id) AS (
        SELECT unnest(CAST(%s AS oid[]))
        UNION
        SELECT part FROM used JOIN pg_type t ON t.oid = id, unnest(ARRAY[typbasetype, typelem]
          || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0)) part)
      SELECT id, typname, format_type(id, NULL), nspname, typtype, typbasetype, typtypmod,
        (SELECT e.oid FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = id AND e.typdelim = ','),
        ARRAY(SELECT CAST(enumlabel AS text) FROM pg_enum WHERE enumtypid = id ORDER BY enumsortorder),
        COALESCE(names, '{}'), COALESCE(types, '{}'), COALESCE(modifiers, '{}')
      FROM unnest(ARRAY(SELECT id FROM used)) AS id JOIN pg_type t ON t.oid = id
        JOIN pg_namespace n ON n.oid = typnamespace,
        LATERAL (SELECT array_agg(CAST(attname AS text) ORDER BY attnum),
            array_agg(CAST(atttypid AS bigint) ORDER BY attnum), array_agg(atttypmod ORDER BY attnum)
          FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped
        ) AS fields(names, types, modifiers)
      """;

  /** A row of pg_type. A type that it has no base or element has 0 there. */
  private record Entry(
      long id,
      String ownName,
      String spelling,
      String schema,
      String sort,
      long base,
      int baseModifier,
      long element,
      List<String> labels,
      List<String> fieldNames,
      List<Long> fieldTypes,
      List<Integer> fieldModifiers) {
    static Entry read(ResultSet row) throws SQLException {
      return new Entry(
          row.getLong(1),
          row.getString(2),
          row.getString(3),
          row.getString(4),
          row.getString(5),
          row.getLong(6),
          row.getInt(7),
          row.getLong(8),
          List.of((String[]) row.getArray(9).getArray()),
          List.of((String[]) row.getArray(10).getArray()),
          List.of((Long[]) row.getArray(11).getArray()),
          List.of((Integer[]) row.getArray(12).getArray()));
    }
  }

  private final Map<Long, Entry> entries;

  PostgresTypes(Connection connection, Collection<Long> ids) throws SQLException {
    String array = ids.stream().distinct().map(String::valueOf).collect(joining(",", "{", "}"));
    entries =
        Maps.uniqueIndex(
            Queries.list(connection, SqlText.of(CATALOG, SqlText.parameter(array)), Entry::read),
            Entry::id);
  }

  PostgresType get(long id, int modifier) {
    Entry entry = requireNonNull(entries.get(id));
    if (entry.base != 0) {
      PostgresType base = get(entry.base, entry.baseModifier);
      return new PostgresType(base.name(), base.schema(), base.type(), true);
    }
    return new PostgresType(entry.spelling, entry.schema, typeOf(entry, modifier), false);
  }

  private Type typeOf(Entry entry, int modifier) {
    if (entry.element != 0) {
      return Type.arrayOf(get(entry.element, modifier).type());
    }
    if (entry.sort.equals("e")) {
      return Type.enumOf(entry.ownName, entry.labels);
    }
    if (!entry.fieldNames.isEmpty()) {
      return Type.structOf(
          IntStream.range(0, entry.fieldNames.size())
              .mapToObj(
                  i ->
                      new Type.Field(
                          entry.fieldNames.get(i),
                          get(entry.fieldTypes.get(i), entry.fieldModifiers.get(i)).type()))
              .toList());
    }
    if (entry.sort.equals("b") && entry.ownName.equals("citext")) {
      return Type.CITEXT;
    }
    Type type = entry.schema.equals("pg_catalog") ? BUILT_IN.get(entry.ownName) : null;
    return type == null ? Type.opaque(entry.ownName) : limited(type, modifier);
  }

  private static Type limited(Type type, int modifier) {
    int size = modifier - HEADER;
    if (size < 0 || !(type.isText() || type.equals(Type.DECIMAL))) {
      return type;
    }
    if (type.isText()) {
      return new Type(type.kind(), size, 0);
    }
    // A negative scale reads as a large one, and has no counterpart either.
    int precision = size >> Short.SIZE;
    int scale = Short.toUnsignedInt((short) size);
    return scale <= precision ? Type.decimal(precision, scale) : type;
  }
}
