package dev.shardplan.algebra.logical;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class EqualValuesTest {
  private static final Column DECIMAL = new Column("decimal", Type.DECIMAL);
  private static final Column DOUBLE = new Column("double", Type.DOUBLE);
  private static final List<Column> COLUMNS = List.of(DECIMAL, DOUBLE);

  private static Expression call(String name, Expression... arguments) {
    Functions.Resolved resolved = Functions.standard().resolve(name, List.of(arguments));
    return new Call((ScalarFunction) resolved.function(), resolved.arguments());
  }

  private static Expression isPositive(Expression value) {
    return Typing.compare(Comparison.Comparator.GT, value, Literal.of(0));
  }

  @Provide
  Arbitrary<Expression> numbers() {
    List<UnaryOperator<Expression>> steps =
        List.of(
            value -> call("-", value),
            value -> call("abs", value),
            value -> call("+", value, DECIMAL),
            value -> call("*", value, DOUBLE),
            value -> call("/", value, Literal.of(3)),
            value -> call("atan2", value, Literal.of(-1)),
            value -> call("length", Typing.cast(value, Type.VARCHAR)),
            value -> Typing.cast(value, Type.DOUBLE),
            value -> Typing.cast(value, Type.decimal(40, 25)),
            value -> Typing.coalesce(List.of(value, DECIMAL)),
            value -> Typing.caseWhen(List.of(isPositive(value), Literal.of(1), Literal.of(2))),
            value -> Typing.caseWhen(List.of(isPositive(DECIMAL), value, DOUBLE)));
    return Arbitraries.of(COLUMNS)
        .flatMap(
            column ->
                Arbitraries.of(steps)
                    .list()
                    .ofMaxSize(4)
                    .map(
                        chosen -> {
                          Expression value = column;
                          for (UnaryOperator<Expression> step : chosen) {
                            value = step.apply(value);
                          }
                          return value;
                        }));
  }

  @Property(seed = "1")
  void anEqualValueChangesOnlyWhatIsSaidToTellItApart(@ForAll("numbers") Expression number) {
    Evaluator evaluator = Evaluator.of(number, COLUMNS::indexOf);
    Object usual = evaluator.evaluate(new Object[] {BigDecimal.ONE, 0.0});
    List<Object> others =
        List.of(
            evaluator.evaluate(new Object[] {new BigDecimal("1." + "0".repeat(30)), 0.0}),
            evaluator.evaluate(new Object[] {BigDecimal.ONE, -0.0}));
    for (Column column : COLUMNS) {
      Object other = others.get(COLUMNS.indexOf(column));
      if (!number.type().equal(usual, other)) {
        assertThat(EqualValues.toldApartBy(number)).contains(column);
      }
      if (!usual.equals(other)) {
        assertThat(EqualValues.shownBy(number)).contains(column);
      }
    }
  }

  @Test
  void aComparisonOfExactArithmeticTellsNothingApart() {
    Expression product = call("*", DECIMAL, Literal.of(2));
    assertThat(EqualValues.shownBy(isPositive(product))).isEmpty();
    assertThat(EqualValues.toldApartBy(product)).isEmpty();
    assertThat(EqualValues.shownBy(product)).containsExactly(DECIMAL);
  }
}
