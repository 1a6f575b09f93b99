package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.cost.rows.Estimating.integers;
import static dev.shardplan.cost.rows.Estimating.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.cost.rows.guesses.Guess;
import dev.shardplan.cost.rows.guesses.Guesses;
import java.util.List;
import java.util.function.ToDoubleFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;

class GuessesTest {
  private static Estimating shop(List<Guess> guesses) {
    return new Estimating(
        guesses,
        table("days", 73_000, integers("id", 1, 73_000), integers("year", 1900, 2099)),
        table("items", 1000, integers("id", 1, 1000), integers("code", 1, 1000)),
        table("returns", 100_000, integers("item", 1, 1000)),
        table(
            "sales",
            1_000_000,
            integers("day", 36_501, 38_325),
            integers("item", 1, 1000),
            "{'name': 'clerk', 'type': 'varchar', 'nullable': false, 'distinct': 10000}",
            "{'name': 'a', 'type': 'integer', 'nullFraction': 0.7, 'min': 0, 'max': 9}",
            "{'name': 'b', 'type': 'integer', 'nullFraction': 0.9, 'min': 0, 'max': 9}"));
  }

  /** The named guess alone makes the whole difference, and the others make none. */
  private static void assertEffect(
      String name, double with, double without, ToDoubleFunction<Estimating> rows) {
    for (Guess guess : Guesses.STANDARD) {
      boolean isNamed = guess.getClass().getSimpleName().equals(name);
      assertThat(rows.applyAsDouble(shop(List.of(guess))))
          .isCloseTo(isNamed ? with : without, withinPercentage(2));
      assertThat(rows.applyAsDouble(shop(keepIf(Guesses.STANDARD, other -> other != guess))))
          .isCloseTo(isNamed ? without : with, withinPercentage(2));
    }
  }

  @Test
  void aFilterAimsAtTheRangeOfTheOtherSide() {
    assertEffect(
        "AimedFilters",
        1e6 / 5,
        1e6 / 200,
        shop ->
            shop.joined(
                shop.scan("sales"),
                shop.scan("days").where(column("year").eq(2001)),
                "sales.day = days.id"));
  }

  @Test
  void columnsThatMayBeSkewedShareTheirSkew() {
    assertEffect(
        "SharedSkew",
        1.4e8,
        1e8,
        shop -> shop.joined(shop.scan("sales"), shop.scan("returns"), "sales.item = returns.item"));
  }

  @Test
  void nullsComeTogether() {
    assertEffect(
        "NullsTogether",
        100_000,
        30_000,
        shop -> shop.rows("sales", column("a").gte(0).and(column("b").gte(0))));
  }

  @Test
  void aValueThatIsAskedForByNameHasAnEvenShare() {
    Estimating shop = shop(Guesses.STANDARD);
    assertThat(shop.rows("sales", column("clerk").eq("Ada"))).isCloseTo(100, withinPercentage(1));
    assertThat(
            shop.joined(
                shop.scan("sales"),
                shop.scan("items").where(column("code").eq(7)),
                "sales.item = items.id"))
        .isCloseTo(1000, withinPercentage(1));
  }

  @Property(tries = 200, seed = "3")
  void filteredKeysNeverGetMoreMatchesThanAllKeysHave(
      @ForAll @DoubleRange(min = 0.01, max = 0.5) double kept,
      @ForAll @DoubleRange(min = 0.01, max = 1) double inRange) {
    assertThat(kept * new Guesses(Guesses.STANDARD).ofFilteredKey(kept, inRange))
        .isBetween(kept, 1.0);
  }
}
