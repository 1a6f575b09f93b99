package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.builder.Guards.Passes;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction.Connective;
import dev.shardplan.algebra.expression.Typing;
import java.util.ArrayList;
import java.util.List;

/** Resolves the terms in which an operand decides whether those after it are evaluated. */
final class ShortCircuits {
  private ShortCircuits() {}

  static Expression junction(Binding binding, Connective connective, List<Term> operands) {
    Passes passes = connective == Connective.AND ? Passes.UNLESS_FALSE : Passes.UNLESS_TRUE;
    for (Term operand : operands) {
      binding.guards().push(operand.resolveCondition(binding), passes);
    }
    return connective.of(binding.guards().pop(operands.size()));
  }

  static Expression coalesce(Binding binding, List<Term> operands) {
    for (Term operand : operands) {
      binding.guards().push(operand.resolve(binding), Passes.IF_NULL);
    }
    return Typing.coalesce(binding.guards().pop(operands.size()));
  }

  static Expression caseWhen(
      Binding binding, List<Term> conditions, List<Term> results, Term otherwise) {
    Guards guards = binding.guards();
    List<Expression> values = new ArrayList<>();
    for (int i = 0; i < conditions.size(); i++) {
      guards.push(conditions.get(i).resolveCondition(binding), Passes.IF_TRUE);
      values.add(results.get(i).resolve(binding));
      guards.push(guards.pop(), Passes.UNLESS_TRUE);
    }
    Expression last = otherwise.resolve(binding);
    List<Expression> tests = guards.pop(conditions.size());
    List<Expression> operands = new ArrayList<>();
    for (int i = 0; i < tests.size(); i++) {
      operands.addAll(List.of(tests.get(i), values.get(i)));
    }
    operands.add(last);
    return Typing.caseWhen(operands);
  }
}
