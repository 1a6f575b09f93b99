package dev.shardplan.algebra.builder;

/** One term of an ORDER BY. */
public record Order(Term term, boolean descending, boolean nullsFirst) {
  public Order withNullsFirst() {
    return new Order(term, descending, true);
  }

  public Order withNullsLast() {
    return new Order(term, descending, false);
  }
}
