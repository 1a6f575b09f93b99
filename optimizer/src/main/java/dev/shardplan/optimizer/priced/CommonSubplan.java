package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Fingerprint;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One subplan that has the rows of two (after Bruno and others, "Computation Reuse via Fusion",
 * 2022). It has the first one's columns, and each one's rows are those that pass its filter.
 *
 * @param second the fused column for each of the second subplan's
 */
record CommonSubplan(
    LogicalNode node, Map<Column, Column> second, Expression firstFilter, Expression secondFilter) {
  boolean isExact() {
    return firstFilter.equals(Literal.TRUE) && secondFilter.equals(Literal.TRUE);
  }

  Mapping secondMapping() {
    return Mapping.renaming(second);
  }

  /**
   * Null if they do not fuse. The fused subplan sees more rows, so nothing in it may fail or vary.
   */
  static @Nullable CommonSubplan of(LogicalNode first, LogicalNode second) {
    for (LogicalNode node : List.of(first, second)) {
      if (node instanceof Aggregate
          ? node.isVolatile()
          : !Iterables.all(node.expressions(), Expression::isMovable)) {
        return null;
      }
    }
    if (first instanceof Project || second instanceof Project) {
      return projections(first, second);
    }
    if (first instanceof Filter || second instanceof Filter) {
      return filters(first, second);
    }
    if (first instanceof Scan one && second instanceof Scan other) {
      return one.table() == other.table() ? scans(one, other) : null;
    }
    if (first instanceof InnerJoin one && second instanceof InnerJoin other) {
      return joins(one, other);
    }
    return first instanceof Aggregate one && second instanceof Aggregate other
        ? aggregates(one, other)
        : null;
  }

  private static CommonSubplan scans(Scan first, Scan second) {
    Map<Column, Integer> positions = new LinkedHashMap<>(first.positions());
    Map<Column, Column> same = new HashMap<>();
    second
        .positions()
        .forEach(
            (column, position) -> {
              Column fused =
                  first
                      .columnsAt(List.of(position))
                      .map(found -> found.get(0))
                      .orElseGet(() -> new Column(first.alias(), column.name(), column.type()));
              positions.put(fused, position);
              same.put(column, fused);
            });
    return new CommonSubplan(
        new Scan(first.table(), first.alias(), ImmutableMap.copyOf(positions)),
        same,
        Literal.TRUE,
        Literal.TRUE);
  }

  private static @Nullable CommonSubplan projections(LogicalNode first, LogicalNode second) {
    CommonSubplan below = of(Project.inputOf(first), Project.inputOf(second));
    if (below == null) {
      return null;
    }
    List<Assignment> assignments = new ArrayList<>(Project.assignmentsOf(first));
    for (Assignment assignment : Project.assignmentsOf(second)) {
      Expression value = below.secondMapping().expression(assignment.value());
      Assignment fused =
          assignments.stream()
              .filter(known -> known.value().equals(value))
              .findFirst()
              .orElseGet(() -> new Assignment(assignment.column().copy(), value));
      if (!assignments.contains(fused)) {
        assignments.add(fused);
      }
      below.second.put(assignment.column(), fused.column());
    }
    return new CommonSubplan(
        new Project(below.node, assignments), below.second, below.firstFilter, below.secondFilter);
  }

  private static @Nullable CommonSubplan filters(LogicalNode first, LogicalNode second) {
    CommonSubplan below = of(Filter.inputOf(first), Filter.inputOf(second));
    if (below == null) {
      return null;
    }
    List<Expression> one = Junction.conjuncts(Filter.conditionOf(first));
    List<Expression> other =
        Junction.conjuncts(below.secondMapping().expression(Filter.conditionOf(second)));
    Expression onlyOne = Junction.and(keepIf(one, Predicate.not(other::contains)));
    Expression onlyOther = Junction.and(keepIf(other, Predicate.not(one::contains)));
    Expression either =
        onlyOne.equals(Literal.TRUE) || onlyOther.equals(Literal.TRUE)
            ? Literal.TRUE
            : Junction.or(
                ImmutableSet.copyOf(concat(Junction.disjuncts(onlyOne), List.of(onlyOther))));
    return new CommonSubplan(
        Filter.of(below.node, concat(keepIf(one, other::contains), List.of(either))),
        below.second,
        Junction.and(below.firstFilter, onlyOne),
        Junction.and(below.secondFilter, onlyOther));
  }

  /** Inputs of the same shape pair up in order, and the conditions must then be the same. */
  private static @Nullable CommonSubplan joins(InnerJoin first, InnerJoin second) {
    List<LogicalNode> unpaired = new ArrayList<>(second.inputs());
    List<CommonSubplan> inputs = new ArrayList<>();
    Map<Column, Column> same = new HashMap<>();
    for (LogicalNode input : first.inputs()) {
      LogicalNode partner = takeSameShape(input, unpaired);
      CommonSubplan fused = partner == null ? null : of(input, partner);
      if (fused == null) {
        return null;
      }
      inputs.add(fused);
      same.putAll(fused.second);
    }
    if (!unpaired.isEmpty()
        || !meaning(first.condition()).equals(meaning(second.condition().substitute(same)))) {
      return null;
    }
    return new CommonSubplan(
        new InnerJoin(mapAll(inputs, CommonSubplan::node), first.condition()),
        same,
        Junction.and(mapAll(inputs, CommonSubplan::firstFilter)),
        Junction.and(mapAll(inputs, CommonSubplan::secondFilter)));
  }

  /** Removes and gives the first of the candidates that has the node's shape. */
  static @Nullable LogicalNode takeSameShape(LogicalNode node, List<LogicalNode> candidates) {
    Fingerprint structure = node.properties().fingerprint();
    int index =
        Iterables.indexOf(
            candidates, candidate -> structure.equals(candidate.properties().fingerprint()));
    return index < 0 ? null : candidates.remove(index);
  }

  /** A condition without the order of its conjuncts, or of the sides of its equalities. */
  private static Set<Object> meaning(Expression condition) {
    List<Expression> conjuncts = Junction.conjuncts(condition);
    Set<Object> meaning =
        new HashSet<>(
            keepIf(conjuncts, conjunct -> EquivalenceClasses.equatedBy(conjunct).isEmpty()));
    EquivalenceClasses.of(conjuncts).all().forEach(equal -> meaning.add(Set.copyOf(equal)));
    return meaning;
  }

  /**
   * Each call counts only its own rows, and a group is one's own if any of its rows is. Its key may
   * come from the other's rows, so equal keys must be the same.
   */
  private static @Nullable CommonSubplan aggregates(Aggregate first, Aggregate second) {
    CommonSubplan below = of(first.input(), second.input());
    if (below == null
        || !(below.isExact() || Iterables.all(first.keys(), key -> key.type().equalValuesAreSame()))
        || !Set.copyOf(first.keys())
            .equals(Set.copyOf(below.secondMapping().columns(second.keys())))) {
      return null;
    }
    List<AggregateCall> calls =
        new ArrayList<>(mapAll(first.calls(), call -> within(call, below.firstFilter)));
    Map<Column, Column> same =
        new HashMap<>(Maps.toMap(second.keys(), below.secondMapping()::column));
    for (AggregateCall call : second.calls()) {
      same.put(
          call.column(),
          AggregatePhases.add(
              calls,
              within(call.map(below.secondMapping()), below.secondFilter)
                  .into(call.column().copy())));
    }
    List<Expression> hasRows =
        mapAll(
            List.of(below.firstFilter, below.secondFilter),
            filter ->
                first.keys().isEmpty() || filter.equals(Literal.TRUE)
                    ? Literal.TRUE
                    : new Comparison(
                        Comparison.Comparator.GT,
                        AggregatePhases.add(
                            calls,
                            AggregateCall.of(Aggregates.COUNT_ROWS, List.of()).filteredBy(filter)),
                        Literal.of(0)));
    return new CommonSubplan(
        new Aggregate(below.node, first.keys(), calls), same, hasRows.get(0), hasRows.get(1));
  }

  /** A call that has been fused before already has a filter that implies most of the new one. */
  private static AggregateCall within(AggregateCall call, Expression rows) {
    List<Expression> own = Junction.conjuncts(call.filter());
    Predicate<Expression> isImplied =
        conjunct ->
            Iterables.any(
                Junction.disjuncts(conjunct), part -> own.containsAll(Junction.conjuncts(part)));
    return call.filteredBy(
        Junction.and(concat(keepIf(Junction.conjuncts(rows), isImplied.negate()), own)));
  }
}
