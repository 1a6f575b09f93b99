package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.type.Type;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds where it matters which of several equal values a subplan gives. A group of {@code 1} and
 * {@code 1.0} may have either as its key or its minimum, and another run may pick the other.
 */
public final class PickedValues {
  private final Set<Column> picked = new HashSet<>();

  /** For a column of text, those whose text it is. Rows that agree on it have the same values. */
  private final SetMultimap<Column, Column> spelt = HashMultimap.create();

  private PickedValues() {}

  /** Whether copies of a subplan of the query would give rows that the query cannot tell apart. */
  public static boolean isRepeatable(LogicalNode subplan, LogicalNode query) {
    if (!Subplans.isRepeatable(subplan)) {
      return false;
    }
    PickedValues values = new PickedValues();
    Subplans.nodes(subplan).forEach(values::addPicks);
    return values.picked.isEmpty() || !Iterables.any(Subplans.nodes(query), values::tellsApart);
  }

  private void addPicks(LogicalNode node) {
    if (node instanceof Project project) {
      for (Assignment assignment : project.assignments()) {
        if (assignment.value() instanceof Cast cast
            && cast.type().equals(Type.VARCHAR)
            && cast.operand() instanceof Column value) {
          spelt.put(assignment.column(), value);
        }
      }
    } else if (node instanceof CteReference reference) {
      List<Column> sources = reference.sources();
      for (int i = 0; i < sources.size(); i++) {
        spelt.putAll(
            reference.outputs().get(i),
            mapAll(
                keepIf(spelt.get(sources.get(i)), sources::contains),
                value -> reference.outputs().get(sources.indexOf(value))));
      }
    } else if (node instanceof Aggregate aggregate) {
      aggregate.keys().forEach(key -> addPick(aggregate, key, key));
      for (AggregateCall call : aggregate.calls()) {
        if ((call.distinct() && !isCount(call))
            || call.function().has(AggregateFunction.Trait.PICKS_A_VALUE)) {
          addPick(aggregate, call.arguments().get(0), call.column());
        }
      }
    } else if (node instanceof Division
        || (node instanceof Foreign foreign && !foreign.isPerRow())
        || (node instanceof SetOperation operation && !operation.isBagUnion())) {
      picked.addAll(keepIf(node.columns(), column -> !column.type().equalValuesAreSame()));
    }
  }

  private void addPick(Aggregate aggregate, Expression value, Column result) {
    List<Column> texts = keepIf(aggregate.keys(), key -> spelt.containsEntry(key, value));
    texts.forEach(text -> spelt.put(text, result));
    if (texts.isEmpty() && !value.type().equalValuesAreSame()) {
      picked.add(result);
    }
  }

  /** Operators are asked from the leaves up, and each passes the picked values on to its own. */
  private boolean tellsApart(LogicalNode node) {
    if (node instanceof Project project) {
      project.assignments().forEach(assignment -> passOn(assignment.value(), assignment.column()));
    } else if (node instanceof CteReference reference) {
      passOn(reference.sources(), reference.outputs());
    } else if (node instanceof SetOperation operation) {
      operation.sources().forEach(sources -> passOn(sources, operation.outputs()));
    } else if (node instanceof Aggregate aggregate) {
      for (AggregateCall call : keepIf(aggregate.calls(), call -> !isCount(call))) {
        if (call.function().has(AggregateFunction.Trait.PICKS_A_VALUE)
            || call.function().has(AggregateFunction.Trait.ADDS_UP)) {
          passOn(call.arguments().get(0), call.column());
        } else if (Iterables.any(call.arguments(), this::showsPick)) {
          return true;
        }
      }
    } else if (node instanceof Window window) {
      for (WindowCall call : window.calls()) {
        call.arguments().forEach(argument -> passOn(argument, call.column()));
      }
    } else if (node instanceof Foreign || node instanceof Generate || node instanceof Recursion) {
      return Iterables.any(node.expressions(), this::showsPick);
    }
    return Iterables.any(
        node.expressions(),
        expression -> !Collections.disjoint(picked, EqualValues.toldApartBy(expression)));
  }

  private void passOn(List<Column> sources, List<Column> outputs) {
    for (int i = 0; i < sources.size(); i++) {
      passOn(sources.get(i), outputs.get(i));
    }
  }

  private void passOn(Expression value, Column result) {
    if (showsPick(value)) {
      picked.add(result);
    }
  }

  private boolean showsPick(Expression value) {
    return !Collections.disjoint(picked, EqualValues.shownBy(value));
  }

  private static boolean isCount(AggregateCall call) {
    return call.function() == Aggregates.COUNT_VALUES;
  }
}
