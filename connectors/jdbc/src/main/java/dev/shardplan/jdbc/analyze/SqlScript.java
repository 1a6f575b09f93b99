package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Goes through the statements of a script. Rows stream to the schema's tables, and any other
 * statement is handed over whole. Nothing is executed.
 */
final class SqlScript {
  private static final Pattern HEADING = Pattern.compile("-- PostgreSQL database dump\\s*");
  private static final Pattern FOOTING =
      Pattern.compile("-- PostgreSQL database dump complete\\s*");
  private static final Pattern INCLUDE = Pattern.compile("\\\\(?:ir?|include\\w*)\\s.*");

  /** The only trace of an empty table's rows in a dump that is made of INSERT statements. */
  private static final Pattern DATA =
      Pattern.compile("-- Data for Name: (.+); Type: TABLE DATA; Schema: ([^;]+);.*");

  private final ScriptLexer lexer;
  private final ScriptSchema schema;
  private final ScriptRows rows;
  private final Consumer<String> notes;
  private boolean lacksFooting;

  private SqlScript(
      InputStream text, ScriptSchema schema, ScriptRows rows, Consumer<String> notes) {
    this.lexer = new ScriptLexer(text, this::remark);
    this.schema = schema;
    this.rows = rows;
    this.notes = notes;
  }

  /** What the scripts create, one after the other. */
  static ScriptSchema read(List<Path> files, ScriptRows rows, Consumer<String> notes) {
    ScriptSchema schema = new ScriptSchema(notes);
    for (Path file : files) {
      if (Files.isDirectory(file)) {
        throw ScriptFile.archive().at(file.toString());
      }
      try (InputStream bytes = Files.newInputStream(file);
          InputStream text = ScriptFile.text(bytes)) {
        new SqlScript(text, schema, rows, note -> notes.accept(file + ": " + note)).readAll();
      } catch (IOException | UncheckedIOException e) {
        throw new InvalidInputException("cannot read the file: " + e.getMessage())
            .at(file.toString());
      } catch (InvalidInputException e) {
        throw e.inside(file.toString());
      }
    }
    if (!files.isEmpty() && schema.isEmpty()) {
      throw new InvalidInputException(
              "there is no CREATE TABLE statement; name the script with the schema first")
          .at(files.get(0).toString());
    }
    return schema;
  }

  private void readAll() {
    Statements statements = new Statements(schema, notes);
    try {
      for (Token first = lexer.startStatement(); first != null; first = lexer.startStatement()) {
        if (first.isAny("INSERT", "REPLACE")) {
          insert();
        } else if (first.is("COPY")) {
          copy(rest(lexer.next()));
        } else {
          Clause statement = rest(first);
          statements.read(statement, lexer.isMySql());
        }
      }
    } catch (InvalidInputException e) {
      throw e.inside("line " + lexer.statementLine());
    }
    statements.finish();
    if (lacksFooting) {
      notes.accept("the dump lacks its closing comment, so tables, rows or keys may be cut off");
    }
  }

  private void remark(String line) {
    lacksFooting =
        HEADING.matcher(line).matches() || (lacksFooting && !FOOTING.matcher(line).matches());
    Matcher data = DATA.matcher(line);
    if (data.matches()) {
      schema
          .find(new ScriptName(data.group(2), data.group(1), true))
          .ifPresent(CreatedTable::expectRows);
    } else if (INCLUDE.matcher(line).matches()) {
      notes.accept("did not follow " + line + "; name that file too");
    }
  }

