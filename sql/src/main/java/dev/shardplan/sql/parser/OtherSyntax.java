package dev.shardplan.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;

/**
 * Recognizes, around a syntax error, a clause of another dialect or one of PostgreSQL's that we
 * lack.
 */
final class OtherSyntax {
  private static final int TOKENS_BEFORE = 8;
  private static final int TOKENS_AFTER = 4;

  /** Patterns of tokens in upper case, where ¦ stands before the wrong one, and what they are. */
  private static final String FORMS =
      """
      ^¦ (MERGE|ALTER|DROP|TRUNCATE|SET|SHOW|BEGIN|COMMIT|EXPLAIN|COPY|CALL|GRANT|VACUUM|ANALYZE|REPLACE)\\b ⇒ the statement $1
      ^CREATE ¦ (\\w+) ⇒ the statement CREATE $1
      ^CREATE TABLE IF ¦ NOT\\b ⇒ IF NOT EXISTS
      ^CREATE TABLE [^()]+ \\( \\S+ ¦ \\w ⇒ CREATE TABLE with the types of its columns (write AS and a query)
      (?:¦ WITH|WITH ¦) (?:NO )?DATA\\b ⇒ WITH DATA or WITH NO DATA
      [()] ¦ MERGE\\b ⇒ the statement MERGE
      \\( ¦ (INSERT|UPDATE|DELETE)\\b ⇒ $1 inside a WITH or a query
      ¦ (RETURNING|ON CONFLICT|OVERRIDING)\\b ⇒ $1
      ¦ ON DUPLICATE\\b ⇒ MySQL's ON DUPLICATE KEY
      WHERE CURRENT ¦ OF\\b ⇒ WHERE CURRENT OF
      SET \\S+ ¦ [.\\[] ⇒ setting an element, a field or a qualified name (name the whole column alone)
      ¦ FOR (UPDATE|SHARE|NO|KEY)\\b ⇒ FOR UPDATE or another locking clause
      ¦ INTO\\b ⇒ SELECT INTO
      ¦ (TABLESAMPLE|VARIADIC)\\b ⇒ $1
      \\) ¦ (SEARCH|CYCLE)\\b ⇒ $1 in a recursive query
      (?:FROM|JOIN|UPDATE|,) ¦ ONLY\\b ⇒ ONLY
      ROWS ¦ FROM \\( ⇒ ROWS FROM
      ¦ USING [<>] ⇒ ORDER BY with USING (write ASC or DESC)
      USING \\( [^()]* \\) ¦ AS\\b ⇒ an alias after USING
      UESCAPE ¦|¦ UESCAPE\\b ⇒ UESCAPE
      \\s= ¦ > ⇒ a named argument
      \\. ¦ \\* ⇒ the star of a struct
      ¦ [BX]' ⇒ a bit string
      (?:SELECT|,|\\(|=) ¦ (CURRENT_USER|SESSION_USER|CURRENT_ROLE|CURRENT_SCHEMA|CURRENT_CATALOG)\\b ⇒ $1
      TOP (?:¦ \\d|\\( \\S+ \\) \\S+ ¦) ⇒ SQL Server's TOP (write LIMIT)
      ¦ WITH \\( NOLOCK ⇒ SQL Server's table hint
      (?:CROSS|OUTER) ¦ APPLY\\b|¦ OUTER APPLY\\b ⇒ SQL Server's APPLY (write LATERAL)
      (?:SELECT|FROM|,) ¦ \\[ ⇒ SQL Server's [name] (write double quotes)
      \\d ¦ PERCENT\\b|PERCENT ¦ ROWS?\\b ⇒ the standard's FETCH with PERCENT
      (TRY_CAST|SAFE_CAST) \\( .*¦ AS\\b ⇒ another dialect's $1
      LIMIT \\S+ ¦ , ⇒ MySQL's LIMIT with a comma (write LIMIT and OFFSET)
      WITH ¦ ROLLUP\\b|¦ WITH ROLLUP\\b ⇒ MySQL's WITH ROLLUP (write ROLLUP (...))
      <= ¦ > ⇒ MySQL's <=> (write IS NOT DISTINCT FROM)
      \\b(?:USE|FORCE|IGNORE) ¦ INDEX\\b|¦ (?:USE|FORCE|IGNORE) INDEX\\b ⇒ MySQL's index hint
      (?:¦ (?=\\w)|\\b(?=\\w+ ¦))(XOR|DIV|REGEXP|RLIKE|SEPARATOR|STRAIGHT_JOIN)\\b ⇒ MySQL's $1
      \\( \\+ ¦ \\) ⇒ Oracle's (+) (write LEFT JOIN)
      CONNECT ¦ BY\\b|¦ CONNECT BY\\b|START ¦ WITH\\b|¦ START WITH\\b ⇒ Oracle's CONNECT BY (write WITH RECURSIVE)
      MINUS ¦ SELECT\\b|¦ MINUS\\b ⇒ Oracle's MINUS (write EXCEPT)
      ¦ LATERAL VIEW\\b|LATERAL (?:¦ VIEW|VIEW ¦) ⇒ Spark's LATERAL VIEW (write unnest)
      (?:¦ (?=\\w)|\\b(?=\\w+ ¦))(CLUSTER|DISTRIBUTE|SORT)(?: ¦)? BY\\b ⇒ Spark's $1 BY
      ¦ (SEMI|ANTI|ASOF) (?:LEFT )?JOIN\\b ⇒ another dialect's $1 JOIN
      (?:¦ (?=\\w)|\\b(?=\\w+ (?:\\( (?:\\w+ )?)?¦))(QUALIFY|PIVOT|UNPIVOT|PREWHERE|SETTINGS)\\b ⇒ another dialect's $1
      (?:IGNORE|RESPECT) ¦ NULLS\\b|¦ (?:IGNORE|RESPECT) NULLS\\b ⇒ another dialect's IGNORE NULLS
      \\* (?:¦ (?=\\w)|(?=\\w+ \\( ¦))(EXCEPT|EXCLUDE|REPLACE)\\b ⇒ another dialect's * $1
      GROUP BY ALL ¦|ORDER BY ¦ ALL\\b ⇒ another dialect's BY ALL
      = ¦ = ⇒ another dialect's == (write =)
      """;

  private OtherSyntax() {}

  static Optional<String> around(TokenStream tokens, int wrong) {
    StringJoiner words = new StringJoiner(" ");
    for (int i = Math.max(0, wrong - TOKENS_BEFORE); i <= wrong + TOKENS_AFTER; i++) {
      int distance = i - tokens.index();
      Token token = tokens.LT(distance < 0 ? distance : distance + 1);
      String word = token.getType() == SqlLexer.TEXT ? "''" : Ascii.toUpperCase(token.getText());
      words.add(i == wrong ? "¦ " + word : word);
    }
    for (String form : FORMS.lines().toList()) {
      List<String> parts = Splitter.on(" ⇒ ").splitToList(form);
      Matcher found = Pattern.compile(parts.get(0)).matcher(words.toString());
      if (found.find()) {
        return Optional.of(
            found.groupCount() == 0 ? parts.get(1) : parts.get(1).replace("$1", found.group(1)));
      }
    }
    return Optional.empty();
  }
}
