package dev.shardplan.algebra.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.expression.Junction.Connective;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class NormalFormsTest {
  private static final List<Column> ATOMS =
      IntStream.range(0, 4).mapToObj(i -> new Column("p" + i, Type.BOOLEAN)).toList();
  private static final Object[] TRUTHS = {true, false, null};

  @Provide
  Arbitrary<Expression> predicates() {
    return predicates(4);
  }

  private static Arbitrary<Expression> predicates(int depth) {
    Arbitrary<Expression> column = Arbitraries.of(ATOMS).map(Expression.class::cast);
    Arbitrary<Expression> comparison =
        Combinators.combine(Arbitraries.of(Comparison.Comparator.class), column, column)
            .as(Comparison::new);
    Arbitrary<Expression> atom =
        Arbitraries.oneOf(
            column,
            column,
            comparison,
            column.map(IsNull::new),
            Arbitraries.<Expression>of(Literal.TRUE, Literal.FALSE, Literal.UNKNOWN));
    if (depth == 0) {
      return atom;
    }
    Arbitrary<Expression> smaller = predicates(depth - 1);
    Arbitrary<Expression> junction =
        Combinators.combine(
                Arbitraries.of(Connective.class), smaller.list().ofMinSize(2).ofMaxSize(3))
            .as(Connective::of);
    return Arbitraries.oneOf(atom, junction, junction, junction.map(Not::new));
  }

  /** The value on every assignment of TRUE, FALSE and NULL. */
  private static List<Object> truthTable(Expression predicate) {
    Evaluator evaluator = Evaluator.of(predicate, ATOMS::indexOf);
    return IntStream.range(0, 81)
        .mapToObj(
            row ->
                evaluator.evaluate(
                    new Object[] {
                      TRUTHS[row % 3], TRUTHS[row / 3 % 3], TRUTHS[row / 9 % 3], TRUTHS[row / 27]
                    }))
        .toList();
  }

  private static boolean isLiteral(Expression part) {
    return !((part instanceof Not not ? not.operand() : part) instanceof Junction)
        && !(part instanceof Not not && not.operand() instanceof Not);
  }

  private static boolean isNormal(Expression form, Connective outer) {
    return outer.split(form).stream()
        .flatMap(clause -> outer.dual().split(clause).stream())
        .allMatch(NormalFormsTest::isLiteral);
  }

  /** The clauses and the atoms that full distribution would give. */
  private static double[] expansion(Expression nnf, Connective outer) {
    if (!(nnf instanceof Junction junction)) {
      return new double[] {1, 1};
    }
    return junction.operands().stream()
        .map(operand -> expansion(operand, outer))
        .reduce(
            (a, b) ->
                junction.connective() == outer
                    ? new double[] {a[0] + b[0], a[1] + b[1]}
                    : new double[] {a[0] * b[0], a[1] * b[0] + b[1] * a[0]})
        .orElseThrow();
  }

  @Property(tries = 500, seed = "11")
  void eachFormHasTheOriginalsValueUnderAnyLimit(
      @ForAll("predicates") Expression predicate, @ForAll boolean isTight) {
    int limit = isTight ? 8 : NormalForms.DEFAULT_LIMIT;
    assertThat(
            List.of(
                NormalForms.nnf(predicate),
                NormalForms.cnf(predicate, limit),
                NormalForms.dnf(predicate, limit)))
        .allSatisfy(form -> assertThat(truthTable(form)).isEqualTo(truthTable(predicate)));
    assertThat(truthTable(NormalForms.negate(predicate))).isEqualTo(truthTable(new Not(predicate)));
  }

  @Property(tries = 500, seed = "12")
  void belowTheLimitTheFormIsNormal(
      @ForAll("predicates") Expression predicate, @ForAll Connective outer) {
    Assume.that(expansion(NormalForms.nnf(predicate), outer)[1] <= NormalForms.DEFAULT_LIMIT);
    assertThat(
            isNormal(
                outer == Connective.AND ? NormalForms.cnf(predicate) : NormalForms.dnf(predicate),
                outer))
        .isTrue();
  }

  @Property(tries = 500, seed = "13")
  void aPredicateSaidToRejectNullsDoes(@ForAll("predicates") Expression predicate) {
    // The first atom is NULL in every third row of the table.
    List<Object> table = truthTable(predicate);
    boolean canBeTrue =
        IntStream.range(0, table.size())
            .anyMatch(row -> row % 3 == 2 && Boolean.TRUE.equals(table.get(row)));
    assertThat(canBeTrue && NullAnalysis.rejectsNulls(predicate, Set.of(ATOMS.get(0)))).isFalse();
  }

  @Test
  void pastTheLimitThePredicateStaysFactored() {
    Expression wide =
        Junction.or(
            IntStream.range(0, 40)
                .mapToObj(
                    i -> Junction.and(new Column("a", Type.BOOLEAN), new Column("b", Type.BOOLEAN)))
                .toList());
    assertThat(NormalForms.cnf(wide)).isEqualTo(wide);
    assertThat(NormalForms.dnf(new Not(wide))).isEqualTo(NormalForms.negate(wide));
  }

  @Test
  void aVolatileCallIsNotDuplicated() {
    Expression coin = PlanBuilder.over(Catalog.EMPTY).resolve(Terms.call("random").lt(0.5));
    Expression predicate = Junction.or(List.of(coin, Junction.and(ATOMS.get(0), ATOMS.get(1))));
    assertThat(NormalForms.cnf(predicate)).isEqualTo(predicate);
    assertThat(NormalForms.cnf(predicate.substitute(Map.of(coin, ATOMS.get(2)))))
        .hasToString("(p2 OR p0) AND (p2 OR p1)");
  }
}
