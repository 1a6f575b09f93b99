package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INT8|bigint",
        "Numeric( 12 , 2 )|decimal(12,2)",
        "numeric(5)|decimal(5,0)",
        "character  varying(9)|varchar(9)",
        "double precision|double",
        "timestamp(3) without time zone|timestamp",
        "float4|real",
        "float(24)|real",
        "float|double",
        "json|opaque(json)",
        "blob|bytea",
        "TIMESTAMP(6) WITH TIME ZONE|timestamptz",
        "time without time zone|time",
        "timestamptz('europe/berlin')|timestamptz('Europe/Berlin')",
        "int4 ARRAY|integer[]",
        "text[3][]|varchar[][]",
        "ENUM Mood ('it''s', 'b')|enum Mood('it''s','b')",
        "opaque(time with time zone)|opaque(time with time zone)",
        "STRUCT(a int, \"b c\" uuid[])|struct(a integer, \"b c\" uuid[])",
        "map(text,struct(x real))[]|map(varchar, struct(x real))[]"
      })
  void readsTheUsualSpellings(String spelling, String name) {
    assertThat(Type.parse(spelling)).hasToString(name).isEqualTo(Type.parse(name));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "time with time zone",
        "struct()",
        "struct(a int, a int)",
        "map(int)",
        "map(opaque, int)",
        "enum('a','a')",
        "enum('a",
        "int[",
        "timestamptz('Mars/Base')"
      })
  void refusesAMalformedType(String spelling) {
    assertThatThrownBy(() -> Type.parse(spelling)).isInstanceOf(InvalidInputException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "integer|bigint|true",
        "char(2)|varchar|true",
        "decimal(5,2)|decimal(9,2)|true",
        "uuid[]|uuid[]|true",
        "decimal(5,2)|decimal(5,1)|false",
        "integer|decimal(5,0)|false",
        "decimal|decimal|false",
        "double|double|false",
        "interval|interval|false",
        "citext|citext|false",
        "struct(a jsonb)|struct(a jsonb)|false",
        "timestamptz|timestamptz('Asia/Tokyo')|false"
      })
  void knowsWhetherEqualValuesAreTheSame(String left, String right, boolean areSame) {
    assertThat(Type.areSameWhenEqual(Type.parse(left), Type.parse(right))).isEqualTo(areSame);
  }

  @Test
  void refusesWhatIsNoType() {
    assertThatThrownBy(() -> Type.parse("intger"))
        .isInstanceOf(UnknownNameException.class)
        .hasMessageContaining("\"integer\"");
    assertThatThrownBy(() -> Type.parse("decimal(2,3)")).isInstanceOf(InvalidQueryException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "smallint|bigint|bigint",
        "integer|decimal(5,2)|decimal",
        "decimal|double|double",
        "char(2)|varchar(9)|varchar",
        "date|timestamp|timestamp",
        "null|date|date",
        "decimal|real|real",
        "date|timestamptz|timestamptz",
        "citext|varchar(3)|varchar",
        "integer[]|decimal(3,1)[]|decimal[]",
        "opaque|uuid|uuid",
        "opaque|varchar|",
        "opaque(a)|opaque(b)|",
        "time|timestamp|",
        "integer|varchar|",
        "boolean|integer|"
      })
  void typesMeetInTheWiderOne(String left, String right, String common) {
    assertThat(Type.parse(left).commonWith(Type.parse(right)))
        .isEqualTo(Type.parse(right).commonWith(Type.parse(left)))
        .isEqualTo(Optional.ofNullable(common).map(Type::parse));
  }
}
