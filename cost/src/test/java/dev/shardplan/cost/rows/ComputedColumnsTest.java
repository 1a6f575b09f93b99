package dev.shardplan.cost.rows;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.shardplan.algebra.builder.Terms.call;
import static dev.shardplan.algebra.builder.Terms.coalesce;
import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.when;
import static dev.shardplan.cost.rows.Estimating.integers;
import static dev.shardplan.cost.rows.Estimating.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.logical.LogicalPlan;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The values of choices and of ranks. */
class ComputedColumnsTest {
  private final Estimating data =
      new Estimating(
          table(
              "t",
              1_000_000,
              "{'name': 'ref', 'type': 'bigint', 'distinct': 10000, 'min': 1, 'max': 10000, 'nullFraction': 0.7}",
              integers("tenant", 1000, 1, 1000, "'mostCommon': [{'value': 1, 'fraction': 0.6}]"),
              integers("id", 1, 1_000_000),
              integers("grade", 1, 10)),
          table("u", 10_000, integers("key", 1, 10_000)));

  private final Term ref = column("ref");
  private final Term tenant = column("tenant");

  private ColumnEstimate values(Term value) {
    LogicalPlan plan = data.scan("t").select(value.as("v")).build();
    return data.of(plan.root()).column(plan.outputs().get(0).column());
  }

  /** Each heavy value, with its percentage of the rows. */
  private Map<String, Long> piles(Term value) {
    return values(value).commonValues(0.05).stream()
        .collect(
            toImmutableMap(
                common -> common.value().toString(),
                common -> Math.round(100 * common.fraction())));
  }

  @Test
  void rowsThatTakeAConstantPileUpOnIt() {
    assertThat(piles(coalesce(ref, -1))).containsExactly(entry("-1", 70L));
    assertThat(piles(when(ref.isNull(), -1, ref))).containsExactly(entry("-1", 70L));
    assertThat(piles(when(ref.isNotNull(), ref, -1))).containsExactly(entry("-1", 70L));
    assertThat(piles(coalesce(ref, -1).cast("text"))).containsExactly(entry("-1", 70L));
    assertThat(piles(when(column("grade").gt(8), 0, column("id"))))
        .containsExactly(entry("0", 20L));
    assertThat(values(when(ref.isNull(), -1, ref)).nullFraction()).isZero();
  }

  @Test
  void aHeavyValueStaysHeavyUnlessItIsTakenAway() {
    assertThat(piles(coalesce(ref, tenant))).containsExactly(entry("1", 42L));
    assertThat(piles(tenant.plus(1))).containsExactly(entry("2", 60L));
    assertThat(piles(when(tenant.eq(1), column("id"), tenant))).isEmpty();
    assertThat(piles(coalesce(ref, column("id")))).isEmpty();
    assertThat(values(call("nullif", tenant, 1)).nullFraction()).isCloseTo(0.6, within(0.01));
  }

  @Test
  void aGuessedConditionMakesNoPile() {
    Term unknown = column("id").gt(column("grade"));
    assertThat(piles(when(unknown, column("id"), -1))).isEmpty();
    assertThat(values(when(unknown, column("id"), null)).nullFraction()).isZero();
    assertThat(
            piles(when(List.of(ref.isNull(), unknown), List.of(Terms.of(-1), Terms.of(-2)), ref)))
        .containsExactly(entry("-1", 70L));
  }

  @Test
  void aPileJoinsOnlyWithItsLike() {
    assertThat(
            data.joined(data.scan("t").join(data.scan("u"), coalesce(ref, -1).eq(column("key")))))
        .isCloseTo(300_000, withinPercentage(1));
    assertThat(
            data.joined(
                data.scan("t")
                    .as("a")
                    .join(
                        data.scan("t").as("b"),
                        coalesce(column("a.ref"), -1).eq(coalesce(column("b.ref"), -1)))))
        .isCloseTo(700_000.0 * 700_000, withinPercentage(1));
  }

  private double ranked(Invocation function, String order, UnaryOperator<Term> test) {
    Over window = Over.partitionBy(tenant).orderBy(column(order).ascending());
    return data.of(
            data.scan("t")
                .select(function.over(window).as("place"))
                .where(test.apply(column("place"))))
        .rows();
  }

  @Test
  void eachPartitionHasItsFirstRows() {
    for (String function : List.of("row_number", "rank", "dense_rank")) {
      Invocation place = Invocation.of(function);
      assertThat(ranked(place, "id", n -> n.lte(3))).isCloseTo(3000, withinPercentage(1));
      assertThat(ranked(place, "id", n -> n.eq(1))).isCloseTo(1000, withinPercentage(1));
      assertThat(ranked(place, "id", n -> n.between(21, 40)))
          .isCloseTo(20_000, withinPercentage(1));
      assertThat(ranked(place, "id", n -> n.gt(1))).isCloseTo(999_000, withinPercentage(1));
    }
  }

  @Test
  void tiesShareARank() {
    assertThat(ranked(Invocation.of("row_number"), "grade", n -> n.lte(3)))
        .isCloseTo(3000, withinPercentage(1));
    assertThat(ranked(Invocation.of("rank"), "grade", n -> n.lte(3)))
        .isCloseTo(100_000, withinPercentage(1));
    assertThat(ranked(Invocation.of("dense_rank"), "grade", n -> n.lte(3)))
        .isCloseTo(300_000, withinPercentage(1));
  }

  @Test
  void tilesAndSharesAreEven() {
    assertThat(ranked(Invocation.of("ntile", 4), "id", n -> n.eq(4)))
        .isCloseTo(250_000, withinPercentage(1));
    assertThat(ranked(Invocation.of("cume_dist"), "id", n -> n.gt(0.9)))
        .isCloseTo(100_000, withinPercentage(1));
  }
}
