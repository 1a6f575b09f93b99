package dev.shardplan.algebra;

/** A query uses a feature that Shardplan does not have. */
public final class UnsupportedQueryException extends InvalidQueryException {
  private static final long serialVersionUID = 1;

  public UnsupportedQueryException(String feature) {
    super(feature + " is not supported");
  }
}
