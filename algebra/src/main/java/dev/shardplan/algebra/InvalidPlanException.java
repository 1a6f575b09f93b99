package dev.shardplan.algebra;

/** A physical plan is malformed, or would not give the right rows on its cluster. */
public final class InvalidPlanException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  public InvalidPlanException(String problem) {
    super(problem);
  }
}
