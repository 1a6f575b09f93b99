package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The tables, keys and views of one database. */
final class DatabaseCatalog {
  private static final Splitter NAMES = Splitter.on('\u001f').omitEmptyStrings();

  /** Each with its columns that take no NULL. */
  private static final String POSTGRES_RELATIONS =
      """
      SELECT nspname, relname, string_agg(attname, chr(31)) FILTER (WHERE attnotnull)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid
      WHERE relkind IN ('r', 'p', 'm', 'v') AND NOT relispartition AND relispopulated
        AND attnum > 0 AND NOT attisdropped AND nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
        AND NOT (relkind = 'v' AND EXISTS (
          SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'))
      GROUP BY 1, 2 ORDER BY 1, 2
      """;

  /**
   * A key does not cover the rows of inheriting tables, and row security may hide a partner. It is
   * not enforced as it is meant here if its triggers are off, or its text has a looser equality.
   */
  private static final String POSTGRES_KEYS =
      """
      SELECT n.nspname, c.relname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(conkey) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = conrelid AND attnum = num),
        fn.nspname, f.relname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(confkey) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = confrelid AND attnum = num),
        (NOT EXISTS (SELECT FROM pg_trigger JOIN pg_constraint part ON part.oid = tgconstraint
            WHERE k.oid IN (part.oid, part.conparentid) AND tgenabled NOT IN ('O', 'A'))
          AND NOT EXISTS (SELECT FROM pg_attribute JOIN pg_collation l ON l.oid = attcollation
            WHERE attrelid = confrelid AND attnum = ANY (confkey) AND NOT collisdeterministic))::text
      FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_class f ON f.oid = confrelid LEFT JOIN pg_namespace fn ON fn.oid = f.relnamespace
      WHERE contype IN ('p', 'f') AND convalidated AND conparentid = 0
        AND NOT (c.relhassubclass AND c.relkind = 'r') AND f.relrowsecurity IS NOT TRUE
      ORDER BY conname
      """;

  /**
   * One that is partial or has an expression comes without columns. None covers inheriting tables.
   * One that compares a citext as text is not unique, since it lets in 'a' beside 'A'. The primary
   * key's is listed only if there is more to say of it.
   */
  private static final String POSTGRES_INDEXES =
      """
      SELECT nspname, c.relname, x.relname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(indkey::int2[]) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = indrelid AND attnum = num
          WHERE i <= indnkeyatts AND indpred IS NULL AND indexprs IS NULL),
        (indisunique AND NOT EXISTS (
          SELECT FROM unnest(indkey::int2[], indclass::oid[]) u(num, class) JOIN pg_opclass o ON o.oid = class
            JOIN pg_attribute ON attrelid = indrelid AND attnum = num
          WHERE opcname IN ('text_ops', 'text_pattern_ops', 'varchar_ops', 'varchar_pattern_ops')
            AND EXISTS (SELECT FROM pg_type t JOIN pg_type base ON base.oid IN (t.oid, t.typbasetype)
              WHERE t.oid = atttypid AND base.typname = 'citext')))::text,
        amname,
        (SELECT string_agg(attname, chr(31) ORDER BY i) FROM unnest(indkey::int2[]) WITH ORDINALITY u(num, i)
          JOIN pg_attribute ON attrelid = indrelid AND attnum = num WHERE i > indnkeyatts),
        indisclustered::text
      FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_class x ON x.oid = indexrelid JOIN pg_am m ON m.oid = x.relam
      WHERE indisvalid AND (NOT indisprimary OR indisclustered OR indnatts > indnkeyatts)
        AND NOT indisexclusion AND NOT (c.relhassubclass AND c.relkind = 'r')
      ORDER BY x.relname
      """;

