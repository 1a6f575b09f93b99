package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.expression.Typing;

/** A typed call of an aggregate or a window function. */
public final class TypedCall<T> extends Typed<T> {
  private final Invocation call;

  TypedCall(Invocation call, JavaType<T> type) {
    // SQL widens a sum and an average, and the compiler has been promised this type.
    super(call.term().map(result -> Typing.convert(result, type.sqlType())), type);
    this.call = call;
  }

  public TypedCall<T> onDistinct() {
    return new TypedCall<>(call.onDistinct(), type());
  }

  public TypedCall<T> where(Typed<Boolean> condition) {
    return new TypedCall<>(call.where(condition.term()), type());
  }

  public TypedCall<T> over(Over window) {
    return new TypedCall<>(call.over(window), type());
  }
}
