package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ExpressionText;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import java.util.List;
import java.util.Set;

/**
 * What some rows are made of, as a set of sentences: tables, conditions and classes of equal
 * columns. It is the same whatever order the joins are made in, and names a count in {@link
 * Feedback}.
 *
 * @param equalities each between two columns
 * @param semiJoins the sentence of each semi join, with the facts of the rows that it looks into
 * @param ungrouped the facts before a grouping that came last, and else the facts themselves
 */
record Derivation(
    ImmutableSet<String> facts,
    ImmutableList<List<String>> equalities,
    ImmutableMap<String, Set<String>> semiJoins,
    ImmutableSet<String> ungrouped) {
  private static final String UNKNOWN_FACT = "?";

  /** Of rows that cannot be told apart from others, such as those below a limit. */
  static final Derivation UNKNOWN = of(UNKNOWN_FACT);

  static final Derivation NOTHING =
      new Derivation(ImmutableSet.of(), ImmutableList.of(), ImmutableMap.of(), ImmutableSet.of());

  private static Derivation of(String fact) {
    return new Derivation(
        ImmutableSet.of(fact), ImmutableList.of(), ImmutableMap.of(), ImmutableSet.of(fact));
  }

  static Derivation scan(Table table, String alias) {
    return of(Names.fold(table.name() + " as " + alias));
  }

  static Derivation union(List<Derivation> inputs) {
    return Iterables.all(inputs, Derivation::isKnown)
        ? of(
            "union " + inputs.stream().map(input -> input.sentences().toString()).sorted().toList())
        : UNKNOWN;
  }

  static Derivation of(LogicalNode node) {
    if (node instanceof Scan scan) {
      return scan(scan.table(), scan.alias());
    }
    List<Derivation> inputs = mapAll(node.inputs(), Derivation::of);
    if (node instanceof Filter || node instanceof InnerJoin) {
      return inputs.stream().reduce(Derivation::and).orElseThrow().where(node.expressions());
    }
    if (node instanceof Join join) {
      return inputs.get(0).join(join.kind(), inputs.get(1), List.of(join.condition(), join.test()));
    }
    if (node instanceof Aggregate aggregate) {
      return inputs.get(0).groupedBy(aggregate.keys());
    }
    if (node instanceof SetOperation) {
      return union(inputs);
    }
    boolean keepsRows =
        node instanceof Project
            || node instanceof CteReference
            || node instanceof Barrier
            || node instanceof Window
            || (node instanceof Sort sort && sort.limit() == Sort.NO_LIMIT && sort.offset() == 0);
    return keepsRows ? inputs.get(0) : UNKNOWN;
  }

  boolean isKnown() {
    return !facts.contains(UNKNOWN_FACT);
  }

  /** All that is said, in order. A semi join with rows that are joined anyway says nothing. */
  ImmutableSortedSet<String> sentences() {
    EquivalenceClasses<String> classes = new EquivalenceClasses<>();
    equalities.forEach(ends -> classes.merge(ends.get(0), ends.get(1)));
    return ImmutableSortedSet.<String>naturalOrder()
        .addAll(facts)
        .addAll(
            mapAll(classes.all(), equal -> String.join(" = ", ImmutableSortedSet.copyOf(equal))))
        .addAll(Maps.filterValues(semiJoins, source -> !facts.containsAll(source)).keySet())
        .build();
  }

  Derivation and(Derivation other) {
    ImmutableSet<String> both = Sets.union(facts, other.facts).immutableCopy();
    return new Derivation(
        both,
        concat(equalities, other.equalities),
        ImmutableMap.<String, Set<String>>builder()
            .putAll(semiJoins)
            .putAll(other.semiJoins)
            .buildKeepingLast(),
        both);
  }

  Derivation where(List<? extends Expression> conditions) {
    Derivation result = this;
    for (Expression conjunct : Junction.conjuncts(Junction.and(conditions))) {
      result =
          result.and(
              conjunct instanceof Comparison equality
                      && equality.comparator() == Comparison.Comparator.EQ
                      && equality.left() instanceof Column
                      && equality.right() instanceof Column
                  ? new Derivation(
                      ImmutableSet.of(),
                      ImmutableList.of(List.of(text(equality.left()), text(equality.right()))),
                      ImmutableMap.of(),
                      ImmutableSet.of())
                  : of(text(conjunct)));
    }
    return result;
  }

  Derivation join(JoinKind kind, Derivation right, List<? extends Expression> conditions) {
    if (kind == JoinKind.INNER) {
      return and(right).where(conditions);
    }
    if (!right.isKnown()) {
      return UNKNOWN;
    }
    String sentence =
        Names.of(kind)
            + " join "
            + right.sentences()
            + " on "
            + ImmutableSortedSet.copyOf(
                mapAll(Junction.conjuncts(Junction.and(conditions)), Derivation::text));
    return and(
        kind == JoinKind.SEMI
            ? new Derivation(
                ImmutableSet.of(),
                ImmutableList.of(),
                ImmutableMap.of(sentence, right.ungrouped),
                ImmutableSet.of())
            : of(sentence));
  }

  Derivation groupedBy(List<Column> keys) {
    return isKnown()
        ? new Derivation(
            ImmutableSet.of(
                "group "
                    + sentences()
                    + " by "
                    + ImmutableSortedSet.copyOf(mapAll(keys, Derivation::text))),
            ImmutableList.of(),
            ImmutableMap.of(),
            facts)
        : UNKNOWN;
  }

  /** A join may swap the sides of a comparison, so they are put in order. */
  private static String text(Expression expression) {
    String text = written(expression);
    return expression instanceof Comparison comparison && !(comparison.right() instanceof Literal)
        ? Comparators.min(text, written(comparison.mirrored()))
        : text;
  }

  private static String written(Expression expression) {
    return ExpressionText.of(
        expression,
        column ->
            Names.fold(
                column.qualifier() == null
                    ? column.name()
                    : column.qualifier() + "." + column.name()));
  }
}
