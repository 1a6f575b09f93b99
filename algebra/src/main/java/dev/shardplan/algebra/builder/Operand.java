package dev.shardplan.algebra.builder;

/** What a query can select, group by or pass to a function: a term, typed or not. */
public sealed interface Operand permits Term, Invocation, Typed {
  Term term();
}
