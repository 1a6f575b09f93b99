package dev.shardplan.algebra.type;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The text of an array, {@code {1,NULL}}, and of a struct, {@code (1,)}, as PostgreSQL has them;
 * and of a map, {@code {a=1,b=NULL}}, which is quoted as an array is.
 */
final class NestedText {
  private static final CharMatcher SPACE = CharMatcher.anyOf(" \t\n\r\f\013");
  private static final CharMatcher SPECIAL_IN_ARRAY = CharMatcher.anyOf("{},\"\\").or(SPACE);
  private static final CharMatcher SPECIAL_IN_MAP = SPECIAL_IN_ARRAY.or(CharMatcher.is('='));
  private static final CharMatcher SPECIAL_IN_STRUCT = CharMatcher.anyOf("(),\"\\").or(SPACE);
  private static final String NULL = "NULL";

  private final String text;
  private int position;

  private NestedText(String text) {
    this.text = SPACE.trimFrom(text);
  }

  static String printArray(List<@Nullable String> items, boolean holdsArrays) {
    StringJoiner joined = new StringJoiner(",", "{", "}");
    for (String item : items) {
      joined.add(holdsArrays && item != null ? item : quoteItem(item, SPECIAL_IN_ARRAY));
    }
    return joined.toString();
  }

  static String printMap(List<@Nullable String> parts) {
    StringJoiner joined = new StringJoiner(",", "{", "}");
    for (int i = 0; i < parts.size(); i += 2) {
      joined.add(
          quoteItem(parts.get(i), SPECIAL_IN_MAP)
              + "="
              + quoteItem(parts.get(i + 1), SPECIAL_IN_MAP));
    }
    return joined.toString();
  }

  private static String quoteItem(@Nullable String item, CharMatcher special) {
    if (item == null) {
      return NULL;
    }
    return item.isEmpty() || item.equalsIgnoreCase(NULL) || special.matchesAnyOf(item)
        ? '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : item;
  }

  static String printStruct(List<@Nullable String> fields) {
    StringJoiner joined = new StringJoiner(",", "(", ")");
    for (String field : fields) {
      joined.add(
          field != null && (field.isEmpty() || SPECIAL_IN_STRUCT.matchesAnyOf(field))
              ? '"' + field.replace("\\", "\\\\").replace("\"", "\"\"") + '"'
              : Strings.nullToEmpty(field));
    }
    return joined.toString();
  }

  static List<@Nullable String> parseArray(String text, boolean holdsArrays) {
    return new NestedText(text).items(false, holdsArrays);
  }

  static List<@Nullable String> parseMap(String text) {
    return new NestedText(text).items(true, false);
  }

  static List<@Nullable String> parseStruct(String text) {
    NestedText reader = new NestedText(text);
    List<@Nullable String> fields = new ArrayList<>();
    checkArgument(reader.take('('));
    do {
      fields.add(reader.field());
    } while (reader.take(','));
    reader.finish(')');
    return fields;
  }

  private List<@Nullable String> items(boolean arePairs, boolean areArrays) {
    List<@Nullable String> items = new ArrayList<>();
    checkArgument(take('{'));
    skipSpace();
    while (peek() != '}') {
      checkArgument(items.isEmpty() || take(','));
      if (arePairs) {
        items.add(item("=,}"));
        checkArgument(take('='));
      }
      skipSpace();
      items.add(areArrays && peek() == '{' ? innerArray() : item(",}"));
    }
    finish('}');
    return items;
  }

  private String innerArray() {
    int start = position;
    int depth = 0;
    boolean isQuoted = false;
    do {
      char next = next();
      if (next == '\\') {
        next();
      } else if (next == '"') {
        isQuoted = !isQuoted;
      } else if (!isQuoted) {
        depth += next == '{' ? 1 : next == '}' ? -1 : 0;
      }
    } while (depth > 0);
    String inner = text.substring(start, position);
    skipSpace();
    return inner;
  }

  private @Nullable String item(String ends) {
    skipSpace();
    StringBuilder item = new StringBuilder();
    if (take('"')) {
      while (!take('"')) {
        take('\\');
        item.append(next());
      }
      skipSpace();
      return item.toString();
    }
    // Spaces at the end are dropped, unless they are escaped.
    int length = 0;
    boolean hasEscape = false;
    while (ends.indexOf(peek()) < 0) {
      checkArgument(peek() != '{' && peek() != '"');
      boolean isEscaped = take('\\');
      char next = next();
      item.append(next);
      hasEscape |= isEscaped;
      length = isEscaped || !SPACE.matches(next) ? item.length() : length;
    }
    checkArgument(length > 0);
    item.setLength(length);
    return !hasEscape && item.toString().equalsIgnoreCase(NULL) ? null : item.toString();
  }

  private @Nullable String field() {
    int start = position;
    StringBuilder field = new StringBuilder();
    boolean isQuoted = false;
    while (isQuoted || (peek() != ',' && peek() != ')')) {
      if (!take('"')) {
        take('\\');
        field.append(next());
      } else if (isQuoted && take('"')) {
        field.append('"');
      } else {
        isQuoted = !isQuoted;
      }
    }
    return position == start ? null : field.toString();
  }

  private void finish(char last) {
    checkArgument(take(last) && position == text.length());
  }

  private void skipSpace() {
    while (SPACE.matches(peek())) {
      position++;
    }
  }

  @CanIgnoreReturnValue
  private boolean take(char expected) {
    boolean isNext = peek() == expected;
    position += isNext ? 1 : 0;
    return isNext;
  }

  @CanIgnoreReturnValue
  private char next() {
    char next = peek();
    position++;
    return next;
  }

  private char peek() {
    checkArgument(position < text.length());
    return text.charAt(position);
  }
}
