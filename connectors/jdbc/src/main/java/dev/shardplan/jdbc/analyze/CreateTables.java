package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.schema.MultiPartName;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.alter.Alter;
import net.sf.jsqlparser.statement.alter.AlterExpression;
import net.sf.jsqlparser.statement.alter.AlterOperation;
import net.sf.jsqlparser.statement.create.table.ColumnDefinition;
import net.sf.jsqlparser.statement.create.table.CreateTable;
import net.sf.jsqlparser.statement.create.table.ForeignKeyIndex;
import net.sf.jsqlparser.statement.create.table.Index;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables, their keys and views from CREATE and ALTER TABLE ... ADD statements. Nothing is
 * executed.
 */
final class CreateTables {
  private static final Pattern NO_PROMISE = Pattern.compile("(?i)\\bNOT (VALID|ENFORCED)\\b");

  /** A partition's rows are those of the table that it is part of. */
  private static final Pattern PARTITION =
      SqlNames.pattern(
          "(?:CREATE(?: \\w+)? TABLE(?: IF NOT EXISTS)?(?= NAME PARTITION OF )"
              + "|ALTER TABLE(?: IF EXISTS)?(?: ONLY)? NAME ATTACH PARTITION) (NAME) .*");

  private static final Pattern VIEW =
      SqlNames.pattern(
          "CREATE(?: OR REPLACE)?(?: MATERIALIZED)? VIEW(?: IF NOT EXISTS)? (NAME)(?: WITH\\s*\\([^)]*\\))?"
              + "\\s*(\\([^)]*\\))?\\s*AS\\b\\s*(.*?)(?: WITH (?:(?:NO )?DATA|(?:\\w+ )?CHECK OPTION))?");

  /** What says nothing of a table's columns and keys. Any other text must parse. */
  private static final Pattern BESIDE_THE_POINT =
      SqlNames.pattern(
          "(?:SET|RESET|SELECT|COMMENT|GRANT|REVOKE|COPY|INSERT|REFRESH|DO|BEGIN|END|COMMIT|RETURN|SECURITY|DROP"
              + "|ALTER(?! TABLE )|ALTER TABLE(?: IF EXISTS)?(?: ONLY)? NAME "
              + "(?:OWNER|ENABLE|DISABLE|FORCE|CLUSTER|REPLICA|ALTER(?: COLUMN)? NAME (?:ADD GENERATED|SET (?:DEFAULT|STATISTICS|STORAGE|COMPRESSION)))"
              + "(?!.*,\\s*(?:ADD|DROP|ALTER|RENAME) )"
              + "|CREATE(?: OR REPLACE)? (?:UNIQUE|INDEX|SCHEMA|EXTENSION|FUNCTION|PROCEDURE|AGGREGATE|TRIGGER"
              + "|CONSTRAINT|EVENT|SEQUENCE|TYPE|COLLATION|POLICY|RULE|OPERATOR|CAST|STATISTICS|TEXT"
              + "|PUBLICATION|SUBSCRIPTION|SERVER|USER|ROLE|DATABASE))\\b.*");

  private final Map<String, Declaration> tables = new LinkedHashMap<>();
  private final Map<String, ViewDefinition> views = new LinkedHashMap<>();
  private final CreatedTypes types = new CreatedTypes();
  private final Consumer<String> notes;

  /** A column gets its type in the end, since an enum may yet gain labels. */
  private final List<Runnable> typing = new ArrayList<>();

  CreateTables(List<Path> files, Consumer<String> notes) {
    this.notes = notes;
    for (Path file : files) {
      try {
        SqlScript.split(TextFiles.read(file, InvalidInputException::new)).forEach(this::read);
      } catch (InvalidInputException e) {
        throw e.inside(file.toString());
      }
    }
    typing.forEach(Runnable::run);
    if (!files.isEmpty() && tables.isEmpty()) {
      throw new InvalidInputException("there is no CREATE TABLE statement")
          .at(files.get(0).toString());
    }
  }

  static boolean takes(Path file) {
    return Names.fold(file.toString()).matches(".*\\.(sql|ddl)") && !Files.isDirectory(file);
  }

  Collection<Declaration> tables() {
    return tables.values();
  }

  Collection<ViewDefinition> views() {
    return views.values();
  }

