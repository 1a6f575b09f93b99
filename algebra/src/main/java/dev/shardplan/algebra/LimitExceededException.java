package dev.shardplan.algebra;

/** A query is larger or deeper than {@link Limits} allow. */
public final class LimitExceededException extends InvalidQueryException {
  private static final long serialVersionUID = 1;

  public LimitExceededException(String problem) {
    super(problem);
  }
}
