package dev.shardplan.embedded;

import dev.shardplan.algebra.InvalidInputException;

/** A row breaks what the cluster state promises: its column's type, NOT NULL, or its shard. */
public final class InvalidDataException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  InvalidDataException(String problem) {
    super(problem);
  }
}