  private void read(SqlScript.Entry statement) {
    Matcher parts = PARTITION.matcher(statement.text());
    if (parts.matches()) {
      tables.remove(Names.fold(SqlNames.qualified(parts.group(1))));
    } else if (parts.usePattern(VIEW).matches()) {
      String name = SqlNames.qualified(parts.group(1));
      String query =
          parts.group(2) == null
              ? parts.group(3)
              : "SELECT * FROM (" + parts.group(3) + ") AS renamed " + parts.group(2);
      views.put(
          Names.fold(name),
          new ViewDefinition(
              new Declaration(name, Declaration.Origin.SCRIPT),
              query,
              List.of(),
              Optional.empty()));
    } else if (!types.read(statement.text()) && !parts.usePattern(BESIDE_THE_POINT).matches()) {
      read(statement.parse());
    }
  }

  private void read(Statement statement) {
    if (statement instanceof CreateTable create) {
      Declaration table = new Declaration(name(create.getTable()), Declaration.Origin.SCRIPT);
      if (create.getColumnDefinitions() == null) {
        notes.accept("left out table " + table.name + ", whose statement lists no columns");
        return;
      }
      if (tables.putIfAbsent(Names.fold(table.name), table) != null) {
        throw new InvalidInputException("table " + table.name + " is created twice");
      }
      create.getColumnDefinitions().forEach(column -> column(table, column));
      orEmpty(create.getIndexes()).forEach(index -> constraint(table, index));
    } else if (statement instanceof Alter alter
        && tables.containsKey(Names.fold(name(alter.getTable())))) {
      alter
          .getAlterExpressions()
          .forEach(
              change ->
                  alter(requireNonNull(tables.get(Names.fold(name(alter.getTable())))), change));
    }
  }

  private void alter(Declaration table, AlterExpression change) {
    if (change.getOperation() == AlterOperation.ADD) {
      orEmpty(change.getColDataTypeList()).forEach(column -> column(table, column));
      if (change.getIndex() != null && !NO_PROMISE.matcher(change.toString()).find()) {
        constraint(table, change.getIndex());
      }
    } else if (change.toString().matches("(?is)(.*\\b(DROP|RENAME|TYPE|MODIFY|CHANGE)\\b).*")) {
      // To pass over it might leave a key or a type that no longer holds.
      throw new InvalidInputException(
          "ALTER TABLE "
              + table.name
              + " "
              + change
              + " is not supported; write the table as it is now");
    }
  }

  private void column(Declaration table, ColumnDefinition column) {
    String name = MultiPartName.unquote(column.getColumnName());
    List<String> words = mapAll(orEmpty(column.getColumnSpecs()), Names::fold);
    boolean promises = !NO_PROMISE.matcher(String.join(" ", words)).find();
    typing.add(
        () ->
            table.columns.add(
                new Declaration.Field(
                    name,
                    types.resolve(column.getColDataType().toString()),
                    Collections.indexOfSubList(words, List.of("not", "null")) < 0)));
    if (promises && Collections.indexOfSubList(words, List.of("primary", "key")) >= 0) {
      table.primaryKey.add(name);
    }
    if (promises && column.getForeignKeyReference() != null) {
      table.foreignKeys.add(
          new Declaration.Reference(
              List.of(name),
              name(column.getForeignKeyReference().getTable()),
              unquoted(column.getForeignKeyReference().getReferencedColumnNames())));
    }
  }

  private static void constraint(Declaration table, Index index) {
    if (NO_PROMISE.matcher(index.toString()).find()) {
      return;
    }
    if (index instanceof ForeignKeyIndex key) {
      table.foreignKeys.add(
          new Declaration.Reference(
              unquoted(key.getColumnsNames()),
              name(key.getTable()),
              unquoted(key.getReferencedColumnNames())));
    } else if (index.getKind() == Index.Kind.PRIMARY_KEY) {
      table.primaryKey.addAll(unquoted(index.getColumnsNames()));
    }
  }

  private static String name(Table table) {
    return SqlNames.qualified(
        Objects.toString(table.getUnquotedSchemaName(), ""), table.getUnquotedName());
  }

  private static List<String> unquoted(@Nullable List<String> names) {
    return mapAll(orEmpty(names), MultiPartName::unquote);
  }

  private static <T> List<T> orEmpty(@Nullable List<T> items) {
    return items == null ? List.of() : items;
  }
}