  /**
   * With each view come what it reads, and why it might give other rows here. The numbers are the
   * fixed ones of the operators and aggregates that order text, and of the built-in collations.
   */
  private static final String POSTGRES_VIEWS =
      """
      SELECT nspname, relname, (relkind = 'm')::text, pg_get_viewdef(c.oid, true),
        (SELECT string_agg(DISTINCT rn.nspname || chr(30) || r.relname, chr(31))
          FROM pg_depend JOIN pg_class r ON r.oid = refobjid JOIN pg_namespace rn ON rn.oid = r.relnamespace
          WHERE classid = 'pg_rewrite'::regclass AND objid = w.oid AND refclassid = 'pg_class'::regclass AND r.oid <> c.oid AND r.relkind <> 'c'),
        CASE
          WHEN EXISTS (SELECT FROM pg_depend d WHERE classid = 'pg_rewrite'::regclass AND objid = w.oid
              AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
              AND NOT EXISTS (SELECT FROM pg_depend e WHERE e.classid = d.refclassid AND e.objid = d.refobjid AND e.deptype = 'e'))
            THEN 'it calls a function of that database'
          WHEN EXISTS (SELECT FROM pg_depend JOIN pg_class r ON r.oid = refobjid
              WHERE classid = 'pg_rewrite'::regclass AND objid = w.oid AND refclassid = 'pg_class'::regclass AND r.relrowsecurity)
            THEN 'it reads a table with row security'
          WHEN tree ~ ':argisrow true'
            THEN 'it tests all fields of a composite value for NULL'
          WHEN pg_get_viewdef(c.oid) ~ ' ONLY '
            THEN 'it leaves out inheriting tables'
          WHEN EXISTS (SELECT FROM pg_collation l WHERE NOT collisdeterministic
              AND tree ~ (':varcollid ' || l.oid || ' '))
            OR ('a' < 'B' OR tree ~ ':varcollid (?!(0|100|950|951) )')
              AND (tree ~ ':opno (66[4-7]|105[89]|106[01]) |:aggfnoid (2129|2145|2244|2245) '
                OR tree ~ ':sortop (664|666|1058|1060) '
                  AND tree ~ ':limit(Count|Offset) [{]|:(orderClause|aggorder) [(]|:hasDistinctOn true')
            THEN 'it compares text by a collation'
        END
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_rewrite w ON ev_class = c.oid AND rulename = '_RETURN', LATERAL (SELECT ev_action::text) AS stored(tree)
      WHERE nspname !~ '^(pg_|information_schema$)'
      ORDER BY c.oid
      """;

  /** Each partition that holds rows itself, once for each level above it, from the top down. */
  private static final String POSTGRES_PARTITIONS =
      """
      SELECT nspname, c.relname, leaf.oid::text,
        pg_get_partkeydef(inhparent), pg_get_expr(part.relpartbound, part.oid),
        (CASE WHEN leaf.reltuples > 0 THEN leaf.reltuples::bigint
          WHEN leaf.relkind = 'r' AND pg_relation_size(leaf.oid) = 0 THEN 0 END)::text
      FROM pg_class leaf JOIN pg_class c ON c.oid = pg_partition_root(leaf.oid)
      JOIN pg_namespace n ON n.oid = c.relnamespace,
      LATERAL pg_partition_ancestors(leaf.oid) WITH ORDINALITY a(id, height)
      JOIN pg_class part ON part.oid = a.id JOIN pg_inherits ON inhrelid = a.id
      WHERE leaf.relispartition AND leaf.relkind IN ('r', 'f')
      ORDER BY leaf.relname, leaf.oid, height DESC
      """;

  private static final String DUCKDB_RELATIONS =
      """
      SELECT schema_name, table_name, string_agg(column_name, chr(31)) FILTER (WHERE NOT is_nullable)
      FROM duckdb_columns() WHERE database_name = current_database() AND NOT internal
      GROUP BY 1, 2 ORDER BY 1, 2
      """;

  private static final String DUCKDB_KEYS =
      """
      SELECT schema_name, table_name, array_to_string(constraint_column_names, chr(31)),
        schema_name, referenced_table, array_to_string(referenced_column_names, chr(31)), 'true'
      FROM duckdb_constraints()
      WHERE database_name = current_database() AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')
      ORDER BY constraint_index
      """;

