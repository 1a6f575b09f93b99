package dev.shardplan.algebra.expression;

/** One overload of a function. It declares all that the optimizer may assume about it. */
public sealed interface FunctionDefinition
    permits ScalarFunction, AggregateFunction, WindowFunction, TableFunction {
  String name();

  Signature signature();
}
