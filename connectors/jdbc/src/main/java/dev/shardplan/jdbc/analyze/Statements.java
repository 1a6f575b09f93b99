package dev.shardplan.jdbc.analyze;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Tells by its first words what a statement is about, and passes over those that are not needed.
 */
final class Statements {
  /** A statement that starts otherwise may be a misspelt CREATE TABLE. */
  private static final String[] OTHER_COMMANDS =
      """
      ABORT ANALYZE BEGIN CALL CHANGE CHECKPOINT CLOSE COMMENT COMMIT DEALLOCATE DECLARE
      DISCARD END EXECUTE EXPLAIN FETCH FLUSH GRANT INSTALL LISTEN LOAD NOTIFY OPTIMIZE PRAGMA PREPARE
      REASSIGN REFRESH REINDEX RELEASE RESET REVOKE ROLLBACK SAVEPOINT SECURITY SHOW START STOP
      UNLOCK VACUUM VALUES WITH"""
          .split("\\s+", -1);

  /** What CREATE can make. Words such as UNLOGGED, and MySQL's DEFINER, may stand before it. */
  private static final String[] KINDS =
      """
      TABLE VIEW INDEX TYPE DOMAIN AGGREGATE CAST COLLATION CONVERSION DATABASE EVENT EXTENSION FUNCTION
      GROUP LANGUAGE METHOD OPERATOR PACKAGE POLICY PROCEDURE PUBLICATION ROLE RULE SCHEMA SEARCH SEQUENCE
      SERVER STATISTICS SUBSCRIPTION TABLESPACE TRANSFORM TRIGGER USER WRAPPER"""
          .split("\\s+", -1);

  private static final Pattern CREATES =
      Pattern.compile("(?i)\\bCREATE\\s+(\\w+\\s+){0,3}(TABLE|VIEW)\\b");

  private final ScriptSchema schema;
  private final Consumer<String> notes;
  private final Multiset<String> passedOver = TreeMultiset.create();

  Statements(ScriptSchema schema, Consumer<String> notes) {
    this.schema = schema;
    this.notes = notes;
    schema.use("");
  }

  static InvalidInputException lackingSemicolon() {
    return new InvalidInputException("the statement lacks its semicolon");
  }

  void read(Clause statement, boolean isMySql) {
    Token command = statement.next();
    if (command.is("CREATE")) {
      create(statement, isMySql);
      return;
    }
    if (!command.isAny("GRANT", "REVOKE", "SHOW")) {
      checkIsOne(statement);
    }
    switch (Ascii.toUpperCase(command.text())) {
      case "ALTER" -> alter(statement);
      case "DROP" -> drop(statement);
      case "USE" -> schema.useDatabase(statement.name());
      case "SET" -> set(statement);
      case "CLUSTER" -> cluster(statement);
      case "LOCK" -> {
        // So mysqldump announces a table's rows, even if there are none.
        if (statement.take("TABLES")) {
          schema.find(statement.qualifiedName()).ifPresent(CreatedTable::expectRows);
        }
      }
      case "UPDATE", "DELETE", "TRUNCATE", "MERGE" -> {
        statement.takeAny("FROM", "TABLE", "INTO");
        statement.take("ONLY");
        if (statement.peek(0).isName()) {
          schema.find(statement.qualifiedName()).ifPresent(CreatedTable::loseCount);
        }
      }
      case "DO", "SELECT", "IMPORT" -> {
        if (command.is("IMPORT")
            || (statement.has("INTO") && !isMySql)
            || statement.rest().stream()
                .anyMatch(token -> token.isText() && CREATES.matcher(token.text()).find())) {
          notes.accept("left out any table or view that this makes when it runs: " + statement);
        }
      }
      case "RENAME" -> throw CreatedTable.unsupported(statement.toString());
      default -> {
        if (!command.isAny(OTHER_COMMANDS)) {
          throw new InvalidInputException(
              "syntax error: no statement starts as \"" + statement + "\"");
        }
      }
    }
  }

  /** A statement without its semicolon would take the next one along unseen. */
  private static void checkIsOne(Clause statement) {
    if (statement.has("ALTER", "TABLE")
        || statement
            .after("CREATE")
            .filter(rest -> !rest.isAt("ON") && !rest.isAt(","))
            .isPresent()) {
      throw lackingSemicolon();
    }
  }

  private void create(Clause statement, boolean isMySql) {
    Clause modifiers = statement.until(KINDS);
    String kind = Ascii.toUpperCase(statement.next().text());
    // The bodies of MySQL's routines are not quoted, and may hold any statement.
    if (!isMySql || List.of("TABLE", "VIEW", "INDEX").contains(kind)) {
      checkIsOne(statement);
    }
    statement.take("CONCURRENTLY");
    boolean mayExist = statement.take("IF", "NOT", "EXISTS");
    if (kind.isEmpty() || (modifiers.has("(") && !modifiers.has("DEFINER"))) {
      throw new InvalidInputException(
          "syntax error: cannot tell what \"" + statement + "\" creates");
    }
    switch (kind) {
      case "TABLE" -> {
        ScriptName name = statement.qualifiedName();
        if (modifiers.has("REPLACE")) {
          schema.drop(name);
        }
        if (modifiers.has("VIRTUAL") || name.name().startsWith("sqlite_")) {
          schema.leaveOut(name, "SQLite makes its columns");
        } else if (!mayExist || !schema.has(name)) {
          schema.createTable(name, statement, isMySql);
        }
      }
      case "VIEW" ->
          schema.createView(
              CreatedView.read(statement, modifiers.has("RECURSIVE"), schema.current(), isMySql));
      case "INDEX" -> createIndex(modifiers, statement);
      case "TYPE" -> schema.types.createType(statement, schema.current());
      case "DOMAIN" -> schema.types.createDomain(statement, schema.current());
      case "SCHEMA", "DATABASE" -> {}
      default -> passOver(kind, statement, isMySql);
    }
  }

