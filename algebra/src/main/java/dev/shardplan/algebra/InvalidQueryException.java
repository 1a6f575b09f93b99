package dev.shardplan.algebra;

/** A query that has no meaning, in whichever form it was written. */
public class InvalidQueryException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  public InvalidQueryException(String problem) {
    super(problem);
  }
}
