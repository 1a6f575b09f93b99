package dev.shardplan.jdbc.analyze;

import java.util.List;
import java.util.regex.Pattern;

/** Names as SQL spells them: perhaps quoted, perhaps under a schema. */
final class SqlNames {
  private static final Pattern PART =
      Pattern.compile("\"(?:[^\"]|\"\")++\"|`[^`]++`|[\\p{L}\\p{M}\\w$]++");
  private static final Pattern NAME = Pattern.compile("(?:(?:%s)\\.)*(?:%1$s)".formatted(PART));

  private SqlNames() {}

  /** A pattern in any letter case, in which a space is any blanks and NAME is a name. */
  static Pattern pattern(String template) {
    return Pattern.compile(
        template.replace(" ", "\\s+").replaceAll("\\bNAME\\b", "\0").replace("\0", NAME.pattern()),
        Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  }

  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  /** The name in a cluster state. */
  static String qualified(String name) {
    List<String> parts = parts(name);
    return qualified(parts.size() > 1 ? parts.get(parts.size() - 2) : "", last(name));
  }

  /** What is in the usual schema goes by its own name. */
  static String qualified(String schema, String name) {
    return schema.matches("|public|main") ? name : schema + "." + name;
  }

  /** The name without its schema. */
  static String last(String name) {
    List<String> parts = parts(name);
    return parts.get(parts.size() - 1);
  }

  private static List<String> parts(String name) {
    return PART.matcher(name)
        .results()
        .map(part -> part.group().replaceAll("^[\"`]|[\"`]$", "").replace("\"\"", "\""))
        .toList();
  }
}
