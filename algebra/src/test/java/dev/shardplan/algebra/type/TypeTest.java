package dev.shardplan.algebra.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        "uuid|opaque"
      })
  void readsTheUsualSpellings(String spelling, String name) {
    assertThat(Type.parse(spelling)).hasToString(name);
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
        "integer|varchar|",
        "boolean|integer|"
      })
  void typesMeetInTheWiderOne(String left, String right, String common) {
    assertThat(Type.parse(left).commonWith(Type.parse(right)))
        .isEqualTo(Type.parse(right).commonWith(Type.parse(left)))
        .isEqualTo(Optional.ofNullable(common).map(Type::parse));
  }
}
