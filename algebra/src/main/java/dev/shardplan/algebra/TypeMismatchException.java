package dev.shardplan.algebra;

/** A query applies an operation to types that it does not take. */
public final class TypeMismatchException extends InvalidQueryException {
  private static final long serialVersionUID = 1;

  public TypeMismatchException(String problem) {
    super(problem);
  }
}
