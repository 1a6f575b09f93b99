package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.cost.rows.Estimating.integers;
import static dev.shardplan.cost.rows.Estimating.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.builder.Relation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class JoinEstimatesTest {
  private static final String HEAVY = "'mostCommon': [{'value': 7, 'fraction': 0.5}]";

  private final Estimating shop =
      new Estimating(
          table(
              "days",
              73_000,
              integers("id", 1, 73_000),
              integers("year", 1900, 2099),
              integers("weekday", 1, 7)),
          table(
              "sales",
              1_000_000,
              integers("day", 36_501, 38_325),
              integers("item", 1000, 1, 1000, HEAVY),
              integers("ticket", 1, 100_000)),
          table(
              "returns",
              100_000,
              integers("item", 1000, 1, 1000, HEAVY),
              integers("ticket", 80_000, 1, 100_000, "")),
          table("items", 1000, integers("id", 1, 1000), integers("size", 1, 10)),
          table("later", 1000, integers("id", 901, 1900)),
          table("marked", 1000, integers("id", 500, 1, 999_999_999, "")));

  @Test
  void aForeignKeyFindsOneRowHoweverSkewed() {
    assertThat(shop.joined(shop.scan("sales"), shop.scan("items"), "sales.item = items.id"))
        .isCloseTo(1e6, withinPercentage(1));
    assertThat(shop.joined(shop.scan("sales"), shop.scan("days"), "sales.day = days.id"))
        .isCloseTo(1e6, withinPercentage(1));
  }

  @Test
  void commonValuesMeetEachOther() {
    assertThat(shop.joined(shop.scan("sales"), shop.scan("returns"), "sales.item = returns.item"))
        .isCloseTo(500_000.0 * 50_000, withinPercentage(1));
  }

  @Test
  void aKeyOfTwoColumnsHasNoMoreValuesThanRows() {
    assertThat(
            shop.joined(
                shop.scan("sales"),
                shop.scan("returns"),
                "sales.item = returns.item",
                "sales.ticket = returns.ticket"))
        .isBetween(1e5, 5e5);
  }

  @Test
  void aForeignKeyOfTwoColumnsFindsOneRow() {
    String[] key = {integers("part", 1, 20_000), integers("maker", 1, 1000)};
    Estimating supply =
        new Estimating(
            table("offers", 80_000, key)
                .replace("'rows'", "'primaryKey': ['part', 'maker'], 'rows'"),
            table("lines", 600_000, key)
                .replace(
                    "'rows'",
                    "'foreignKeys': [{'columns': ['part', 'maker'], 'references': {'table': 'offers'}}], 'rows'"));
    assertThat(
            supply.joined(
                supply.scan("lines"),
                supply.scan("offers"),
                "lines.part = offers.part",
                "lines.maker = offers.maker"))
        .isCloseTo(6e5, withinPercentage(1));
  }

  @Test
  void onlyTheSharedPartOfTwoRangesMatches() {
    assertThat(shop.joined(shop.scan("items"), shop.scan("later"), "items.id = later.id"))
        .isCloseTo(100, withinPercentage(2));
  }

  @Test
  void anOutlierDoesNotThinOutARange() {
    assertThat(shop.joined(shop.scan("items"), shop.scan("marked"), "items.id = marked.id"))
        .isCloseTo(1000, withinPercentage(2));
  }

  @Test
  void aFilterOnTheKeyCountsOnce() {
    Relation items = shop.scan("items").where(column("id").lte(100));
    double expected = 500_000 + 500_000 * 99 / 999.0;
    assertThat(shop.joined(shop.scan("sales"), items, "sales.item = items.id"))
        .isCloseTo(expected, withinPercentage(2));
    assertThat(
            shop.joined(
                shop.scan("sales").where(column("item").lte(100)), items, "sales.item = items.id"))
        .isCloseTo(expected, withinPercentage(2));
  }

  @Test
  void aYearOfAWideCalendarIsOneOfTheYearsWithSales() {
    assertThat(
            shop.joined(
                shop.scan("sales"),
                shop.scan("days").where(column("year").eq(2001)),
                "sales.day = days.id"))
        .isCloseTo(1e6 / 5, withinPercentage(2));
    assertThat(
            shop.joined(
                shop.scan("sales"),
                shop.scan("days").where(column("weekday").eq(1)),
                "sales.day = days.id"))
        .isCloseTo(1e6 / 7, withinPercentage(2));
  }

  @Test
  void distinctCountsAreCarriedThroughAJoin() {
    Relation days = shop.scan("days").where(column("weekday").eq(1));
    RelationEstimate whole =
        shop.join(List.of(shop.scan("sales"), days), "sales.day = days.id").whole();
    assertThat(whole.column(days.build().outputs().get(0).column()).distinct())
        .isLessThanOrEqualTo(1825);
  }

  @Test
  void aSampleShowsThatAFilterKeepsTheRowsWithMostMatches() {
    Estimating sampled =
        new Estimating(
            table("orders", 1000, integers("customer", 1, 4)),
            "{'name': 'customers', 'rows': 4, 'columns': [%s, %s], 'sample': {'columns': ['vip'], 'matches': [{'column': 'id', 'table': 'ORDERS', 'on': 'customer'}], 'rows': [[1, 1, 970], [1, 0, 10], [1, 0, 10], [1, 0, 10]]}}"
                .formatted(integers("id", 1, 4), integers("vip", 0, 1)));
    assertThat(
            sampled.joined(
                sampled.scan("orders"),
                sampled.scan("customers").where(column("vip").eq(1)),
                "orders.customer = customers.id"))
        .isCloseTo(970, withinPercentage(5));
  }

  @Property(tries = 150, seed = "2")
  void noEstimateDependsOnTheOrderOfMembersConditionsOrQuestions(@ForAll long seed) {
    Random random = new Random(seed);
    int size = 2 + random.nextInt(5);
    Estimating tables =
        new Estimating(
            IntStream.range(0, size)
                .mapToObj(i -> randomTable(i, size, random))
                .toArray(String[]::new));
    List<Relation> members = new ArrayList<>();
    List<String> equalities = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      Relation scan = tables.scan("t" + i);
      members.add(
          random.nextBoolean()
              ? scan
              : scan.where(column("c" + random.nextInt(3)).lt(random.nextInt(1000))));
      if (i > 0) {
        equalities.add(
            "t%s.c%s = t%s.c%s"
                .formatted(i, random.nextInt(2), random.nextInt(i), random.nextInt(2)));
      }
    }
    JoinEstimates written = tables.join(members, equalities.toArray(String[]::new));
    List<Relation> shuffled = new ArrayList<>(members);
    Collections.shuffle(shuffled, random);
    Collections.shuffle(equalities, random);
    JoinEstimates other = tables.join(shuffled, equalities.toArray(String[]::new));
    double[] expected = LongStream.range(1, 1L << size).mapToDouble(written::rows).toArray();
    for (int set = (1 << size) - 1; set > 0; set--) {
      long moved = 0;
      for (int i = 0; i < size; i++) {
        moved |= (set >> i & 1L) << shuffled.indexOf(members.get(i));
      }
      assertThat(expected[set - 1]).isBetween(1.0, RelationEstimate.MOST_ROWS);
      assertThat(other.rows(moved)).isCloseTo(expected[set - 1], withinPercentage(1e-6));
    }
  }

  /** Its statistics may contradict each other, as real ones do. */
  private static String randomTable(int number, int tables, Random random) {
    int rows = 1 + random.nextInt(5000);
    String columns =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    integers(
                        "c" + i,
                        random.nextBoolean() ? rows : 1 + random.nextInt(1000),
                        random.nextInt(300),
                        200 + random.nextInt(1000),
                        "'histogram': %s, 'mostCommon': [%s]"
                            .formatted(
                                random.ints(random.nextInt(6), 0, 1000).boxed().toList(),
                                random
                                    .ints(random.nextInt(4), 0, 5)
                                    .mapToObj(
                                        value ->
                                            "{'value': %s, 'fraction': %s}"
                                                .formatted(value * 100, random.nextInt(5) / 10.0))
                                    .collect(joining(",")))))
            .collect(joining(","));
    String sample =
        ", 'sample': {'columns': ['c2'], 'matches': [{'column': 'c0', 'table': 't%s', 'on': 'c0'}, {'column': 'c1', 'table': 't%s', 'on': 'c0'}], 'rows': %s}"
            .formatted(
                random.nextInt(tables),
                random.nextInt(tables),
                IntStream.range(0, 10)
                    .mapToObj(
                        row ->
                            List.of(
                                1 + random.nextInt(9),
                                random.nextInt(1000),
                                random.nextInt(9),
                                random.nextInt(9)))
                    .toList());
    return "{'name': 't%s', 'rows': %s, 'columns': [%s]%s}"
        .formatted(number, rows, columns, random.nextBoolean() ? sample : "");
  }
}
