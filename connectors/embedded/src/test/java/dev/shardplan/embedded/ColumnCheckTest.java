package dev.shardplan.embedded;

import static dev.shardplan.embedded.Plans.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnCheckTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'integer', 'nullable': false | [null] | column c is not nullable, but holds NULL",
        "'smallint' | [40000] | rows[0][0]: 40000 is out of range for smallint",
        "'integer' | [1.5] | is not a valid integer",
        "'decimal(3,1)' | [1.25] | does not fit column c of type decimal(3,1)",
        "'decimal(3,1)' | [100] | does not fit column c",
        "'decimal(3,1)' | [100.0] | does not fit column c",
        "'varchar(2)' | ['abc'] | does not fit column c of type varchar(2)",
        "'date' | ['2023-02-30'] | is not a valid date",
        "'integer' | [1, 2] | rows[0]: expected 1 values, but found 2"
      })
  void anInlineValueMustFitItsColumn(String type, String row, String message) {
    Plans plans =
        new Plans(
            "{'name': 't', 'columns': [{'name': 'c', 'type': "
                + type
                + "}], 'source': {'type': 'inline', 'rows': ["
                + row
                + "]}}");
    assertThatThrownBy(() -> plans.rows(plans.scan("t")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("table t: ")
        .hasMessageContaining(message);
  }

  @Test
  void javaValuesAreWidenedButNeverRoundedOrParsed() {
    assertThat(new ColumnCheck("c", Type.decimal(5, 2), true).admit((short) 3, "t"))
        .isEqualTo(new BigDecimal("3.00"));
    assertThat(new ColumnCheck("c", Type.BIGINT, true).admit(BigInteger.TEN, "t")).isEqualTo(10L);
    assertThat(new ColumnCheck("c", Type.DOUBLE, true).admit(0.5f, "t")).isEqualTo(0.5);
    for (Object misfit : List.of("1", 1.5, Double.NaN, 1L << 40, new BigDecimal("0.1"), true)) {
      assertThatThrownBy(() -> new ColumnCheck("c", Type.INTEGER, true).admit(misfit, "t"))
          .as("%s", misfit)
          .isInstanceOf(InvalidDataException.class);
    }
  }
}
