package dev.shardplan.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.Map;

/**
 * PostgreSQL's key words, by their tokens. Its others are not reserved, and mean nothing in a
 * statement of ours.
 */
final class Keywords {
  private static final Map<String, Integer> TOKENS = new HashMap<>();

  static {
    for (int token = SqlLexer.ALL; token <= SqlLexer.ZONE; token++) {
      String word = SqlLexer.VOCABULARY.getSymbolicName(token);
      if (!word.endsWith("_WORD")) {
        add(token, word);
      }
    }
    add(SqlLexer.ANY, "some");
    add(
        SqlLexer.CLOCK_WORD,
        "current_date current_time current_timestamp localtime localtimestamp");
    add(
        SqlLexer.RESERVED_WORD,
        "analyse analyze authorization binary check collation column concurrently constraint"
            + " current_catalog current_role current_schema current_user deferrable do foreign"
            + " freeze initially primary references session_user tablesample unique user variadic verbose");
    add(SqlLexer.CLAUSE_WORD, "grant returning");
    add(SqlLexer.FIELD_WORD, "year month day hour minute second");
    add(SqlLexer.UNIT_WORD, "years months week weeks days hours minutes seconds");
  }

  private Keywords() {}

  private static void add(int token, String words) {
    Splitter.on(' ').split(Ascii.toLowerCase(words)).forEach(word -> TOKENS.put(word, token));
  }

  static int tokenOf(String word) {
    return TOKENS.getOrDefault(Ascii.toLowerCase(word), SqlLexer.WORD);
  }

  static boolean isReserved(int token) {
    return token >= SqlLexer.ALL && token <= SqlLexer.CLAUSE_WORD;
  }
}
