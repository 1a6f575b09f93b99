package dev.shardplan.algebra;

import org.jspecify.annotations.Nullable;

/** The root of every error that Shardplan reports on purpose. */
public class ShardplanException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ShardplanException(String message) {
    super(message);
  }

  public ShardplanException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
