package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The laws that joins, shuffles and stored plans rest on hold for every type. */
class TypeOperatorsTest {
  private static final Map<String, List<String>> SCALARS =
      ImmutableMap.<String, List<String>>builder()
          .put("boolean", List.of("t", "f"))
          .put("bigint", List.of("0", "-1", "9223372036854775807"))
          .put("decimal", List.of("1", "1.0", "0.50", "1e30"))
          .put("real", List.of("0", "-0", "0.1", "NaN", "-Infinity", "1e-40"))
          .put("double", List.of("0", "-0", "0.1", "NaN", "2e23"))
          .put("varchar", List.of("", "NULL", " a", "a,b=c", "\"\\", "{(", "😀"))
          .put("citext", List.of("a", "A", "É", "é", "_"))
          .put("date", List.of("2024-02-29", "0044-03-15 BC", "12345-01-01"))
          .put("time", List.of("00:00", "23:59:59.999999"))
          .put(
              "timestamptz('America/Los_Angeles')",
              List.of("2024-11-03 01:30-07", "2024-11-03 01:30-08", "1800-01-01"))
          .put("interval", List.of("1 month", "30 days", "-1 day 02:00", "2562047787:59:59.999999"))
          .put(
              "uuid",
              List.of("00000000000000000000000000000000", "f0000000000000008000000000000001"))
          .put("bytea", List.of("", "\\x00", "\\xff"))
          .put("inet", List.of("1.2.3.4", "1.2.3.4/8", "::ffff:1.2.3.4", "::1"))
          .put("enum('z','a b','')", List.of("z", "a b", ""))
          .put(
              "jsonb",
              List.of(
                  "null",
                  "[]",
                  "1",
                  "1.0",
                  "\"1.0\"",
                  "{\"b\": [10.0], \"a\": 1}",
                  "{\"a\":1,\"b\":[10]}"))
          .buildOrThrow();

  private record Domain(Type type, Arbitrary<Object> values) {}

  private record Three(Type type, Object a, Object b, Object c) {}

  private static Arbitrary<Domain> domains(int depth) {
    Arbitrary<Domain> scalars =
        Arbitraries.of(SCALARS.keySet())
            .map(
                name ->
                    new Domain(
                        Type.parse(name),
                        Arbitraries.of(SCALARS.get(name)).map(Type.parse(name)::fromText)));
    if (depth == 0) {
      return scalars;
    }
    return Arbitraries.oneOf(
        scalars,
        domains(depth - 1)
            .map(
                item ->
                    nested(
                        Type.arrayOf(item.type), item.values.injectNull(0.2).list().ofMaxSize(2))),
        Combinators.combine(domains(depth - 1), scalars)
            .as(
                (first, second) ->
                    nested(
                        Type.structOf(
                            List.of(
                                new Type.Field("a", first.type), new Type.Field("b", second.type))),
                        Combinators.combine(first.values.injectNull(0.2), second.values)
                            .as(Arrays::asList))),
        Combinators.combine(scalars, domains(depth - 1))
            .as(
                (key, value) ->
                    nested(
                        Type.mapOf(key.type, value.type),
                        Combinators.combine(key.values, value.values.injectNull(0.2))
                            .as(Collections::singletonMap))));
  }

  private static Domain nested(Type type, Arbitrary<?> javaValues) {
    return new Domain(type, javaValues.map(type::fromJava));
  }

  @Provide
  Arbitrary<Three> values() {
    return domains(2)
        .flatMap(
            domain ->
                domain
                    .values
                    .tuple3()
                    .map(
                        three -> new Three(domain.type, three.get1(), three.get2(), three.get3())));
  }

  @Property(seed = "1", tries = 2000)
  void orderEqualityKeyAndHashAgree(@ForAll("values") Three values) {
    Type type = values.type;
    int order = Integer.signum(type.compare(values.a, values.b));
    assertThat(Integer.signum(type.compare(values.b, values.a))).isEqualTo(-order);
    assertThat(type.equal(values.a, values.b)).isEqualTo(order == 0);
    assertThat(type.key(values.a).equals(type.key(values.b))).isEqualTo(order == 0);
    assertThat(type.keyText(values.a).equals(type.keyText(values.b))).isEqualTo(order == 0);
    if (order == 0) {
      assertThat(RowHash.hash(List.of(values.a))).isEqualTo(RowHash.hash(List.of(values.b)));
    }
    if (order == 0 && type.equalValuesAreSame()) {
      assertThat(type.toText(values.a)).isEqualTo(type.toText(values.b));
    }
    if (order <= 0 && type.compare(values.b, values.c) <= 0) {
      assertThat(type.compare(values.a, values.c)).isNotPositive();
    }
  }

  @Property(seed = "2", tries = 2000)
  void aValueComesBackTheSameFromItsTextAndFromJson(@ForAll("values") Three values) {
    Type type = Type.parse(values.type.toString());
    String text = type.toText(values.a);
    JsonNode json = Json.parse(Json.print(Json.value(values.a, type)), InvalidQueryException::new);
    for (Object read :
        List.of(type.fromText(text), JsonInput.of(json, InvalidQueryException::new).value(type))) {
      assertThat(type.equal(read, values.a)).isTrue();
      assertThat(type.toText(read)).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "date|infinity",
        "timestamptz|-infinity",
        "time|24:00:00",
        "decimal|NaN",
        "real|1e39",
        "timestamp|2024-01-01 10:00+02",
        "integer[]|{{1},{2}}",
        "integer[]|[0:1]={1,2}",
        "jsonb|1e999999999",
        "jsonb|[\"\\ud800\"]",
        "date|0000-01-01 BC",
        "map(citext, integer)|{a=1,A=2}",
        "struct(a integer)|(1,2)"
      })
  void whatCannotBeHeldExactlyIsAnError(String type, String text) {
    assertThatThrownBy(() -> Type.parse(type).fromText(text))
        .isInstanceOf(EvaluationException.class);
  }

  @Test
  void aJavaObjectIsNeverRounded() {
    assertThatThrownBy(() -> Type.TIMESTAMPTZ.fromJava(Instant.ofEpochSecond(0, 1)))
        .hasMessageContaining("does not fit");
    assertThatThrownBy(() -> Type.REAL.fromJava(0.123456789)).hasMessageContaining("does not fit");
    assertThatThrownBy(() -> Type.parse("smallint[]").fromJava(List.of(70_000)))
        .hasMessageContaining("does not fit");
  }

  @Test
  void aMapIgnoresTheOrderOfItsEntries() {
    Type type = Type.parse("map(varchar, integer)");
    assertThat(type.toText(type.fromText("{b=2, a=NULL}"))).isEqualTo("{a=NULL,b=2}");
  }

  @Test
  void aNumberInJsonKeepsTheSignOfZero() {
    JsonNode json = Json.parse("-0.0", InvalidQueryException::new);
    assertThat(JsonInput.of(json, InvalidQueryException::new).value(Type.DOUBLE)).isEqualTo(-0.0);
  }
}
