package dev.shardplan.algebra.builder;

/** A foreign key, declared once by {@link Field#references} and joined on wherever it is needed. */
public final class Reference {
  private final Condition condition;

  Reference(Condition condition) {
    this.condition = condition;
  }

  /** The key of this one's fields and the other's. */
  public Reference and(Reference other) {
    return new Reference(condition.and(other.condition));
  }

  Term term() {
    return condition.term();
  }
}
