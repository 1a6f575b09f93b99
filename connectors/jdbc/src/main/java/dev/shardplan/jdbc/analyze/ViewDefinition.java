package dev.shardplan.jdbc.analyze;

import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A view as its source defines it.
 *
 * @param asTable its name and, from a database, its columns and the sources that compute it
 * @param reads the tables and views that it is known to read
 * @param doubt why its SQL may mean something else here than in the source
 */
record ViewDefinition(
    Declaration asTable, String sql, List<String> reads, Optional<String> doubt, boolean isMySql) {
  /** A text literal, quotes included. */
  static final String LITERAL = "'(?:[^']++|'')*+'";

  private static final String NAME = "\"(?:[^\"]|\"\")++\"|[\\p{L}\\p{M}\\w$]++";
  private static final String ITEM = "\\(?(?:%s|-?[\\d.]+)\\)?(?:::[\\w .]+)*".formatted(LITERAL);

  /** Databases store some constructs in a spelling of their own. Literals and names are left be. */
  private static final Pattern STORED_SPELLING =
      Pattern.compile(
          ("(?<test>= ANY|<> ALL) \\((?:ARRAY\\[(?<items>%s(?:, %1$s)*+)](?:::text\\[])?"
                      + "|\\(ARRAY\\[(?<castItems>%1$s(?:, %1$s)*+)]\\)::text\\[])\\)")
                  .formatted(ITEM)
              + "|(?<like> !?~~\\*? )|(?<count>\\bcount_star\\(\\))|\"[^\"]*+\"|"
              + LITERAL);

  private static final Pattern CAST_LITERAL =
      Pattern.compile(
          "\"[^\"]*+\"|(%s)(?:::(?:(?:%s)\\.)*+(%2$s)(?!\\[))?".formatted(LITERAL, NAME));

  String name() {
    return asTable.name;
  }

  /**
   * The query as people write it.
   *
   * @param enums the names of types that a query cannot spell; a literal takes its column's type
   */
  String plainSql(List<String> enums) {
    Matcher stored = STORED_SPELLING.matcher(sql.strip().replaceFirst(";$", ""));
    String plain = stored.replaceAll(found -> Matcher.quoteReplacement(usualSpelling(stored)));
    return CAST_LITERAL
        .matcher(plain)
        .replaceAll(found -> Matcher.quoteReplacement(withoutCast(found, enums)));
  }

  private static String usualSpelling(Matcher found) {
    if (found.group("test") != null) {
      String items = found.group(found.group("items") == null ? "castItems" : "items");
      return (found.group("test").startsWith("=") ? "IN (" : "NOT IN (") + items + ")";
    }
    if (found.group("like") != null) {
      return found.group().replace("!", "NOT ").replace("~~*", "ILIKE").replace("~~", "LIKE");
    }
    return found.group("count") == null ? found.group() : "count(*)";
  }

  private static String withoutCast(MatchResult found, List<String> enums) {
    return found.group(2) != null && enums.contains(found.group(2).replace("\"", ""))
        ? found.group(1)
        : found.group();
  }
}
