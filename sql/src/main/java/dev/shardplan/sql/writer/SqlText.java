package dev.shardplan.sql.writer;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A piece of SQL and the values of its question marks. No value is ever part of the text.
 *
 * @param parameters each a {@link Boolean}, {@link Long}, {@link Double} or {@link String}
 */
public record SqlText(String text, ImmutableList<Object> parameters) {
  private static final Splitter AT_GAPS = Splitter.on("%s");
  private static final Pattern QUOTED_OR_MARK = Pattern.compile("\"[^\"]*\"|'[^']*'|\\?");

  /** Fixed SQL, in which each {@code %s} stands for the next of the parts. */
  public static SqlText of(String template, SqlText... parts) {
    List<String> fixed = AT_GAPS.splitToList(template);
    checkArgument(
        fixed.size() == parts.length + 1, "%s does not take %s parts", template, parts.length);
    StringBuilder text = new StringBuilder(fixed.get(0));
    ImmutableList.Builder<Object> parameters = ImmutableList.builder();
    for (int i = 0; i < parts.length; i++) {
      text.append(parts[i].text).append(fixed.get(i + 1));
      parameters.addAll(parts[i].parameters);
    }
    return new SqlText(text.toString(), parameters.build());
  }

  /** A quoted name, which may hold any character. */
  public static SqlText name(String name) {
    return new SqlText('"' + name.replace("\"", "\"\"") + '"', ImmutableList.of());
  }

  public static SqlText parameter(Object value) {
    return new SqlText("?", ImmutableList.of(value));
  }

  public static SqlText join(String separator, List<SqlText> parts) {
    return of(
        String.join(separator, Collections.nCopies(parts.size(), "%s")),
        parts.toArray(new SqlText[0]));
  }

  /** The text with each question mark replaced by its parameter, as the caller has quoted it. */
  public String withConstants(List<String> constants) {
    checkArgument(constants.size() == parameters.size(), "not one constant for each parameter");
    Iterator<String> next = constants.iterator();
    return QUOTED_OR_MARK
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(found.group().equals("?") ? next.next() : found.group()));
  }
}
