package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Builds unions, intersections, differences and divisions, bringing columns to common types. */
final class SetOperations {
  private SetOperations() {}

  /** Columns pair by position, and the result has the first input's names. */
  static Relation combine(
      SetOperation.Kind kind, boolean all, Relation first, List<Relation> others) {
    List<String> names = first.columnNames();
    for (Relation other : others) {
      if (other.columnNames().size() != names.size()) {
        throw new InvalidQueryException(
            "the inputs of a "
                + Names.of(kind)
                + " have "
                + names.size()
                + " and "
                + other.columnNames().size()
                + " columns");
      }
    }
    List<Relation> inputs = Joins.apart(first, others);
    List<List<Expression>> values = mapAll(inputs, SetOperations::columnsOrUntypedConstants);
    List<Column> outputs =
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new Column(
                        names.get(i),
                        Typing.commonType(
                            mapAll(values, row -> row.get(i)), "combine in a " + Names.of(kind))))
            .toList();
    List<LogicalNode> nodes = new ArrayList<>();
    List<List<Column>> sources = new ArrayList<>();
    for (Relation input : inputs) {
      Binding binding = new Binding(input.builder(), input.scope(), "a set operation");
      List<Column> own = input.scope().visibleColumns();
      List<Column> converted =
          IntStream.range(0, own.size())
              .mapToObj(
                  i ->
                      binding.column(
                          own.get(i).name(), Typing.convert(own.get(i), outputs.get(i).type())))
              .toList();
      LogicalNode node = binding.steps().applyTo(input.node());
      if (kind == SetOperation.Kind.UNION
          && node instanceof SetOperation union
          && union.kind() == kind
          && (union.all() || !all)
          && union.outputs().equals(converted)) {
        nodes.addAll(union.inputs());
        sources.addAll(union.sources());
      } else {
        nodes.add(node);
        sources.add(converted);
      }
    }
    return new Relation(
        first.builder(),
        new SetOperation(kind, all, nodes, sources, outputs),
        Scope.of(mapAll(outputs, column -> new Scope.Field(null, column.name(), column))));
  }

  /** A text constant in a select list takes the type of the other inputs' column. */
  static List<Expression> columnsOrUntypedConstants(Relation input) {
    Map<Column, Expression> constants =
        Assignment.asMap(
            input.node() instanceof Project project
                ? keepIf(project.assignments(), assignment -> Typing.isUntyped(assignment.value()))
                : List.of());
    return mapAll(input.scope().visibleColumns(), column -> constants.getOrDefault(column, column));
  }

  /** Columns pair by name; the dividend's other columns are the quotient. */
  static Relation divide(Relation dividend, Relation divisor) {
    Binding left = new Binding(dividend.builder(), dividend.scope(), "a division");
    Binding right = new Binding(divisor.builder(), divisor.scope(), "a division");
    List<Scope.Field> quotient = new ArrayList<>(dividend.scope().visible());
    List<Column> dividendKeys = new ArrayList<>();
    List<Column> divisorKeys = new ArrayList<>();
    for (Scope.Field field : divisor.scope().visible()) {
      Scope.Field partner = dividend.scope().get(field.name());
      quotient.remove(partner);
      Comparison equality =
          Typing.compare(Comparison.Comparator.EQ, partner.column(), field.column());
      dividendKeys.add(left.column(field.name(), equality.left()));
      divisorKeys.add(right.column(field.name(), equality.right()));
    }
    if (quotient.isEmpty()) {
      throw new InvalidQueryException(
          "a division needs a column in the dividend that the divisor lacks");
    }
    LogicalNode node =
        new Division(
            left.steps().applyTo(dividend.node()),
            right.steps().applyTo(divisor.node()),
            mapAll(quotient, Scope.Field::column),
            dividendKeys,
            divisorKeys);
    return new Relation(dividend.builder(), node, Scope.of(quotient));
  }
}
