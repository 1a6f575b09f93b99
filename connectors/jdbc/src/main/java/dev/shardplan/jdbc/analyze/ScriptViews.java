package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Spells a script's views for Shardplan, and says which of them may mean something else here. */
final class ScriptViews {
  private final ScriptSchema schema;

  /** The folded names of all tables and views. */
  private final Set<String> taken = new HashSet<>();

  /** The views whose names were taken already. */
  private final ScriptNames<CreatedView> namesakes = new ScriptNames<>();

  private ScriptViews(ScriptSchema schema) {
    this.schema = schema;
    schema.tables().forEach(table -> taken.add(Names.fold(schema.nameOf(table.name))));
    for (CreatedView view : schema.views()) {
      if (!taken.add(Names.fold(schema.nameOf(view.name())))) {
        namesakes.put(view.name(), view);
      }
    }
  }

  static List<ViewDefinition> of(ScriptSchema schema, Consumer<String> notes) {
    ScriptViews views = new ScriptViews(schema);

    List<ViewDefinition> definitions = new ArrayList<>();
    for (CreatedView view : mapAll(schema.views(), views::qualified)) {
      String name = schema.nameOf(view.name());
      if (!views.namesakes.has(view.name())) {
        definitions.add(
            new ViewDefinition(
                new Declaration(name, Declaration.Origin.SCRIPT),
                views.sql(view),
                List.of(),
                views.doubt(view),
                view.isMySql()));
      } else {
        notes.accept(
            "left out view "
                + name
                + ": a state cannot tell its name from that of another table or view");
      }
    }
    return definitions;
  }

  /**
   * With its schema before each bare name that follows FROM or JOIN and is meant in that schema.
   */
  private CreatedView qualified(CreatedView view) {
    // A name that WITH gives hides a table's.
    if (view.isRecursive() || view.query().stream().anyMatch(token -> token.is("WITH"))) {
      return view;
    }
    List<Token> query = new ArrayList<>();
    boolean isTableNext = false;
    for (int at = 0; at < view.query().size(); at++) {
      Token token = view.query().get(at);
      String meant =
          token.isName() ? schema.nameOf(new ScriptName(view.schema(), token.value(), true)) : "";
      boolean isBare = at + 1 == view.query().size() || !view.query().get(at + 1).isAny(".", "(");
      if (isTableNext
          && isBare
          && !meant.equals(token.value())
          && taken.contains(Names.fold(meant))) {
        query.add(
            new Token(
                Token.Kind.QUOTED_NAME, quoted(view.schema(), view.isMySql() ? '`' : '"'), true));
        query.add(new Token(Token.Kind.SYMBOL, ".", false));
        query.add(new Token(token.kind(), token.text(), false));
      } else {
        query.add(token);
      }
      isTableNext = token.isAny("FROM", "JOIN") || (isTableNext && token.is("("));
    }
    return new CreatedView(
        view.name(), query, view.columns(), false, view.schema(), view.isMySql());
  }

  private String sql(CreatedView view) {
    String query = respelt(view.query(), view);
    String columns = respelt(view.columns(), view);
    if (view.isRecursive()) {
      return "WITH RECURSIVE %s %s AS (%s) SELECT * FROM %1$s"
          .formatted(quoted(view.name().name(), '"'), columns, query);
    }
    return columns.isEmpty() ? query : "SELECT * FROM (" + query + ") AS renamed " + columns;
  }

  private static String quoted(String text, char mark) {
    return mark + text.replace("" + mark, "" + mark + mark) + mark;
  }

  private String respelt(List<Token> tokens, CreatedView view) {
    StringBuilder sql = new StringBuilder();
    for (int at = 0; at < tokens.size(); ) {
      Token token = tokens.get(at);
      Clause ahead = new Clause(tokens.subList(at, tokens.size()));
      Optional<String> other =
          view.isMySql() ? fromMySql(ahead) : fromPostgres(ahead, view.schema());
      sql.append(token.isSpaced() ? " " : "").append(other.orElse(token.text()));
      at = other.isPresent() ? tokens.size() - ahead.rest().size() : at + 1;
    }
    return sql.toString().strip();
  }

