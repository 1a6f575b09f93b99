package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** The terms on arrays that are more than a call. */
final class ArrayTerms {
  private ArrayTerms() {}

  static Expression in(Expression value, Expression array, Binding binding) {
    // Beside a char the function reads the array itself, without its blanks.
    Expression typed =
        Typing.isUntyped(array) && !Typing.isUntyped(value) && value.type().kind() != Type.Kind.CHAR
            ? Typing.convert(array, Type.arrayOf(value.type().unlimited()))
            : array;
    return Typing.asList(
        Terms.call("compare_any", "=", Terms.resolved(value), Terms.resolved(typed))
            .resolve(binding));
  }

  static Expression of(Relation rows, Column element, Binding binding) {
    Functions.Resolved collect = binding.functions().resolve("array_agg", List.of(element));
    AggregateCall plain =
        AggregateCall.of((AggregateFunction) collect.function(), collect.arguments());
    AggregateCall call =
        new AggregateCall(
            plain.column(), plain.function(), plain.arguments(), false, Literal.TRUE, rows.order());
    binding.joinSingle(
        new Relation(
            rows.builder(),
            new Aggregate(rows.node(), List.of(), List.of(call)),
            Scope.of(List.of())));
    return Typing.coalesce(List.of(call.column(), new Literal(List.of(), call.column().type())));
  }
}
