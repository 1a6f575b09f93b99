package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.Collection;
import java.util.Objects;

/**
 * A {@link Term} whose Java type the compiler knows, so that comparing text with a number does not
 * compile. It adds no rules of its own: the term inside is bound as any other. {@link TypedTerms}
 * has what only some types can do.
 */
public sealed class Typed<T> implements Operand permits Field, Condition, TypedCall {
  private final Term term;
  private final JavaType<T> type;

  Typed(Term term, JavaType<T> type) {
    this.term = term;
    this.type = type;
  }

  /** Any term as one of this class. That it is one is checked when the query is built. */
  public static <T> Typed<T> of(Class<T> javaClass, Operand value) {
    JavaType<T> type = JavaType.of(javaClass);
    return new Typed<>(value.term().map(type::checked), type);
  }

  @Override
  public final Term term() {
    return term;
  }

  public final Class<T> javaClass() {
    return type.javaClass();
  }

  public final Type sqlType() {
    return type.sqlType();
  }

  /** This value as the column that the field names. */
  public final Term as(Field<T> field) {
    return term.map(value -> Typing.convert(value, field.sqlType()))
        .as(field.table(), field.name());
  }

  public final Term as(String alias) {
    return term.as(alias);
  }

  public final <R> Typed<R> cast(Class<R> javaClass) {
    JavaType<R> target = JavaType.of(javaClass);
    return new Typed<>(term.cast(target.sqlType()), target);
  }

  public final Condition eq(T value) {
    return eq(constant(value));
  }

  public final Condition eq(Typed<T> other) {
    return new Condition(term.eq(other));
  }

  public final Condition neq(T value) {
    return neq(constant(value));
  }

  public final Condition neq(Typed<T> other) {
    return new Condition(term.neq(other));
  }

  public final Condition lt(T value) {
    return lt(constant(value));
  }

  public final Condition lt(Typed<T> other) {
    return new Condition(term.lt(other));
  }

  public final Condition lte(T value) {
    return lte(constant(value));
  }

  public final Condition lte(Typed<T> other) {
    return new Condition(term.lte(other));
  }

  public final Condition gt(T value) {
    return gt(constant(value));
  }

  public final Condition gt(Typed<T> other) {
    return new Condition(term.gt(other));
  }

  public final Condition gte(T value) {
    return gte(constant(value));
  }

  public final Condition gte(Typed<T> other) {
    return new Condition(term.gte(other));
  }

  /** Equality under which NULL equals NULL, as in {@link Objects#equals}. */
  public final Condition isNotDistinctFrom(Typed<T> other) {
    return new Condition(term.isNotDistinctFrom(other));
  }

  public final Condition between(T low, T high) {
    return new Condition(term.between(constant(low), constant(high)));
  }

  public final Condition in(Collection<? extends T> values) {
    return new Condition(term.in(mapAll(values, type::literal)));
  }

  public final Condition isNull() {
    return new Condition(term.isNull());
  }

  public final Condition isNotNull() {
    return new Condition(term.isNotNull());
  }

  /** This value or, where it is NULL, another. */
  public final Typed<T> orElse(T value) {
    return orElse(constant(value));
  }

  public final Typed<T> orElse(Typed<T> other) {
    return new Typed<>(Terms.coalesce(term, other), type);
  }

  public final Order ascending() {
    return term.ascending();
  }

  public final Order descending() {
    return term.descending();
  }

  final JavaType<T> type() {
    return type;
  }

  final Typed<T> constant(T value) {
    return new Typed<>(Terms.of(type.literal(value)), type);
  }
}
