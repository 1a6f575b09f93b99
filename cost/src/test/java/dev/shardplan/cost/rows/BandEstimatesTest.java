package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.builder.Terms.call;
import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.interval;
import static dev.shardplan.cost.rows.Estimating.integers;
import static dev.shardplan.cost.rows.Estimating.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Term;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Joins on inequalities, and on an OR of equalities. */
class BandEstimatesTest {
  private static final String TIME =
      "{'name': '%s', 'type': 'timestamp', 'nullable': false, 'distinct': 1e9, 'min': '2020-01-01 00:00:00', 'max': '2022-09-27 00:00:00'}";

  private final Estimating data =
      new Estimating(
          table(
              "points",
              1_000_000,
              integers("x", 1, 1_000_000),
              integers("owner", 1, 1000),
              integers("few", 1, 100),
              TIME.formatted("at"),
              "{'name': 'bare', 'type': 'bigint', 'nullable': false, 'distinct': 1000000}",
              "{'name': 'real', 'type': 'double', 'nullable': false}"),
          table(
              "spans",
              10_000,
              integers("lo", 10_000, 1, 1_000_000, ""),
              integers("hi", 10_000, 1, 1_000_000, ""),
              integers("far", 10_000, 1001, 1_001_000, ""),
              integers("size", 0, 98),
              integers("holder", 1, 1000),
              TIME.formatted("since"),
              TIME.formatted("until"),
              "{'name': 'day', 'type': 'date', 'nullable': false, 'min': '2020-01-01', 'max': '2022-09-26'}"));

  private final Term x = column("x");
  private final Term lo = column("lo");
  private final Term at = column("at");
  private final Term since = column("since");
  private final Term sameOwner = column("owner").eq(column("holder"));

  private double rows(JoinType type, Term condition) {
    return data.joined(data.scan("points").join(type, data.scan("spans"), condition));
  }

  private void assertRows(Term condition, double expected) {
    assertThat(rows(JoinType.INNER, condition)).isCloseTo(expected, withinPercentage(3));
  }

  @Test
  void aBandKeepsItsWidthHoweverItIsWritten() {
    assertRows(x.between(lo.minus(2), lo.plus(2)), 50_000);
    assertRows(lo.plus(3).gt(x).and(x.plus(3).gt(lo)), 50_000);
    assertRows(x.minus(lo).between(10, 14), 50_000);
    assertRows(call("abs", x.minus(lo)).lt(3), 50_000);
    assertRows(call("abs", lo.minus(x)).lte(2.5), 50_000);
    assertRows(x.between(lo.times(0.5), lo.times(0.6)), 1e10 * 0.05);
    assertRows(x.between(lo, lo.plus(column("size"))), 500_000);
    assertRows(
        x.between(lo, lo.plus(4)).or(x.between(column("hi"), column("hi").plus(4))), 100_000);
  }

  @Test
  void timesAndDatesHaveTheirUnits() {
    assertRows(at.between(since, since.plus(interval("1 hour"))), 1e10 / 24_000);
    assertRows(at.gte(column("day")).and(at.lt(column("day").plus(2))), 1e10 / 500);
    assertRows(call("abs", call("date_part", "epoch", at.minus(since))).lt(43_200), 1e10 / 1000);
  }

  @Test
  void aBandNarrowsWhatKeysLeave() {
    assertRows(
        sameOwner.and(at.between(since, since.plus(interval("10 days")))),
        rows(JoinType.INNER, sameOwner) / 100);
  }

  @Test
  void aRowLiesInItsOwnBand() {
    Term time = column("a.since");
    assertThat(
            data.joined(
                data.scan("spans")
                    .as("a")
                    .join(
                        data.scan("spans").as("b"),
                        column("a.holder")
                            .eq(column("b.holder"))
                            .and(
                                column("b.since").between(time, time.plus(interval("1 second")))))))
        .isBetween(10_000.0, 15_000.0);
  }

  @Test
  void withoutARangeABandHoldsTheValuesThatFit() {
    assertRows(column("bare").between(lo.minus(1), lo.plus(1)), 30_000);
    assertThat(data.assumptions).noneMatch(assumption -> assumption.contains("band"));
    assertRows(call("abs", column("real").minus(lo)).lt(1), 1e10 / 200);
    assertThat(data.assumptions).anyMatch(assumption -> assumption.contains("band"));
  }

  @Test
  void intervalsLieEndToEndUnlessTheyAreSeenToBeLonger() {
    assertRows(x.between(lo, column("hi")), 1e6);
    assertRows(x.between(lo, column("far")), 1e7);
    assertRows(
        sameOwner.and(at.gte(since)).and(column("until").isNull().or(at.lt(column("until")))),
        rows(JoinType.INNER, sameOwner) / 10);
  }

  @Test
  void intervalsOverlapButBeingBetterInTwoWaysIsNoOverlap() {
    Function<Term, Double> pairs =
        condition ->
            data.joined(data.scan("spans").as("a").join(data.scan("spans").as("b"), condition));
    assertThat(
            pairs.apply(
                column("a.lo").lte(column("b.far")).and(column("b.lo").lte(column("a.far")))))
        .isCloseTo(200_000, withinPercentage(3));
    assertThat(
            pairs.apply(column("a.lo").lt(column("b.lo")).and(column("a.hi").gt(column("b.hi")))))
        .isGreaterThan(1e7);
  }

  @Test
  void aSemiJoinKeepsTheRowsInSomeBand() {
    assertThat(rows(JoinType.SEMI, x.between(lo, lo.plus(1))))
        .isCloseTo(20_000, withinPercentage(3));
  }

  @Test
  void anOrOfEqualitiesIsTheSumOfItsBranches() {
    Term first = x.eq(column("holder"));
    Term second = column("bare").eq(column("size"));
    for (JoinType type : List.of(JoinType.INNER, JoinType.SEMI)) {
      assertThat(rows(type, first.or(second)))
          .isCloseTo(rows(type, first) + rows(type, second), withinPercentage(1));
    }
    assertThat(1e6 - rows(JoinType.ANTI, first.or(second))).isCloseTo(1099, withinPercentage(1));
    assertThat(rows(JoinType.SEMI, first.or(column("few").eq(7))))
        .isCloseTo(11_000, withinPercentage(1));
  }

  @Property(tries = 100, seed = "1")
  void aBandOfWholeNumbersIsAboutWhatCountingGives(
      @ForAll @IntRange(min = -100, max = 100) int start,
      @ForAll @IntRange(min = -30, max = 30) int from,
      @ForAll @IntRange(max = 400) int width) {
    Estimating small =
        new Estimating(
            table("a", 300, integers("x", 1, 300)),
            table("b", 200, integers("lo", start, start + 199)));
    long pairs = 0;
    for (int other = start; other < start + 200; other++) {
      pairs += Math.max(0, Math.min(300, other + from + width) - Math.max(1, other + from) + 1);
    }
    double estimate =
        small.joined(
            small.scan("a").join(small.scan("b"), x.between(lo.plus(from), lo.plus(from + width))));
    // No band is taken to be narrower than an equality.
    assertThat(estimate).isBetween(pairs - 1.0, Math.max(pairs, 200) + 1.0);
  }
}
