package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.LogicalProperties;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.Optimizer;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

/** What an operator's logical properties promise holds of the rows that it gives. */
class RandomPropertiesTest {
  private int keys;
  private int equalities;

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "14", tries = 12, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void everyPromiseIsKept(@ForAll("seeds") long seed) {
    for (Trial trial : Trial.batch(seed, List.of()).trials()) {
      // A part may fail for rows that the whole query keeps from it.
      keepIf(
              Subplans.nodes(trial.query().get().root()),
              node ->
                  node.freeColumns().isEmpty()
                      && Recursion.readBy(node).isEmpty()
                      && !node.columns().isEmpty()
                      && !Subplans.canFail(node))
          .forEach(node -> check(node, trial));
    }
  }

  @AfterProperty
  void somethingWasPromised() {
    assertThat(keys).isGreaterThan(100);
    assertThat(equalities).isGreaterThan(10);
  }

  private void check(LogicalNode node, Trial trial) {
    LogicalProperties promised = node.properties();
    List<Column> columns = node.columns().asList();
    List<List<Object>> rows =
        trial.run(
            Optimizer.forCluster(trial.cluster())
                .optimize(
                    new LogicalPlan(
                        node,
                        mapAll(columns, column -> new LogicalPlan.Output(column.name(), column)))));
    BiFunction<Collection<Column>, List<Object>, List<String>> valuesOf =
        (some, row) -> mapAll(some, column -> keyText(column, row.get(columns.indexOf(column))));
    ToIntFunction<Collection<Column>> distinct =
        some -> Set.copyOf(mapAll(rows, row -> valuesOf.apply(some, row))).size();

    assertThat((long) rows.size())
        .as(trial.sql())
        .isBetween(promised.rowBounds().fewest(), promised.rowBounds().most());
    for (Column column : promised.notNullColumns()) {
      assertThat(rows)
          .as("%s in %s", column, trial.sql())
          .allMatch(row -> row.get(columns.indexOf(column)) != null);
    }
    for (List<Column> equal : promised.equalColumns().all()) {
      List<Column> shown =
          keepIf(
              equal,
              column -> columns.contains(column) && column.type().equals(equal.get(0).type()));
      equalities++;
      assertThat(rows)
          .as("%s in %s", shown, trial.sql())
          .allMatch(row -> Set.copyOf(valuesOf.apply(shown, row)).size() <= 1);
    }
    for (int size = 0; size <= Math.min(2, columns.size()); size++) {
      for (Set<Column> some : Sets.combinations(node.columns(), size)) {
        int values = distinct.applyAsInt(some);
        if (promised.isKey(some)) {
          keys++;
          assertThat(rows).as("the key %s in %s", some, trial.sql()).hasSize(values);
        }
        assertThat(
                distinct.applyAsInt(
                    Sets.intersection(
                        node.columns(), Sets.union(some, promised.determinedBy(some)))))
            .as("what %s determine in %s", some, trial.sql())
            .isEqualTo(values);
      }
    }
  }

  private static String keyText(Column column, Object value) {
    return value == null ? "" : "=" + column.type().keyText(value);
  }
}
