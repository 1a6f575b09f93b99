package dev.shardplan.catalyst.trees;

/** Says why a region stays as Spark planned it. Unlike a failure, it is foreseen. */
public final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Declined(String reason) {
    super(reason, null, false, false);
  }
}
