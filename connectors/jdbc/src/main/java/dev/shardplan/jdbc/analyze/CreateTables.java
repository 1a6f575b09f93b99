package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TextFiles;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.Parser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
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

/** Reads tables and their keys from CREATE TABLE and ALTER TABLE ... ADD. Nothing is executed. */
final class CreateTables {
  private static final Pattern NO_PROMISE = Pattern.compile("(?i)\\bNOT (VALID|ENFORCED)\\b");

  private final Map<String, Declaration> tables = new LinkedHashMap<>();
  private final Consumer<String> notes;

  private CreateTables(Consumer<String> notes) {
    this.notes = notes;
  }

  static boolean takes(Path file) {
    return Names.fold(file.toString()).matches(".*\\.(sql|ddl)") && !Files.isDirectory(file);
  }

  static Collection<Declaration> read(List<Path> files, Consumer<String> notes) {
    CreateTables reader = new CreateTables(notes);
    for (Path file : files) {
      try {
        Parser.parse(TextFiles.read(file, InvalidInputException::new)).forEach(reader::read);
      } catch (InvalidInputException e) {
        throw e.inside(file.toString());
      }
    }
    if (!files.isEmpty() && reader.tables.isEmpty()) {
      throw new InvalidInputException("there is no CREATE TABLE statement")
          .at(files.get(0).toString());
    }
    return reader.tables.values();
  }

  private void read(Statement statement) {
    if (statement instanceof CreateTable create) {
      Declaration table = new Declaration(name(create.getTable()));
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
    table.columns.add(
        new Declaration.Field(
            name,
            SourceConnection.typeOf(column.getColDataType().toString()),
            Collections.indexOfSubList(words, List.of("not", "null")) < 0));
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
    return DatabaseCatalog.tableName(
        Objects.toString(table.getUnquotedSchemaName(), ""), table.getUnquotedName());
  }

  private static List<String> unquoted(@Nullable List<String> names) {
    return mapAll(orEmpty(names), MultiPartName::unquote);
  }

  private static <T> List<T> orEmpty(@Nullable List<T> items) {
    return items == null ? List.of() : items;
  }
}
