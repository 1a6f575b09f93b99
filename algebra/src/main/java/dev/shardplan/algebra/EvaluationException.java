package dev.shardplan.algebra;

/** An expression has no value on some row: a division by zero, an overflow, a failed cast. */
public final class EvaluationException extends ShardplanException {
  private static final long serialVersionUID = 1;

  public EvaluationException(String message) {
    super(message);
  }
}
