package dev.shardplan.cluster;

import static dev.shardplan.cluster.PlacementBuilder.hash;
import static dev.shardplan.cluster.PlacementBuilder.list;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ShardFunction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardFunctionsTest {
  /** Found through META-INF/services. It gives no shard's number for a key past the last. */
  public static final class Itself implements ShardFunction {
    @Override
    public String name() {
      return "Itself";
    }

    @Override
    public int shardOf(List<Object> key, List<Type> types, int shards) {
      return Math.toIntExact((Long) key.get(0));
    }
  }

  private static final Adapters ADAPTERS =
      Adapters.installed().with(ShardFunction.of("tens", key -> (Long) key.get(0) / 10));

  private static Placement placed(Type type, PlacementBuilder placement) {
    return Cluster.builder()
        .adapters(ADAPTERS)
        .table(TableBuilder.named("t").column("k", type).placement(placement))
        .build()
        .tables()
        .get(0)
        .placement();
  }

  private static PlacementBuilder by(String function) {
    return hash("k").function(function).shards(7);
  }

  private static final List<Placement> ROUTABLE =
      Stream.of(
              placed(Type.INTEGER, hash("k").shards(7)),
              placed(Type.INTEGER, by("tens")),
              placed(Type.SMALLINT, by("itself")),
              placed(Type.INTEGER, by("spark-bucket")),
              placed(Type.decimal(9, 1), by("spark-bucket")),
              placed(Type.VARCHAR, by("spark-bucket")),
              placed(Type.BIGINT, by("postgresql-hash-partition")),
              placed(Type.DECIMAL, by("postgresql-hash-partition")),
              placed(Type.REAL, by("postgresql-hash-partition")),
              placed(Type.INTEGER, list("k", List.of(List.of(0, 1), List.of(-1), List.of(2)))),
              placed(Type.DOUBLE, list("k", List.of(List.of(0.5), List.of(0))).defaultShard(2)))
          .toList();

  @Property(seed = "18", tries = 500)
  void equalValuesHaveOneShardWhateverTheirType(
      @ForAll int whole, @ForAll @IntRange(min = -40, max = 40) int power) {
    double number = Math.scalb((double) whole, power % 3 == 0 ? 0 : power);
    BigDecimal exact = new BigDecimal(number);
    List<Object> forms = new ArrayList<>(List.of(number, exact, exact.setScale(exact.scale() + 2)));
    if (number == Math.rint(number)) {
      BigInteger integer = exact.toBigIntegerExact();
      forms.add(integer);
      forms.add(integer.bitLength() < Long.SIZE ? (Object) integer.longValue() : integer);
      forms.add(integer.bitLength() < Integer.SIZE ? (Object) integer.intValue() : integer);
    }
    forms.add((float) number == number ? (Object) (float) number : (Object) number);
    forms.add(number == 0 ? -0.0 : number);
    for (Placement placement : ROUTABLE) {
      int shard = placement.shardOf(List.of(number));
      assertThat(shard).isBetween(0, placement.shards().size() - 1);
      assertThat(forms).map(form -> placement.shardOf(List.of(form))).containsOnly(shard);
    }
  }

  @Test
  void anyKeyCanBeRouted() {
    for (Placement placement : ROUTABLE) {
      for (List<?> key :
          List.of(singletonList(null), List.of(Double.NaN), List.of("text"), List.of(1L, 2L))) {
        assertThat(placement.shardOf(key)).isBetween(0, placement.shards().size() - 1);
      }
    }
  }

  @Test
  void aFunctionHoldsTheKeysThatItHasAShardFor() {
    Placement placement = placed(Type.INTEGER, by("ITSELF"));
    assertThat(placement.shardOf(List.of(5))).isEqualTo(5);
    assertThat(Arrays.<Object>asList(5, 7, -1, 1.5, Long.MAX_VALUE, null))
        .map(value -> placement.holds(singletonList(value)))
        .containsExactly(true, false, false, false, false, false);
    assertThat(placed(Type.INTEGER, by("tens")).shardOf(List.of(-10))).isEqualTo(6);
  }

  @Test
  void anUnknownFunctionIsForeign() {
    Placement placement = placed(Type.INTEGER, by("citus"));
    assertThat(placement.isForeign()).isTrue();
    assertThat(placement.locatesRows()).isFalse();
    assertThat(placed(Type.INTEGER, by("tens")).isForeign()).isFalse();
  }

  @Test
  void aListHoldsItsValuesAndADefaultShardTheRest() {
    List<List<String>> values = List.of(List.of("a", "b"), Arrays.asList("c", null));
    Placement closed = placed(Type.VARCHAR, list("k", values));
    Placement open = placed(Type.VARCHAR, list("k", values).defaultShard(2));
    List<String> keys = Arrays.asList("b", "c", null, "z");
    assertThat(keys)
        .map(key -> closed.holds(singletonList(key)))
        .containsExactly(true, true, true, false);
    assertThat(keys).map(key -> open.shardOf(singletonList(key))).containsExactly(0, 1, 1, 2);
    assertThat(closed.shards()).hasSize(2);
    assertThat(open.shards()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spark-bucket              | uuid
          spark-bucket              | decimal
          spark-bucket              | char(3)
          spark-bucket              | double
          postgresql-hash-partition | citext
          postgresql-hash-partition | interval
          tens                      | decimal
          """)
  void aFunctionRefusesATypeThatItCannotHash(String function, String type) {
    assertThatThrownBy(() -> placed(Type.parse(type), by(function)))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageStartingWith("$.tables[0].placement.function: the function \"" + function)
        .hasMessageContaining("column \"k\" of type " + Type.parse(type));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'list', 'columns': 'k', 'values': [[1], [2, 1]]           | values[1][1]: 1 is already listed for shard 0
          'list', 'columns': 'k', 'values': [[null], [null]]        | null is already listed
          'list', 'columns': 'k', 'values': []                      | values: expected a list of values
          'list', 'columns': 'k'                                    | "values" is missing
          'list', 'columns': 'k', 'values': [['x']]                 | values[0][0]: "x" is not a valid integer
          'list', 'columns': 'price', 'values': [[1.005]]           | has more digits than
          'list', 'columns': ['k', 'price'], 'values': [[1]]        | columns: a list placement has one column
          'list', 'columns': 'k', 'values': [[1]], 'default': 2     | default: expected a whole number from 0 to 1
          'list', 'columns': 'k', 'values': [[1]], 'shards': 2      | has 1 shard, not 2
          'list', 'columns': 'k', 'values': [[1]], 'function': 'f'  | takes no "function"
          'hash', 'columns': 'k', 'default': 0                      | takes no "default"
          'hash', 'columns': 'k', 'function': 'f', 'expression': 'k' | not both
          'hash', 'columns': 'k', 'expression': 'k % 2'             | needs the module dev.shardplan:sql
          """)
  void aFaultNamesItsPlace(String placement, String message) {
    assertThatThrownBy(() -> States.table("'placement': {'type': " + placement + "}"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageStartingWith("$.tables[0].placement")
        .hasMessageContaining(message);
  }
}
