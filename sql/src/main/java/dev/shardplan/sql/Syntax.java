package dev.shardplan.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.UnsupportedQueryException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.ASTNodeAccess;
import net.sf.jsqlparser.parser.Token;
import org.jspecify.annotations.Nullable;

/** Names and places in the syntax tree, and the refusal of what the binder does not handle. */
final class Syntax {
  private static final int LONGEST_QUOTED = 60;

  private Syntax() {}

  /** An identifier without its quotes. */
  static String unquoted(String identifier) {
    String quote = identifier.isEmpty() ? "" : identifier.substring(0, 1);
    boolean isQuoted =
        (quote.equals("\"") || quote.equals("`"))
            && identifier.length() > 1
            && identifier.endsWith(quote);
    return isQuoted
        ? identifier.substring(1, identifier.length() - 1).replace(quote + quote, quote)
        : identifier;
  }

  /** A table's name, under its schemas. */
  static String nameOf(net.sf.jsqlparser.schema.Table table) {
    List<String> parts = table.getNameParts();
    return parts.size() == 1
        ? unquoted(parts.get(0))
        : Lists.reverse(parts).stream()
            .filter(Objects::nonNull)
            .map(Syntax::unquoted)
            .collect(joining("."));
  }

  /** What a kind of syntax is called, as in {@code CREATE TABLE}. */
  static String nameOf(Object node) {
    return CaseFormat.UPPER_CAMEL
        .to(CaseFormat.UPPER_UNDERSCORE, node.getClass().getSimpleName())
        .replace('_', ' ');
  }

  static String placeOf(Token token) {
    return "line " + token.beginLine + ", column " + token.beginColumn;
  }

  static @Nullable String placeOfNode(Object node) {
    Token start = startOf(node);
    return start == null ? null : placeOf(start);
  }

  /** An operator that has no place of its own starts with its left operand. */
  static @Nullable Token startOf(Object node) {
    while (node instanceof BinaryExpression binary && binary.getASTNode() == null) {
      node = binary.getLeftExpression();
    }
    return node instanceof ASTNodeAccess access && access.getASTNode() != null
        ? access.getASTNode().jjtGetFirstToken()
        : null;
  }

  /** Does something for a node, so that an error with no place of its own gets the node's. */
  static <T> T locating(Object node, Supplier<T> action) {
    try {
      return action.get();
    } catch (InvalidInputException e) {
      throw e.at(placeOfNode(node));
    }
  }

  static UnsupportedQueryException unsupported(Object node) {
    return new UnsupportedQueryException(
        nameOf(node) + " (" + Ascii.truncate(node.toString(), LONGEST_QUOTED, "...") + ")");
  }

  /** Refuses a feature if any of its parts is there: anything but null, false or an empty list. */
  static void refuse(String feature, @Nullable Object... parts) {
    for (Object part : parts) {
      boolean isAbsent =
          part == null
              || part.equals(false)
              || (part instanceof Collection<?> items && items.isEmpty());
      if (!isAbsent) {
        throw new UnsupportedQueryException(feature);
      }
    }
  }

  /** The parser gives the one argument of {@code f((a, b))} as the list itself. */
  static List<? extends Expression> argumentsOf(Function call) {
    ExpressionList<?> written = call.getParameters();
    return written instanceof ParenthesedExpressionList ? List.of(written) : orEmpty(written);
  }

  /** The parser takes text for an alias too, and would so drop the second half of a constant. */
  static String nameOf(Alias alias) {
    refuse("a text constant after a value, or as an alias,", alias.getName().startsWith("'"));
    return unquoted(alias.getName());
  }

  static <T> List<T> orEmpty(@Nullable List<T> items) {
    return items == null ? List.of() : items;
  }
}
