package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinTest {
  static final List<Column> LEFT = columns();
  static final List<Column> RIGHT = columns();
  private static final Column MARK = new Column("mark", Type.BOOLEAN);

  /** A key, a value to test and a value for the residual. */
  private static List<Column> columns() {
    return mapAll(List.of("key", "tested", "other"), name -> new Column(name, Type.INTEGER));
  }

  enum Key {
    NONE,
    EQUAL,
    NULL_SAFE
  }

  enum Tested {
    TRUE,
    EQUAL,
    MIRRORED,
    NULL_SAFE,
    LESS
  }

  @Provide
  Arbitrary<List<List<Long>>> tables() {
    return Arbitraries.longs().between(0, 2).injectNull(0.2).list().ofSize(3).list().ofMaxSize(6);
  }

  static Operator.Join join(
      JoinKind kind,
      JoinAlgorithm algorithm,
      Side build,
      Key key,
      Tested tested,
      boolean hasResidual) {
    Expression test =
        switch (kind.hasTest() ? tested : Tested.TRUE) {
          case TRUE -> Literal.TRUE;
          case EQUAL -> Comparison.equal(LEFT.get(1), RIGHT.get(1));
          case MIRRORED -> Comparison.equal(RIGHT.get(1), LEFT.get(1));
          case NULL_SAFE -> Comparison.notDistinct(LEFT.get(1), RIGHT.get(1));
          case LESS -> new Comparison(Comparison.Comparator.LT, LEFT.get(1), RIGHT.get(1));
        };
    return new Operator.Join(
        kind,
        algorithm,
        build,
        key == Key.NONE
            ? ImmutableList.of()
            : ImmutableList.of(
                new Operator.JoinKey(LEFT.get(0), RIGHT.get(0), key == Key.NULL_SAFE)),
        hasResidual
            ? new Comparison(Comparison.Comparator.LTE, LEFT.get(2), RIGHT.get(2))
            : Literal.TRUE,
        test,
        kind == JoinKind.MARK ? MARK : null);
  }

  static List<Column> outputsOf(Operator.Join join) {
    return concat(
        LEFT, join.kind().keepsRight() ? RIGHT : join.mark() == null ? List.of() : List.of(MARK));
  }

  private static List<List<Object>> run(
      Operator.Join join, List<List<Long>> left, List<List<Long>> right) {

    return new Plans()
        .run(
            Plans.node(
                join,
                outputsOf(join),
                Plans.FIRST,
                Plans.values(LEFT, left),
                Plans.values(RIGHT, right)))
        .rows();
  }

  private static List<Object> beside(List<?> left, List<?> right) {
    return Stream.<Object>concat(left.stream(), right.stream()).toList();
  }

  /** The join as {@link JoinKind} defines it, or nothing if it is an error. */
  static Optional<List<List<Object>>> byDefinition(
      Operator.Join join, List<List<Long>> left, List<List<Long>> right) {
    Layout layout = new Layout(concat(LEFT, RIGHT));
    Predicate<Object[]> condition =
        layout.condition(
            Junction.and(
                concat(
                    mapAll(join.keys(), Operator.JoinKey::asComparison),
                    List.of(join.residual()))));
    List<Object> nulls = Collections.nCopies(3, null);
    List<List<Object>> rows = new ArrayList<>();
    for (List<Long> row : left) {
      List<List<Object>> matches =
          right.stream()
              .map(other -> beside(row, other))
              .filter(pair -> condition.test(pair.toArray()))
              .toList();
      List<Object> tests =
          new ArrayList<>(
              Lists.transform(
                  matches, pair -> layout.evaluator(join.test()).evaluate(pair.toArray())));
      Boolean mark =
          tests.contains(true) ? Boolean.TRUE : tests.contains(null) ? null : Boolean.FALSE;
      if (join.kind() == JoinKind.SINGLE && matches.size() > 1) {
        return Optional.empty();
      }
      List<List<Object>> alone = List.of(beside(row, List.of()));
      rows.addAll(
          switch (join.kind()) {
            case INNER -> matches;
            case LEFT, FULL, SINGLE -> matches.isEmpty() ? List.of(beside(row, nulls)) : matches;
            case SEMI -> matches.isEmpty() ? List.of() : alone;
            case ANTI -> matches.isEmpty() ? alone : List.of();
            case NULL_AWARE_ANTI -> Boolean.FALSE.equals(mark) ? alone : List.of();
            case MARK -> List.of(beside(row, Collections.singletonList(mark)));
          });
    }
    if (join.kind() == JoinKind.FULL) {
      right.stream()
          .filter(
              other -> left.stream().noneMatch(row -> condition.test(beside(row, other).toArray())))
          .forEach(other -> rows.add(beside(nulls, other)));
    }
    return Optional.of(rows);
  }

  @Property(tries = 500, seed = "3")
  void everyAlgorithmGivesWhatTheKindDefines(
      @ForAll("tables") List<List<Long>> left,
      @ForAll("tables") List<List<Long>> right,
      @ForAll Key key,
      @ForAll Tested tested,
      @ForAll boolean hasResidual) {
    for (JoinKind kind : JoinKind.values()) {
      for (JoinAlgorithm algorithm : EnumSet.complementOf(EnumSet.of(JoinAlgorithm.LOOKUP))) {
        boolean hashesItsTest =
            algorithm == JoinAlgorithm.HASH
                && kind.hasTest()
                && tested != Tested.TRUE
                && tested != Tested.LESS;
        if (algorithm != JoinAlgorithm.NESTED_LOOP && key == Key.NONE && !hashesItsTest) {
          continue;
        }
        for (Side build : Side.values()) {
          Operator.Join join = join(kind, algorithm, build, key, tested, hasResidual);
          byDefinition(join, left, right)
              .ifPresentOrElse(
                  rows ->
                      assertThat(run(join, left, right))
                          .as("%s", join)
                          .containsExactlyInAnyOrderElementsOf(rows),
                  () ->
                      assertThatThrownBy(() -> run(join, left, right))
                          .isInstanceOf(EvaluationException.class)
                          .hasMessageContaining("more than one row"));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MARK, LEFT, 150000",
    "MARK, RIGHT, 150000",
    "NULL_AWARE_ANTI, LEFT, 0",
    "NULL_AWARE_ANTI, RIGHT, 0",
    "SEMI, LEFT, 150000",
    "ANTI, RIGHT, 0"
  })
  @Timeout(20)
  void repeatedKeysAndNullsTakeLinearTime(JoinKind kind, Side build, int rows) {
    List<List<Long>> left =
        LongStream.range(0, 150_000)
            .mapToObj(i -> Arrays.asList(0L, i % 2 == 0 ? null : i, 0L))
            .toList();
    List<List<Long>> right =
        LongStream.range(0, 150_000)
            .mapToObj(i -> Arrays.asList(0L, i % 2 == 0 ? null : -i, 0L))
            .toList();
    assertThat(
            run(join(kind, JoinAlgorithm.HASH, build, Key.EQUAL, Tested.EQUAL, false), left, right)
                .size())
        .isEqualTo(rows);
  }
}
