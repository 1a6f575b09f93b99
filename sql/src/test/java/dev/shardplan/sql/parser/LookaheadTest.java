package dev.shardplan.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.InvalidQueryException;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ANTLR keeps a state for all that it looks ahead at, as long as the JVM runs. */
class LookaheadTest {
  private static int statesAfter(String before, String after, int depth) {
    new Script(
            "SELECT " + before.repeat(depth) + "a" + after.repeat(depth),
            InvalidQueryException::new)
        .statement(0);
    return Arrays.stream(SqlParser._decisionToDFA)
        .mapToInt(decision -> decision.states.size())
        .sum();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(@)",
        "abs(@)",
        "trim(@)",
        "substring(@, 1)",
        "overlay(@, s, 1)",
        "position(s IN @)",
        "row(@)",
        "(VALUES (@))",
        "(SELECT @)",
        "EXISTS (SELECT @)",
        "(SELECT 1 FROM (VALUES (@)) v)",
        "(SELECT 1 FROM f(@))",
        "CAST(@ AS struct(a map(text, int)))",
        "r[@]",
        "r[:a + @]",
        "ARRAY[@]",
        "a IN (@)",
        "a BETWEEN (@) AND 2",
        "(SELECT a BETWEEN (@) AND 2)",
        "a = ANY (@)",
        "CASE WHEN p THEN @ END",
        "sum(1) OVER (ROWS @ PRECEDING)",
        "sum(1) OVER (ROWS BETWEEN (@) PRECEDING AND CURRENT ROW)",
        "(SELECT 1 FETCH FIRST row(@) ROWS ONLY)",
        "(SELECT 1 GROUP BY grouping(@))"
      })
  void itDoesNotGrowWithTheText(String form) {
    String before = form.substring(0, form.indexOf('@'));
    String after = form.substring(form.indexOf('@') + 1);
    int shallow = statesAfter(before, after, 10);
    assertThat(statesAfter(before, after, 60)).isEqualTo(shallow);
  }
}
