package dev.shardplan.jdbc.analyze;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.internal.TextFiles;
import dev.shardplan.sql.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a script, such as {@code pg_dump} writes, into statements. */
final class SqlScript {
  /** A text literal, quotes included. */
  static final String LITERAL = "'(?:[^']++|'')*+'";

  /** Any literal or quoted name. */
  static final String QUOTED =
      "\\b[eE]'(?:[^'\\\\]++|''|\\\\(?s:.))*+'|"
          + LITERAL
          + "|\"[^\"]*+\"|`[^`]*+`|(?<![\\w$])(?<tag>\\$\\w*\\$)(?s:.*?)\\k<tag>";

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<skipped>--[^\\r\\n]*+|/\\*(?s:.*?)\\*/|(?m:^)\\\\[^\\r\\n]*+)|"
              + QUOTED
              + "|(?<end>;|\\z)");

  private static final Pattern COPY = Pattern.compile("(?is)COPY\\s.*\\sFROM\\s+stdin\\b.*");
  private static final Pattern END_OF_COPY = Pattern.compile("(?m)^\\\\\\.$|\\z");

  /**
   * One statement, with blanks for its comments.
   *
   * @param offset where in the script it starts
   */
  record Entry(String text, String script, int offset) {
    void checkSyntax() {
      try {
        Parser.parse(text);
      } catch (InvalidInputException e) {
        // Once more from where it stood, so that the error names the script's line.
        Parser.parse(blanked(script.substring(0, offset)) + text);
      }
    }

    /** Runs a step, and puts the statement's first line before its error. */
    void locating(Runnable step) {
      try {
        step.run();
      } catch (InvalidInputException e) {
        throw e.inside("line " + script.substring(0, offset + 1).lines().count());
      }
    }
  }

  private SqlScript() {}

  static List<Entry> split(String file) {
    String script = TextFiles.withoutByteOrderMark(file);
    List<Entry> entries = new ArrayList<>();
    StringBuilder statement = new StringBuilder();
    Matcher token = TOKEN.matcher(script);
    for (int at = 0; at <= script.length() && token.find(at); ) {
      statement.append(script, at, token.start());
      at = token.end() + (token.group().isEmpty() ? 1 : 0);
      if (token.group("end") == null) {
        statement.append(token.group("skipped") == null ? token.group() : blanked(token.group()));
        continue;
      }
      String text = statement.toString().stripLeading();
      statement.setLength(0);
      if (!text.isEmpty()) {
        entries.add(new Entry(text.strip(), script, token.start() - text.length()));
      }
      if (COPY.matcher(text).matches()) {
        Matcher end = END_OF_COPY.matcher(script);
        at = end.find(token.end()) ? end.end() : at;
      }
    }
    return entries;
  }

  private static String blanked(String text) {
    return CharMatcher.noneOf("\r\n").replaceFrom(text, ' ');
  }
}