  /** An index lists its expressions as text. It is plain if each of them is a column's name. */
  private static final String DUCKDB_INDEXES =
      """
      SELECT schema_name, table_name, constraint_name, array_to_string(constraint_column_names, chr(31)), 'true', 'art', '', 'false'
      FROM duckdb_constraints() WHERE database_name = current_database() AND constraint_type = 'UNIQUE'
      UNION ALL
      SELECT schema_name, table_name, index_name,
        CASE WHEN list_has_all((SELECT list(column_name) FROM duckdb_columns() c WHERE c.table_oid = i.table_oid), names)
          THEN array_to_string(names, chr(31)) END,
        is_unique::text, 'art', '', 'false'
      FROM (SELECT *, [trim(item, '"') FOR item IN TRY_CAST(expressions AS text[])] AS names FROM duckdb_indexes()) i
      WHERE database_name = current_database()
      ORDER BY 3
      """;

  private static final String DUCKDB_VIEWS =
      """
      SELECT schema_name, view_name, 'false', regexp_replace(sql, '(?s)^.*? AS ', ''), NULL, NULL
      FROM duckdb_views() WHERE database_name = current_database() AND NOT internal ORDER BY 1, 2
      """;

  /** DuckDB divides, casts and sorts NULLs in its own way, and so do many of its functions. */
  private static final Pattern DUCKDB_MEANING =
      Pattern.compile(
          "[/%]|\\b(ORDER BY|COLLATE|INTERVAL)\\b|\\b(?!(?i:count|count_star|sum|min|max|avg|coalesce|EXISTS)\\()\\w+\"?\\(");

  private static final Pattern CONSTANT =
      Pattern.compile(
          "CAST\\(%s AS \"?(?:BOOLEAN|DATE)\"?\\)|%1$s".formatted(ViewDefinition.LITERAL));

  /** Tables and views, by their names in a cluster state. */
  final Map<String, Declaration> relations = new LinkedHashMap<>();

  final Map<String, ViewDefinition> views = new LinkedHashMap<>();
  final Map<String, ViewDefinition> materializedViews = new LinkedHashMap<>();
  final String place;

  private final String usualSchema;
  private final Map<List<String>, Declaration> bySchemaAndName = new LinkedHashMap<>();
  private final Set<List<Object>> enforced = new HashSet<>();

  DatabaseCatalog(ObjectNode source, Scratch scratch) {
    try (SourceConnection database = scratch.open(source, "the catalog")) {
      place = database.toString();
      boolean isPostgres = database.dialect() == Dialect.POSTGRESQL;
      usualSchema =
          Objects.toString(database.rows(SqlText.of("SELECT current_schema()")).get(0).get(0), "");
      database
          .rows(SqlText.of(isPostgres ? POSTGRES_RELATIONS : DUCKDB_RELATIONS))
          .forEach(row -> addRelation(row, source, database));
      database.forEach(SqlText.of(isPostgres ? POSTGRES_KEYS : DUCKDB_KEYS), this::addKey);
      database.forEach(SqlText.of(isPostgres ? POSTGRES_INDEXES : DUCKDB_INDEXES), this::addIndex);
      if (isPostgres) {
        Map<String, ObjectNode> partitions = new HashMap<>();
        database.forEach(SqlText.of(POSTGRES_PARTITIONS), row -> addPartition(row, partitions));
        // A view's text then names the schema of just those tables whose names here have one.
        database.rows(SqlText.of("SELECT set_config('search_path', 'public', true)"));
      }
      database.forEach(
          SqlText.of(isPostgres ? POSTGRES_VIEWS : DUCKDB_VIEWS), row -> addView(row, isPostgres));
    }
  }

  private void addRelation(List<String> row, ObjectNode source, SourceConnection database) {
    String schema = row.get(0);
    String name = row.get(1);
    Declaration table =
        new Declaration(SqlNames.qualified(schema, name), Declaration.Origin.DATABASE);
    boolean isImplied =
        !name.contains(".") && (!table.name.equals(name) || schema.equals(usualSchema));
    table.sources.add(
        isImplied ? source.deepCopy() : source.deepCopy().put("schema", schema).put("table", name));
    List<String> notNull = NAMES.splitToList(Objects.toString(row.get(2), ""));
    database
        .columnsOf(schema, name)
        .forEach(
            (column, type) ->
                table.columns.add(new Declaration.Field(column, type, !notNull.contains(column))));
    if (relations.putIfAbsent(table.name, table) != null) {
      throw new InvalidInputException("two schemas hold a table that would be named " + table.name)
          .at(place);
    }
    bySchemaAndName.put(List.of(schema, name), table);
  }

