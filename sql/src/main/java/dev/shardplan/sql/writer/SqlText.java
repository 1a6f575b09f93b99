package dev.shardplan.sql.writer;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A piece of SQL and the values of its question marks. No value is ever part of the text.
 *
 * @param parameters each a {@link Boolean}, {@link Long}, {@link Double} or {@link String}
 */
public record SqlText(String text, ImmutableList<Object> parameters) {
  private static final String PART = "%s";
  static final Pattern QUOTED_OR_MARK = Pattern.compile("\"[^\"]*\"|'[^']*'|\\?\\??");

  /** How the driver is told that a question mark is part of an operator. */
  static final String PLAIN_MARK = "??";

  /** Fixed SQL, in which each {@code %s} stands for the next of the parts. */
  public static SqlText of(String template, SqlText... parts) {
    StringBuilder text = new StringBuilder();
    ImmutableList.Builder<Object> parameters = ImmutableList.builder();
    int from = 0;
    for (SqlText part : parts) {
      int at = template.indexOf(PART, from);
      checkArgument(at >= 0, "%s does not take %s parts", template, parts.length);
      text.append(template, from, at).append(part.text);
      parameters.addAll(part.parameters);
      from = at + PART.length();
    }
    checkArgument(
        template.indexOf(PART, from) < 0, "%s does not take %s parts", template, parts.length);
    return new SqlText(
        text.append(template, from, template.length()).toString(), parameters.build());
  }

  /** A quoted name, which may hold any character. */
  public static SqlText name(String name) {
    return new SqlText('"' + name.replace("\"", "\"\"") + '"', ImmutableList.of());
  }

  public static SqlText parameter(Object value) {
    return new SqlText("?", ImmutableList.of(value));
  }

  public static SqlText join(String separator, List<SqlText> parts) {
    StringJoiner text = new StringJoiner(separator);
    ImmutableList.Builder<Object> parameters = ImmutableList.builder();
    for (SqlText part : parts) {
      text.add(part.text);
      parameters.addAll(part.parameters);
    }
    return new SqlText(text.toString(), parameters.build());
  }

  /** The text with each question mark replaced by its parameter, as the caller has quoted it. */
  public String withConstants(List<String> constants) {
    checkArgument(constants.size() == parameters.size(), "not one constant for each parameter");
    Iterator<String> next = constants.iterator();
    return QUOTED_OR_MARK
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    switch (found.group()) {
                      case "?" -> next.next();
                      case PLAIN_MARK -> "?";
                      default -> found.group();
                    }));
  }
}