  /** The tokens from this one to the statement's end. */
  private Clause rest(Token first) {
    List<Token> tokens = new ArrayList<>();
    int brackets = 0;
    int blocks = 0;
    for (Token token = first; ; token = lexer.next()) {
      boolean isEnd = token.kind() == Token.Kind.END;
      if (isEnd && ((brackets == 0 && blocks == 0) || token.text().isEmpty())) {
        break;
      }
      brackets += token.nesting();
      if (brackets < 0) {
        throw new InvalidInputException("a bracket is closed that was not opened");
      }
      if (brackets == 0 && !lexer.hasOwnDelimiter() && !tokens.isEmpty()) {
        blocks += blocksOpened(tokens, token, blocks);
      }
      tokens.add(token.decoded());
    }
    if (brackets > 0 || blocks > 0) {
      throw new InvalidInputException(
          brackets > 0 ? "a bracket is not closed" : "BEGIN lacks its END");
    }
    return new Clause(tokens);
  }

  /**
   * The body of a function in SQL, or of SQLite's trigger, has semicolons outside of any quotes.
   */
  private static int blocksOpened(List<Token> before, Token token, int open) {
    Token previous = before.get(before.size() - 1);
    if (open > 0) {
      // Each statement of the body has its semicolon, which tells this END from that of a CASE.
      return token.is("END") && (previous.kind() == Token.Kind.END || previous.is("ATOMIC"))
          ? -1
          : 0;
    }
    if (!before.get(0).is("CREATE") || !previous.is("BEGIN")) {
      return 0;
    }
    boolean isTrigger =
        before.get(1).is("TRIGGER") && token.isAny("INSERT", "UPDATE", "DELETE", "SELECT");
    return isTrigger || (token.is("ATOMIC") && !before.get(1).is("TABLE")) ? 1 : 0;
  }

  private void copy(Clause statement) {
    if (!statement.has("FROM")) {
      return;
    }
    Optional<CreatedTable> table = schema.find(statement.qualifiedName());
    List<String> columns = statement.names();
    boolean isInline = statement.take("FROM", "stdin");
    Optional<ScriptRows.Sink> sink =
        table
            .filter(unused -> isInline && statement.isEmpty())
            .map(found -> rows.into(found, columns));
    if (sink.isEmpty()) {
      table.ifPresent(CreatedTable::loseCount);
    }
    if (!isInline) {
      return;
    }
    lexer.readLine();
    for (String line = lexer.readLine(); !"\\.".equals(line); line = lexer.readLine()) {
      if (line == null) {
        throw new InvalidInputException("the file ends among the rows of COPY; it may be cut off");
      }
      if (sink.isPresent()) {
        sink.get().addLine(line);
      }
    }
  }

  /** Holds only one row at a time, since a statement may list a whole table. */
  private void insert() {
    List<Token> head = new ArrayList<>();
    Token token = lexer.next();
    for (int depth = 0;
        token.kind() != Token.Kind.END && (depth > 0 || !token.isAny("VALUES", "SELECT"));
        token = lexer.next()) {
      depth += token.nesting();
      head.add(token.decoded());
    }

    Clause target = new Clause(head);
    target = target.after("INTO").orElse(target);
    Optional<CreatedTable> table = schema.find(target.qualifiedName());
    if (table.isPresent() && token.is("VALUES") && !target.isAt("DEFAULT")) {
      ScriptRows.Sink sink = rows.into(table.get(), target.names());
      do {
        sink.addValues(row().list(), lexer.isMySql());
        token = lexer.next();
      } while (token.is(","));
    } else {
      table.ifPresent(CreatedTable::loseCount);
    }
    for (; token.kind() != Token.Kind.END; token = lexer.next()) {
      if (token.is("CREATE")) {
        throw Statements.lackingSemicolon();
      }
    }
  }

  private Clause row() {
    List<Token> tokens = new ArrayList<>();
    int depth = 0;
    do {
      Token token = lexer.next();
      if (token.kind() == Token.Kind.END) {
        throw new InvalidInputException("a row of INSERT is not complete; the file may be cut off");
      }
      if (depth > 0 || !token.is("ROW")) {
        depth += token.nesting();
        tokens.add(token);
      }
    } while (depth > 0 || tokens.isEmpty());
    if (!tokens.get(0).is("(")) {
      throw new InvalidInputException("expected a row in parentheses after VALUES");
    }
    return new Clause(tokens);
  }
}