  private void createIndex(Clause modifiers, Clause statement) {
    String name = statement.isAt("ON") ? "" : statement.qualifiedName().name();
    statement.until("ON");
    statement.take("ON");
    statement.take("ONLY");
    schema
        .find(statement.qualifiedName())
        .ifPresent(table -> table.keys.addIndex(name, modifiers.peek(0), statement));
  }

  private void passOver(String kind, Clause statement, boolean isMySql) {
    if (kind.equals("RULE") && statement.peek(0).value().equals("_RETURN")) {
      // Before PostgreSQL 10, a view that rests on a key was dumped as a table with this rule.
      ScriptName name = statement.after("TO").orElse(statement).qualifiedName();
      List<Token> query = statement.after("INSTEAD").orElse(statement).rest();
      schema.drop(name);
      schema.createView(
          new CreatedView(
              name.under(schema.current()), query, List.of(), false, schema.current(), isMySql));
      return;
    }
    if (List.of("FUNCTION", "AGGREGATE").contains(kind) && statement.peek(0).isName()) {
      schema.routines.add(Names.fold(statement.qualifiedName().name()));
    } else if (kind.equals("OPERATOR") && !statement.peek(0).isAny("CLASS", "FAMILY")) {
      Clause name = statement.until("(");
      schema.operators.add(Clause.text(name.after(".").orElse(name).rest()));
    }
    passedOver.add(
        switch (kind) {
          case "SEARCH" -> "text search";
          case "METHOD" -> "access method";
          case "WRAPPER" -> "data wrapper";
          default -> statement.isAt("TRIGGER") ? "trigger" : Names.fold(kind);
        });
  }

  private void alter(Clause statement) {
    statement.take("FOREIGN");
    if (statement.take("TYPE")) {
      schema.types.alter(statement, schema.current());
    } else if (statement.take("TABLE")) {
      statement.take("IF", "EXISTS");
      statement.take("ONLY");
      if (!statement.isAt("ALL", "IN")) {
        schema.alterTable(statement.qualifiedName(), statement.items());
      }
    } else if (statement.take("INDEX")) {
      statement.take("IF", "EXISTS");
      statement
          .after("RENAME", "TO")
          .ifPresent(other -> schema.renameIndex(statement.qualifiedName().name(), other.name()));
    } else if (statement.has("VIEW")
        && (statement.has("RENAME") || statement.has("AS") || statement.has("SET", "SCHEMA"))) {
      throw CreatedTable.unsupported(statement.toString());
    }
  }

  private void cluster(Clause statement) {
    if (statement.isAt("(") || statement.isAt("VERBOSE")) {
      statement.next();
    }
    statement
        .after("USING")
        .ifPresent(
            index ->
                schema
                    .find(statement.qualifiedName())
                    .ifPresent(table -> table.keys.clusterOn(index.name())));
  }

  private void drop(Clause statement) {
    statement.takeAny("MATERIALIZED", "FOREIGN", "TEMPORARY");
    Token kind = statement.next();
    statement.take("CONCURRENTLY");
    statement.take("IF", "EXISTS");
    if (kind.isAny("TABLE", "VIEW")) {
      statement.items().forEach(item -> schema.drop(item.qualifiedName()));
    } else if (kind.is("INDEX")) {
      statement.items().forEach(item -> schema.dropIndex(item.qualifiedName().name()));
    }
  }

  /** Older dumps name no schema in their statements. */
  private void set(Clause statement) {
    statement.takeAny("SESSION", "LOCAL");
    if (statement.take("search_path") && statement.takeAny("=", "TO")) {
      schema.use(
          statement.items().stream()
              .filter(item -> !item.isAt("DEFAULT"))
              .flatMap(
                  item ->
                      Splitter.on(',')
                          .trimResults(CharMatcher.anyOf(" \""))
                          .splitToStream(item.next().value()))
              .filter(name -> !name.equals("$user") && !name.equals("pg_catalog"))
              .findFirst()
              .orElse(""));
    }
  }

  /** Says what kinds of things the script creates that have no place in a cluster state. */
  void finish() {
    if (!passedOver.isEmpty()) {
      notes.accept(
          passedOver.entrySet().stream()
              .map(kind -> kind.getElement() + " (" + kind.getCount() + ")")
              .collect(joining(", ", "passed over what planning does not need: ", "")));
    }
  }
}
