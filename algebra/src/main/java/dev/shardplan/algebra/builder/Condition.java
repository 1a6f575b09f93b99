package dev.shardplan.algebra.builder;

/** A typed term that is TRUE, FALSE or NULL. */
public final class Condition extends Typed<Boolean> {
  private static final JavaType<Boolean> TYPE = JavaType.of(Boolean.class);

  Condition(Term term) {
    super(term, TYPE);
  }

  public Condition and(Typed<Boolean> other) {
    return new Condition(term().and(other.term()));
  }

  public Condition or(Typed<Boolean> other) {
    return new Condition(term().or(other.term()));
  }

  public Condition negate() {
    return new Condition(Terms.not(term()));
  }
}
