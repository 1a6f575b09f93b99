package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.PRINTABLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.total;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format}, and the functions that quote a text for SQL. */
final class QuotingFunctions {
  private static final Pattern SPECIFIER =
      Pattern.compile("%(?:%|(?:(\\d{1,9})\\$)?(-*+)(\\d{0,6})(.?))", Pattern.DOTALL);
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z_][a-z_0-9]*");

  /** The words that PostgreSQL quotes, being reserved in some place. */
  private static final ImmutableSet<String> KEYWORDS =
      ImmutableSet.copyOf(
          Splitter.on(CharMatcher.whitespace())
              .split(
                  """
      all analyse analyze and any array as asc asymmetric authorization between bigint binary bit
      boolean both case cast char character check coalesce collate collation column concurrently
      constraint create cross current_catalog current_date current_role current_schema current_time
      current_timestamp current_user dec decimal default deferrable desc distinct do else end except
      exists extract false fetch float for foreign freeze from full grant greatest group grouping
      having ilike in initially inner inout int integer intersect interval into is isnull join
      lateral leading least left like limit localtime localtimestamp national natural nchar none
      normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay
      placing position precision primary real references returning right row select session_user
      setof similar smallint some substring symmetric table tablesample then time timestamp to
      trailing treat trim true union unique user using values varchar variadic verbose when where
      window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse
      xmlpi xmlroot xmlserialize xmltable"""));

  private QuotingFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        new ScalarFunction("format", Signature.of(Type.VARCHAR, TEXT), QuotingFunctions::format),
        new ScalarFunction(
                "format",
                Signature.of(Type.VARCHAR, TEXT, ANY).repeatingLast(),
                QuotingFunctions::format)
            .acceptingNulls()
            .failingOnly(arguments -> !onlyInserts(arguments)),
        total("quote_ident", Signature.of(Type.VARCHAR, TEXT), in -> name(in.text(0))),
        total(
            "quote_literal",
            Signature.of(Type.VARCHAR, PRINTABLE),
            in -> literal(TextFunctions.castToText(in, 0))),
        total(
                "quote_nullable",
                Signature.of(Type.VARCHAR, PRINTABLE),
                in -> literal(in.orNull(0) == null ? null : TextFunctions.castToText(in, 0)))
            .acceptingNulls());
  }

  /** Whether the template is a constant that takes any values, of which NULL is the hardest. */
  private static boolean onlyInserts(List<? extends Expression> arguments) {
    return Definitions.isConstant(
        arguments.get(0),
        String.class,
        template -> {
          Object[] values = new Object[arguments.size()];
          values[0] = template;
          return format(new Arguments(values)) != null;
        });
  }

  private static String name(String name) {
    return PLAIN_NAME.matcher(name).matches() && !KEYWORDS.contains(name)
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  private static String literal(@Nullable String text) {
    return text == null
        ? "NULL"
        : (text.contains("\\") ? "E'" : "'") + text.replace("'", "''").replace("\\", "\\\\") + "'";
  }

  private static @Nullable String format(Arguments in) {
    if (in.orNull(0) == null) {
      return null;
    }
    StringBuilder text = new StringBuilder();
    Matcher specifier = SPECIFIER.matcher(in.text(0));
    int position = 0;
    while (specifier.find()) {
      String piece = "%";
      if (specifier.group(4) != null) {
        position = specifier.group(1) == null ? position + 1 : Integer.parseInt(specifier.group(1));
        piece = converted(specifier.group(4), in, position);
        String padding =
            " "
                .repeat(
                    Math.max(
                        0,
                        Integer.parseInt("0" + specifier.group(3))
                            - piece.codePointCount(0, piece.length())));
        piece = specifier.group(2).isEmpty() ? padding + piece : piece + padding;
      }
      specifier.appendReplacement(text, Matcher.quoteReplacement(piece));
      TextFunctions.checkLength(text.length());
    }
    return specifier.appendTail(text).toString();
  }

  private static String converted(String conversion, Arguments in, int position) {
    require(position >= 1 && position < in.count(), "format has too few arguments");
    String value =
        in.orNull(position) == null
            ? null
            : TextFunctions.output(in.value(position), in.type(position));
    return switch (conversion) {
      case "s" -> Strings.nullToEmpty(value);
      case "L" -> literal(value);
      case "I" -> {
        require(value != null, "NULL cannot be formatted as a name");
        yield name(requireNonNull(value));
      }
      default ->
          throw new EvaluationException("format takes %s, %I and %L, but not %" + conversion);
    };
  }
}
