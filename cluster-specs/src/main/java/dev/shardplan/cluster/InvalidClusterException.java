package dev.shardplan.cluster;

import dev.shardplan.algebra.InvalidInputException;

/** A cluster state that cannot be read. The message names the JSON path or the line. */
public final class InvalidClusterException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  public InvalidClusterException(String problem) {
    super(problem);
  }
}
