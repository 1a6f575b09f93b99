package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionsTest {
  @Test
  void theirRowsSayHowMuchOfTheTableIsRead() {
    Column k = new Column("k", Type.INTEGER);
    Partitions partitions =
        States.table(
                "'partitions': [{'where': {'k': {'to': 10}}, 'rows': 60}, {'where': {'k': [10, null]}, 'rows': 30}, {'rows': 10}]")
            .partitions();
    assertThat(partitions.fraction(Map.of(k, 0), Comparison.equal(k, Literal.of(9))))
        .isEqualTo(0.7);
    assertThat(partitions.fraction(Map.of(k, 0), Comparison.equal(k, Literal.of(10))))
        .isEqualTo(0.4);
    assertThat(partitions.fraction(Map.of(k, 0), new IsNull(k))).isEqualTo(0.4);
  }

  @Test
  void impliedBoundsKeepTheNullsThatPass() {
    Column k = new Column("k", Type.INTEGER);
    Partitions partitions =
        States.table(
                "'partitions': [{'where': {'k': {'from': 0, 'to': 10}}}, {'where': {'k': {'from': 10, 'to': 20}}}]")
            .partitions();
    Expression test = Comparison.equal(new Cast(k, Type.BIGINT), Literal.of(10));
    assertThat(partitions.boundsImpliedBy(Map.of(k, 0), test))
        .map(Expression::toString)
        .containsExactly("k >= 10", "k < 20");
    assertThat(partitions.boundsImpliedBy(Map.of(k, 0), Junction.or(List.of(test, new IsNull(k)))))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'kk': 1} | unknown column",
        "{'k': []} | one or more values",
        "{'k': {'from': 2, 'to': 2}} | holds no value",
        "{'k': {'to': 2, 'through': 2}} | not both",
        "{'k': 'x'} | partitions[0].where.k"
      })
  void aFaultIsNamed(String where, String message) {
    assertThatThrownBy(() -> States.table("'partitions': [{'where': " + where + "}]"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContaining(message);
  }
}
