package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.internal.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads tables, their keys and views from CREATE and ALTER TABLE ... ADD statements. Nothing is
 * executed. The parser of queries is of no use here, since it fails on much that {@code pg_dump}
 * writes.
 */
final class CreateTables {
  private static final Pattern CREATE =
      SqlNames.pattern(
          "CREATE(?: \\w+){0,2}? TABLE(?: IF NOT EXISTS)? (NAME)(?:\\s*\\((_*)\\)(?!\\s*AS\\b))?(.*)");
  private static final Pattern NEXT_STATEMENT = SqlNames.pattern("\\s(?:CREATE|ALTER TABLE) ");
  private static final Pattern INHERITS = SqlNames.pattern("\\bINHERITS\\s*\\((_+)\\)");
  private static final Pattern LIKE = SqlNames.pattern("LIKE (NAME).*");

  private static final Pattern ALTER =
      SqlNames.pattern("ALTER TABLE(?: IF EXISTS)?(?: ONLY)? (NAME) (.*)");
  private static final Pattern ADD = SqlNames.pattern("ADD(?: COLUMN)?(?: IF NOT EXISTS)? (.*)");

  /** To pass over one of these might leave a key or a type that no longer holds. */
  private static final Pattern OTHER_CHANGE =
      SqlNames.pattern(
          "(?:DROP|RENAME|MODIFY|CHANGE|ALTER(?: COLUMN)? NAME (?:TYPE|SET DATA|DROP NOT))\\b.*");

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
              + "|ALTER"
              + "|CREATE(?: OR REPLACE)? (?:UNIQUE|INDEX|SCHEMA|EXTENSION|FUNCTION|PROCEDURE|AGGREGATE|TRIGGER"
              + "|CONSTRAINT|EVENT|SEQUENCE|TYPE|COLLATION|POLICY|RULE|OPERATOR|CAST|STATISTICS|TEXT"
              + "|PUBLICATION|SUBSCRIPTION|SERVER|USER|ROLE|DATABASE))\\b.*");

  private final Map<String, CreatedTable> tables = new LinkedHashMap<>();
  private final Map<String, ViewDefinition> views = new LinkedHashMap<>();
  private final CreatedTypes types = new CreatedTypes();
  private final Consumer<String> notes;

  CreateTables(List<Path> files, Consumer<String> notes) {
    this.notes = notes;
    for (Path file : files) {
      try {
        SqlScript.split(TextFiles.read(file, InvalidInputException::new)).forEach(this::read);
      } catch (InvalidInputException e) {
        throw e.inside(file.toString());
      }
    }

    if (!files.isEmpty() && tables.isEmpty()) {
      throw new InvalidInputException("there is no CREATE TABLE statement")
          .at(files.get(0).toString());
    }
  }

  static boolean takes(Path file) {
    return Names.fold(file.toString()).matches(".*\\.(sql|ddl)") && !Files.isDirectory(file);
  }

  Collection<Declaration> tables() {
    return mapAll(tables.values(), table -> table.declaration(types));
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
    } else if (parts.usePattern(CREATE).matches() || parts.usePattern(ALTER).matches()) {
      statement.locating(() -> readTable(Clause.of(statement.text())));
    } else if (!types.read(statement.text()) && !parts.usePattern(BESIDE_THE_POINT).matches()) {
      statement.checkSyntax();
    }
  }

  private void readTable(Clause statement) {
    if (statement.find(NEXT_STATEMENT).isPresent()) {
      throw new InvalidInputException("the statement lacks its semicolon");
    }
    statement.match(CREATE).ifPresent(this::create);
    statement
        .match(ALTER)
        .ifPresent(
            alter ->
                find(alter.text(1))
                    .ifPresent(
                        table -> alter.get(2).items().forEach(change -> alter(table, change))));
  }

  private Optional<CreatedTable> find(String name) {
    return Optional.ofNullable(tables.get(Names.fold(SqlNames.qualified(name))));
  }

  private CreatedTable known(String name) {
    return find(name)
        .orElseThrow(() -> new InvalidInputException("table " + name + " has not been created"));
  }

  private void create(Clause.Match statement) {
    CreatedTable table = new CreatedTable(SqlNames.qualified(statement.text(1)));
    List<Clause> elements = statement.get(2).items();
    List<Clause> parents =
        statement.get(3).find(INHERITS).map(found -> found.get(1).items()).orElse(List.of());
    if (elements.isEmpty() && parents.isEmpty()) {
      notes.accept("left out table " + table.name + ", whose statement lists no columns");
      return;
    }
    if (tables.putIfAbsent(Names.fold(table.name), table) != null) {
      throw new InvalidInputException("table " + table.name + " is created twice");
    }
    parents.forEach(parent -> table.inheritFrom(known(parent.text())));
    for (Clause element : elements) {
      element
          .match(LIKE)
          .ifPresentOrElse(
              like -> table.copyColumnsOf(known(like.text(1))), () -> table.add(element));
    }
  }

  private static void alter(CreatedTable table, Clause change) {
    if (change.match(OTHER_CHANGE).isPresent()) {
      throw new InvalidInputException(
          "ALTER TABLE "
              + table.name
              + " "
              + change.text()
              + " is not supported; write the table as it is now");
    }
    change.match(ADD).ifPresent(add -> table.add(add.get(1)));
  }
}