  private void addKey(List<String> row) {
    Declaration table = relations.get(SqlNames.qualified(row.get(0), row.get(1)));
    if (table != null && row.get(4) == null) {
      table.primaryKey.addAll(NAMES.splitToList(row.get(2)));
    } else if (table != null) {
      Declaration.Reference key =
          new Declaration.Reference(
              NAMES.splitToList(row.get(2)),
              SqlNames.qualified(row.get(3), row.get(4)),
              NAMES.splitToList(row.get(5)));
      table.foreignKeys.add(key);
      if (Boolean.parseBoolean(row.get(6))) {
        enforced.add(List.of(table, key));
      }
    }
  }

  private void addIndex(List<String> row) {
    Declaration table = relations.get(SqlNames.qualified(row.get(0), row.get(1)));
    if (table != null) {
      table.addIndex(
          row.get(2),
          new Declaration.Index(
              NAMES.splitToList(Objects.toString(row.get(3), "")),
              Boolean.parseBoolean(row.get(4)),
              row.get(5),
              NAMES.splitToList(Objects.toString(row.get(6), "")),
              Boolean.parseBoolean(row.get(7))));
    }
  }

  private void addPartition(List<String> row, Map<String, ObjectNode> known) {
    Declaration table = relations.get(SqlNames.qualified(row.get(0), row.get(1)));
    if (table == null) {
      return;
    }
    ObjectNode partition = known.computeIfAbsent(row.get(2), unused -> Json.object());
    if (partition.isEmpty()) {
      table.partitions.add(partition);
    }
    partition.withObjectProperty("where").setAll(PartitionBounds.of(row.get(3), row.get(4)));
    if (row.get(5) != null) {
      partition.put("rows", Long.parseLong(row.get(5)));
    }
  }

  private void addView(List<String> row, boolean isPostgres) {
    Declaration view = relations.get(SqlNames.qualified(row.get(0), row.get(1)));
    if (view == null) {
      return;
    }
    List<String> reads = new ArrayList<>();
    for (String read : NAMES.split(Objects.toString(row.get(4), ""))) {
      List<String> parts = Splitter.on('\u001e').splitToList(read);
      reads.add(SqlNames.qualified(parts.get(0), parts.get(1)));
    }
    // An unqualified name in a DuckDB view is looked up in the view's own schema first.
    boolean meansOtherwise =
        !isPostgres
            && (view.name.contains(".")
                || DUCKDB_MEANING.matcher(CONSTANT.matcher(row.get(3)).replaceAll("")).find());
    (Boolean.parseBoolean(row.get(2)) ? materializedViews : views)
        .put(
            view.name,
            new ViewDefinition(
                view,
                row.get(3),
                reads,
                meansOtherwise
                    ? Optional.of("it has DuckDB's meaning")
                    : Optional.ofNullable(row.get(5)),
                /* isMySql= */ false));
  }

  /** What a source of this database stands for, if that is beyond doubt. */
  Optional<Declaration> find(ObjectNode source, String table) {
    int dot = table.lastIndexOf('.');
    String schema =
        source
            .path("schema")
            .asText(dot < 0 || source.has("table") ? usualSchema : table.substring(0, dot));
    String name = source.path("table").asText(table.substring(dot + 1));
    return Optional.ofNullable(bySchemaAndName.get(List.of(schema, name)))
        .or(
            () ->
                bySchemaAndName.entrySet().stream()
                    .filter(
                        entry ->
                            entry.getKey().get(0).equalsIgnoreCase(schema)
                                && entry.getKey().get(1).equalsIgnoreCase(name))
                    .map(Map.Entry::getValue)
                    .findFirst());
  }

  boolean enforces(Declaration table, Declaration.Reference key) {
    return enforced.contains(List.of(table, key));
  }
}
