package dev.shardplan.jdbc.analyze;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.InvalidInputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A piece of a statement, to match by its outline: its text with underscores for whatever stands in
 * quotes or brackets. So no default, check or name is ever taken for a keyword or a comma.
 */
record Clause(String text, String outline) {
  private static final Pattern TOKEN = Pattern.compile(SqlScript.QUOTED + "|[()\\[\\]]");

  /** The groups of a match. */
  record Match(Clause whole, MatchResult found) {
    boolean has(int group) {
      return found.start(group) >= 0;
    }

    /** Empty if the group took no part. */
    Clause get(int group) {
      return of(text(group));
    }

    String text(int group) {
      return has(group) ? whole.text.substring(found.start(group), found.end(group)) : "";
    }
  }

  static Clause of(String written) {
    String text = written.strip();
    char[] outline = text.toCharArray();
    int depth = 0;
    int opened = 0;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      if (token.group().length() > 1) {
        Arrays.fill(outline, token.start() + 1, token.end() - 1, '_');
      } else if ("([".contains(token.group())) {
        opened = depth++ == 0 ? token.end() : opened;
      } else if (--depth == 0) {
        Arrays.fill(outline, opened, token.start(), '_');
      } else if (depth < 0) {
        throw new InvalidInputException("a bracket is closed that was not opened");
      }
    }
    if (depth > 0) {
      throw new InvalidInputException("a bracket is not closed");
    }
    return new Clause(text, new String(outline));
  }

  Optional<Match> match(Pattern pattern) {
    Matcher found = pattern.matcher(outline);
    return found.matches() ? Optional.of(new Match(this, found)) : Optional.empty();
  }

  Optional<Match> find(Pattern pattern) {
    Matcher found = pattern.matcher(outline);
    return found.find() ? Optional.of(new Match(this, found)) : Optional.empty();
  }

  /** What stands between its commas. */
  List<Clause> items() {
    List<Clause> items = new ArrayList<>();
    int start = 0;
    for (String item : text.isEmpty() ? List.<String>of() : Splitter.on(',').split(outline)) {
      items.add(of(text.substring(start, start + item.length())));
      start += item.length() + 1;
    }
    return items;
  }
}
