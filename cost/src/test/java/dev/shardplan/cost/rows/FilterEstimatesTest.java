package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.builder.Terms.call;
import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.cost.rows.Estimating.integers;
import static dev.shardplan.cost.rows.Estimating.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class FilterEstimatesTest {
  private final Estimating shop =
      new Estimating(
          table(
              "t",
              1_000_000,
              integers("n", 1, 1000),
              integers(
                  "skewed",
                  100,
                  0,
                  99,
                  "'mostCommon': [{'value': 0, 'fraction': 0.9}], 'histogram': [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 99]"),
              "{'name': 'day', 'type': 'date', 'nullable': false, 'distinct': 2406, 'min': '1992-01-01', 'max': '1998-08-02'}",
              "{'name': 'phone', 'type': 'varchar', 'nullable': false, 'distinct': 1000000}",
              "{'name': 'word', 'type': 'varchar', 'nullable': false, 'distinct': 1000000, 'histogram': ['a', 'b', 'ca', 'cb', 'cc', 'cd', 'e', 'f', 'g', 'h']}"));

  @Test
  void boundsOnOneColumnFormARange() {
    assertThat(shop.rows("t", column("n").between(101, 200)))
        .isCloseTo(100_000, withinPercentage(1));
    assertThat(shop.rows("t", column("n").gt(5).and(column("n").gt(900))))
        .isCloseTo(100_000, withinPercentage(1));
    assertThat(shop.rows("t", column("n").lte(100).or(column("n").gt(900))))
        .isCloseTo(200_000, withinPercentage(1));
  }

  @Test
  void commonValuesAreTakenOutOfTheHistogram() {
    assertThat(shop.rows("t", column("skewed").eq(0))).isCloseTo(900_000, withinPercentage(1));
    assertThat(shop.rows("t", column("skewed").gte(50))).isCloseTo(50_000, withinPercentage(3));
  }

  @Test
  void aSecondFilterSeesWhatTheFirstLeft() {
    RelationEstimate both =
        shop.of(shop.scan("t").where(column("n").lte(500)).where(column("n").gt(400)));
    assertThat(both.rows()).isCloseTo(100_000, withinPercentage(2));
  }

  @Test
  void likeIsTriedOnTheHistogram() {
    assertThat(shop.rows("t", column("word").like("c%"))).isCloseTo(400_000, withinPercentage(1));
    assertThat(shop.rows("t", column("word").like("z%"))).isLessThan(2000);
  }

  @Test
  void aFunctionOfAColumnIsTriedOnItsValues() {
    Term year = call("date_part", "year", column("day"));
    assertThat(shop.of(shop.scan("t").groupBy(List.of(year), Terms.count())).rows())
        .isCloseTo(7, within(0.01));
    assertThat(shop.rows("t", year.eq(1995))).isCloseTo(151_700, withinPercentage(25));
  }

  @Test
  void aFunctionOfUnknownValuesIsNotTakenToKeepThemApart() {
    assertThat(shop.rows("t", call("substring", column("phone"), 1, 2).in("13", "17", "18")))
        .isCloseTo(300_000, withinPercentage(1));
    assertThat(shop.assumptions).anyMatch(assumption -> assumption.contains("function's result"));
  }

  @Test
  void countsHaveFewValues() {
    Relation counts = shop.scan("t").groupBy(List.of(column("phone")), Terms.count().as("c"));
    assertThat(shop.of(counts.groupBy(List.of(column("c")), Terms.count())).rows()).isLessThan(20);
  }

  @Test
  void aSampleShowsThatColumnsGoTogether() {
    String rows =
        IntStream.range(0, 100)
            .mapToObj(i -> "[100, %s, %s]".formatted(i, i))
            .collect(joining(","));
    Estimating sampled =
        new Estimating(
            "{'name': 's', 'rows': 10000, 'columns': [%s, %s], 'sample': {'columns': ['x', 'gone'], 'rows': [%s]}}"
                .formatted(integers("x", 0, 99), integers("y", 0, 99), rows),
            "{'name': 't', 'rows': 10000, 'columns': [%s, %s], 'sample': {'columns': ['x', 'y'], 'rows': [%s]}}"
                .formatted(integers("x", 0, 99), integers("y", 0, 99), rows));
    Term both = column("x").lt(50).and(column("y").lt(50));
    assertThat(sampled.rows("s", both)).isCloseTo(2500, withinPercentage(1));
    assertThat(sampled.rows("t", both)).isCloseTo(5000, withinPercentage(5));
    assertThat(sampled.rows("t", column("x").lt(50).and(column("y").gte(50)))).isLessThan(250);
    assertThat(sampled.rows("t", column("x").eq(column("y"))))
        .isCloseTo(10_000, withinPercentage(1));
    assertThat(sampled.rows("t", Terms.of(1).dividedBy(column("x")).eq(1)))
        .isBetween(1.0, 10_000.0);
  }

  @Test
  void aRangePastTheLastTimeOrKeyHoldsNewRows() {
    Term day = column("day");
    double twoMonths = 1e6 * 61 / 2406;
    assertThat(shop.rows("t", day.between("1998-08-03", "1998-10-02")))
        .isBetween(0.8 * twoMonths, twoMonths);
    assertThat(shop.rows("t", day.between("1998-08-01", "1998-10-02")))
        .isBetween(0.8 * twoMonths, twoMonths);
    assertThat(shop.rows("t", day.gt("1998-08-02"))).isCloseTo(100_000, withinPercentage(1));
    assertThat(
            shop.of(shop.scan("t").where(day.gt("1998-08-02")).groupBy(List.of(day), Terms.count()))
                .rows())
        .isCloseTo(240, withinPercentage(1));
    Estimating keyed = new Estimating(table("k", 1_000_000, integers("id", 1, 1_000_000)));
    assertThat(keyed.rows("k", column("id").between(1_000_001, 1_001_000)))
        .isCloseTo(1000, withinPercentage(1));
  }

  @Test
  void otherRangesHoldNoNewRows() {
    Term day = column("day");
    assertThat(shop.rows("t", day.gt("1998-07-31"))).isCloseTo(2e6 / 2406, withinPercentage(1));
    assertThat(shop.rows("t", day.between("2030-01-01", "2030-12-31"))).isLessThan(500);
    assertThat(shop.rows("t", day.between("1991-01-01", "1991-12-31"))).isLessThan(500);
    assertThat(shop.rows("t", column("n").gt(1000))).isLessThan(1001);
    assertThat(
            shop.of(shop.scan("t").where(day.lt("1995-01-01")).where(day.gt("1995-01-01"))).rows())
        .isLessThan(500);
  }

  @Test
  void aRangeHoldsNoMoreValuesThanFit() {
    Estimating bare =
        new Estimating(
            table(
                "b",
                1_000_000,
                "{'name': 'id', 'type': 'bigint', 'nullable': false, 'distinct': 1000000}",
                "{'name': 'day', 'type': 'date', 'nullable': false, 'distinct': 1000}",
                "{'name': 'n', 'type': 'int', 'nullable': false, 'distinct': 1001, 'mostCommon': [{'value': 0, 'fraction': 0.5}]}"));
    assertThat(bare.rows("b", column("id").between(42, 43))).isCloseTo(2, within(1e-6));
    assertThat(bare.rows("b", column("id").gt(new BigDecimal("41.5")).and(column("id").lt(45))))
        .isCloseTo(3, within(1e-6));
    assertThat(bare.rows("b", column("day").between("2020-01-01", "2020-01-07")))
        .isCloseTo(7000, within(1e-6));
    assertThat(bare.rows("b", column("n").between(1, 10))).isCloseTo(5000, within(1e-6));
    assertThat(bare.assumptions).isEmpty();
    assertThat(bare.rows("b", column("id").between(1, 900_000))).isCloseTo(1e6 / 9, within(1e-6));
  }

  @Test
  void aSampleShowsThatOneColumnDeterminesAnother() {
    Random random = new Random(1);
    String rows =
        IntStream.generate(() -> random.nextInt(10_000))
            .limit(1000)
            .mapToObj(
                street ->
                    "[100, %s, %s, %s, %s, %s]"
                        .formatted(
                            street, street / 50, street / 100, street / 1000, random.nextInt(10)))
            .collect(joining(","));
    Estimating places =
        new Estimating(
            "{'name': 'p', 'rows': 100000, 'columns': [%s, %s, %s, %s, %s], 'sample': {'columns': ['street', 'zip', 'city', 'country', 'floor'], 'rows': [%s]}}"
                .formatted(
                    integers("street", 0, 9999),
                    integers("zip", 0, 199),
                    integers("city", 0, 99),
                    integers("country", 0, 9),
                    integers("floor", 0, 9),
                    rows));
    for (int zip = 0; zip < 200; zip += 7) {
      Term town = column("country").eq(zip / 20).and(column("city").eq(zip / 2));
      assertThat(places.rows("p", town.and(column("zip").eq(zip))))
          .isCloseTo(500, withinPercentage(5));
      assertThat(places.rows("p", town.and(column("street").eq(zip * 50))))
          .isCloseTo(10, withinPercentage(5));
    }
    assertThat(places.rows("p", column("city").eq(3).and(column("country").eq(9)))).isLessThan(101);
    assertThat(places.rows("p", column("zip").eq(3).and(column("floor").eq(9)))).isLessThan(101);
    Function<String, Double> groups =
        other ->
            places
                .of(places.scan("p").groupBy(List.of(column(other), column("zip")), Terms.count()))
                .rows();
    assertThat(groups.apply("city")).isCloseTo(200, withinPercentage(1));
    assertThat(groups.apply("floor")).isCloseTo(2000, withinPercentage(1));
  }

  @Property(tries = 200, seed = "1")
  void aWiderRangeNeverHasFewerRows(
      @ForAll @IntRange(min = -5, max = 105) int low,
      @ForAll @IntRange(max = 105) int length,
      @ForAll @IntRange(max = 50) int more) {
    double narrow = shop.rows("t", column("skewed").between(low, low + length));
    assertThat(shop.rows("t", column("skewed").between(low - more, low + length + more)))
        .isBetween(narrow - 1e-6, 1_000_000.0);
  }
}
