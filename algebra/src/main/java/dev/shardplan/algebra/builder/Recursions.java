package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a recursive union, and refuses the steps that SQL gives no meaning. */
final class Recursions {
  private Recursions() {}

  static Relation build(Relation anchor, String name, boolean all, UnaryOperator<Relation> stepOf) {
    List<Column> outputs =
        mapAll(
            anchor.scope().visible(),
            field ->
                new Column(
                    field.name(),
                    field.column().type().kind() == Type.Kind.NULL
                        ? Type.VARCHAR
                        : field.column().type().unlimited()));
    WorkingTable working =
        new WorkingTable(new Recursion.Label(name), mapAll(outputs, Column::copy));
    Relation step =
        Joins.apartFrom(anchor, stepOf.apply(relation(anchor, name, working, working.outputs())));
    List<LogicalNode> nodes = Subplans.nodes(step.node());
    if (!nodes.contains(working)) {
      return anchor.combine(SetOperation.Kind.UNION, all, List.of(step)).as(name);
    }
    check(nodes, working);
    if (step.columnNames().size() != outputs.size()) {
      throw new InvalidQueryException(
          "the two parts of \"%s\" have %d and %d columns"
              .formatted(name, outputs.size(), step.columnNames().size()));
    }
    List<LogicalNode> inputs = new ArrayList<>();
    List<List<Column>> sources = new ArrayList<>();
    for (Relation part : List.of(anchor, step)) {
      Binding binding = new Binding(part.builder(), part.scope(), "a recursion");
      List<Expression> values = SetOperations.columnsOrUntypedConstants(part);
      sources.add(
          IntStream.range(0, outputs.size())
              .mapToObj(
                  i ->
                      binding.column(
                          outputs.get(i).name(), converted(values.get(i), outputs.get(i))))
              .toList());
      inputs.add(binding.steps().applyTo(part.node()));
    }
    return relation(
        anchor,
        name,
        new Recursion(
            working.label(),
            all,
            new SetOperation(SetOperation.Kind.UNION, true, inputs, sources, outputs)),
        outputs);
  }

  private static Relation relation(
      Relation anchor, String name, LogicalNode node, List<Column> columns) {
    return new Relation(
        anchor.builder(),
        node,
        Scope.of(mapAll(columns, column -> new Scope.Field(name, column.name(), column))));
  }

  /** The step has been typed for the anchor's columns, so those cannot widen. */
  private static Expression converted(Expression value, Column output) {
    Type common = Typing.commonType(List.of(output, value), "combine in a recursion");
    if (!common.fitsIn(output.type())) {
      throw new TypeMismatchException(
          "the column \"%s\" is %s in the first part of the recursion, but %s after it; cast it in the first"
              .formatted(output.name(), output.type(), common));
    }
    return Typing.convert(value, output.type());
  }

  /** A round sees only the rows of the one before, which must be enough to find all that follow. */
  private static void check(List<LogicalNode> step, WorkingTable working) {
    Set<LogicalNode> readers = new HashSet<>(Set.of(working));
    int references = 0;
    for (LogicalNode node : step) {
      for (int i = 0; i < node.inputs().size(); i++) {
        if (readers.contains(node.inputs().get(i))) {
          references += node.inputs().get(i) == working ? 1 : 0;
          String place = references > 1 ? "more than once" : forbiddenPlace(node, i);
          if (place != null) {
            throw new InvalidQueryException(
                "the recursion \"" + working.label() + "\" cannot read itself " + place);
          }
          readers.add(node);
        }
      }
    }
  }

  private static @Nullable String forbiddenPlace(LogicalNode node, int input) {
    if (node instanceof Join join
        && join.kind() != JoinKind.INNER
        && (input == 1 || join.kind() == JoinKind.FULL)) {
      return join.kind() == JoinKind.LEFT || join.kind() == JoinKind.FULL
          ? "on the side that an outer join pads"
          : "in a subquery";
    }
    if (node instanceof SetOperation operation
        && operation.kind() != SetOperation.Kind.UNION
        && (operation.all() || (input == 1 && operation.kind() == SetOperation.Kind.DIFFERENCE))) {
      return "in this place of an EXCEPT or an INTERSECT";
    }
    return node instanceof Aggregate aggregate && !aggregate.calls().isEmpty()
        ? "under an aggregate"
        : null;
  }
}