  /** Another spelling for what comes next, which is then passed. */
  private static Optional<String> fromMySql(Clause ahead) {
    if (ahead.peek(0).isText() || ahead.peek(0).text().startsWith("`")) {
      Token token = ahead.next();
      return Optional.of(quoted(token.value(), token.isText() ? '\'' : '"'));
    }
    return ahead.take("ifnull") ? Optional.of("coalesce") : Optional.empty();
  }

  /** A dump puts a schema before the types and operators of extensions, such as citext. */
  private Optional<String> fromPostgres(Clause ahead, String current) {
    if (ahead.isAt("OPERATOR", "(") && ahead.peek(3).is(".")) {
      ahead.take("OPERATOR");
      Clause name = ahead.list().get(0);
      String symbol = Clause.text(name.after(".").orElse(name).rest());
      return Optional.of(symbol).filter(unused -> !schema.operators.contains(symbol));
    }
    if (ahead.take("::")
        && ahead.peek(0).isName()
        && ahead.peek(1).is(".")
        && ahead.peek(2).isName()) {
      ScriptName name = ahead.qualifiedName();
      Type type =
          schema.types.find(name, current).orElseGet(() -> SourceConnection.typeOf(name.name()));
      return type.contains(
              part ->
                  List.of(Type.Kind.ENUM, Type.Kind.STRUCT, Type.Kind.OPAQUE).contains(part.kind()))
          ? Optional.empty()
          : Optional.of("::" + type);
    }
    return Optional.empty();
  }

  private Optional<String> doubt(CreatedView view) {
    List<Token> tokens = view.query();
    for (int at = 0; at < tokens.size(); at++) {
      Token before = at == 0 ? tokens.get(0) : tokens.get(at - 1);
      if (tokens.get(at).text().indexOf('\uFFFD') >= 0) {
        return Optional.of("it is not UTF-8 text");
      }
      if (tokens.get(at).isName() && !before.isAny(".", "AS", "::")) {
        Optional<String> doubt = doubt(before, new Clause(tokens.subList(at, tokens.size())), view);
        if (doubt.isPresent()) {
          return doubt;
        }
      }
    }
    return view.isMySql() ? MySqlMeaning.ofWords(tokens) : Optional.empty();
  }

  /** What is wrong with the name that comes next. */
  private Optional<String> doubt(Token before, Clause ahead, CreatedView view) {
    String schemaName = ahead.peek(1).is(".") && ahead.peek(2).isName() ? ahead.next().value() : "";
    ahead.take(".");
    Token last = ahead.next();
    ScriptName name =
        new ScriptName(schemaName, last.value(), last.kind() == Token.Kind.QUOTED_NAME);
    if (ahead.isAt("(") && schema.routines.contains(Names.fold(name.name()))) {
      return Optional.of("it calls " + name + ", which the script defines");
    }
    if (!before.isAny("FROM", "JOIN", "ONLY", ",", "(")) {
      return Optional.empty();
    }
    String meant = Names.fold(schema.nameOf(name.under(view.schema())));
    String written = Names.fold(name.toString());
    if (!meant.equals(written) && taken.contains(meant) && taken.contains(written)) {
      return Optional.of("its name " + name + " would mean another table than " + meant);
    }
    if (namesakes.has(name.under(view.schema()))) {
      return Optional.of("it reads " + name + ", which is left out");
    }
    return schema.find(name, view.schema()).flatMap(table -> doubt(table, before.is("ONLY")));
  }

  private static Optional<String> doubt(CreatedTable table, boolean isOnly) {
    if (isOnly && !table.parts().isEmpty()) {
      return Optional.of("it leaves out inheriting tables");
    }
    if (table.hasRowSecurity()) {
      return Optional.of("it reads a table with row security");
    }
    if (table.whole() != table) {
      return Optional.of("it reads the single partition " + table.name);
    }
    return table.fault().map(fault -> "it reads " + table.name + ", which is left out");
  }
}
