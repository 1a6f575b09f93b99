package dev.shardplan.sql.parser;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.ParsedStatement;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.ANTLRErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** A text of statements. Each is parsed when it is asked for, so that one error stops no other. */
public final class Script {
  private final Source source;
  private final List<List<Token>> statements;

  /** The function makes the exception for a syntax error. */
  public Script(String text, Function<String, ? extends InvalidInputException> syntaxErrors) {
    Limits.SQL_CHARACTERS.check(text.length());
    source = new Source(TextFiles.withoutByteOrderMark(text), syntaxErrors);
    statements = Tokenizer.statements(source);
    if (statements.isEmpty()) {
      throw syntaxErrors.apply("there is no statement");
    }
  }

  public int size() {
    return statements.size();
  }

  public ParsedStatement statement(int index) {
    return parse(
        statements.get(index),
        parser -> new ParsedStatement(parser.statement().v, parser.loneNames.elementSet()));
  }

  /** The first statement, as an expression. */
  public Expr expression() {
    return parse(statements.get(0), parser -> parser.soleExpression().v);
  }

  private <T> T parse(List<Token> tokens, Function<SqlParser, T> rule) {
    return Limits.withinStack(
        () -> {
          try {
            return rule.apply(parser(tokens, new Expectations(Integer.MAX_VALUE)));
          } catch (ParseCancellationException failure) {
            // Only a second run, which knows where it will fail, can afford to look at what might
            // have come.
            Expectations expected =
                new Expectations(
                    ((RecognitionException) requireNonNull(failure.getCause()))
                        .getOffendingToken()
                        .getTokenIndex());
            SqlParser again = parser(tokens, expected);
            try {
              return rule.apply(again);
            } catch (ParseCancellationException same) {
              throw SyntaxErrors.at(again.getTokenStream(), expected, source);
            }
          }
        });
  }

  private SqlParser parser(List<Token> tokens, ANTLRErrorStrategy onError) {
    SqlParser parser = new SqlParser(new CommonTokenStream(new ListTokenSource(tokens)));
    parser.read(source);
    parser.setBuildParseTree(false);
    parser.removeErrorListeners();
    parser.setErrorHandler(onError);
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    return parser;
  }
}
