package dev.shardplan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands take every form of query, and show it as algebra. */
class QueryFormsTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("shardplan.root"), "examples");

  /** What the command prints on both of its streams, for a query of the example shop. */
  private static String output(String command, String format, String query) {
    StringWriter out = new StringWriter();
    Shardplan.execute(
        new ByteArrayInputStream(query.getBytes(StandardCharsets.UTF_8)),
        new PrintWriter(out),
        new PrintWriter(out),
        command,
        "--cluster",
        EXAMPLES.resolve("shop.json").toString(),
        "--format",
        format,
        "-");
    return out.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      value = {
        "big-orders.json => id,buyer,total 1,Ada,100.00 2,Bo,20.00",
        "data-sources.json => name,club_tier Ada,gold Bo,silver"
      })
  void theJsonExamplesRun(String file, String rows) throws IOException {
    assertThat(
            output("run", "csv", Files.readString(EXAMPLES.resolve(file)))
                .replace("\"", "")
                .lines())
        .containsExactly(rows.split(" "));
  }

  @Test
  void aBadQueryIsRefusedWithItsPath() {
    assertThat(output("plan", "text", "{from: 'orders', limit: 'ten'}"))
        .contains("$.limit: expected a whole number");
  }

  @Test
  void algebraShowsASelectionPushedBelowItsProduct() {
    assertThat(
            output(
                "plan",
                "algebra",
                "SELECT name AS buyer FROM orders o, customers c WHERE customer_id = c.id AND total > 5 ORDER BY total DESC LIMIT 2"))
        .isEqualTo(
            """
        -, as written:
          π[c.name → buyer]
            τ[o.total ↓; first 2]
              σ[o.customer_id = c.id AND o.total > 5] (ρ[o] orders × ρ[c] customers)

        Optimized:
          π[c.name → buyer]
            τ[o.total ↓; first 2]
              (σ[o.total > 5] ρ[o] orders ⋈[o.customer_id = c.id] ρ[c] customers)

        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      SELECT count(DISTINCT total) FROM orders GROUP BY customer_id => γ[customer_id; count(δ total) → count] orders
      SELECT id FROM orders UNION SELECT id FROM customers => (π[orders.id] orders ∪ π[customers.id] customers)
      SELECT id FROM orders INTERSECT ALL SELECT id FROM customers => orders ∩[all] π
      SELECT id FROM orders EXCEPT SELECT id FROM customers => orders − π
      SELECT name FROM customers LEFT JOIN orders ON total > 1 => (customers ⟕[orders.total > 1] orders)
      SELECT rank() OVER (ORDER BY total) FROM orders => ω[by total; rank() → rank] orders
      WITH t AS (SELECT random() AS r) SELECT * FROM t a, t b => T1 ← π[*, random() → r]
      {divide: [{from: 'orders'}, {from: 'customers', select: 'id'}]} => ÷
      """)
  void algebraHasASymbolForEachOperator(String query, String expected) {
    assertThat(output("plan", "algebra", query)).contains(expected, "Optimized:");
  }
}
