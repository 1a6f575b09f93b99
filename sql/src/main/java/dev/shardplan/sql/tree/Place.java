package dev.shardplan.sql.tree;

import com.google.common.base.CharMatcher;
import java.util.function.Supplier;

/**
 * Where something starts in a text. Its line and column are worked out only for an error.
 *
 * @param offset in code points
 */
public record Place(String text, int offset) implements Supplier<String> {
  private static final CharMatcher LINE_END = CharMatcher.anyOf("\r\n");
  private static final int MOST_SHOWN_ON_EACH_SIDE = 60;

  @Override
  public String get() {
    return "line "
        + (text.substring(0, index()) + "^").lines().count()
        + ", column "
        + (columns(before()) + 1);
  }

  /** The line or, of a long one, the part around this place, and a caret below it. */
  public String excerpt() {
    String before = before();
    int end = LINE_END.indexIn(text, index());
    String after = text.substring(index(), end < 0 ? text.length() : end);
    if (columns(before) > MOST_SHOWN_ON_EACH_SIDE) {
      before =
          "..."
              + before.substring(
                  before.offsetByCodePoints(before.length(), -MOST_SHOWN_ON_EACH_SIDE));
    }
    if (columns(after) > MOST_SHOWN_ON_EACH_SIDE) {
      after = after.substring(0, after.offsetByCodePoints(0, MOST_SHOWN_ON_EACH_SIDE)) + "...";
    }
    return "  "
        + CharMatcher.javaIsoControl().replaceFrom(before + after, ' ').stripTrailing()
        + "\n  "
        + " ".repeat(columns(before))
        + "^";
  }

  private int index() {
    return text.offsetByCodePoints(0, offset);
  }

  private String before() {
    String all = text.substring(0, index());
    return all.substring(LINE_END.lastIndexIn(all) + 1);
  }

  private static int columns(String part) {
    return part.codePointCount(0, part.length());
  }

  @Override
  public String toString() {
    return get();
  }
}
