package dev.shardplan.spark;

import dev.shardplan.algebra.expression.FunctionDefinition;
import java.io.Serializable;
import java.util.List;

/**
 * Makes a user's own functions. It is sent to each executor and called there, so the functions
 * themselves need not be serializable. A reference to a static method will do.
 */
@FunctionalInterface
public interface UserFunctions extends Serializable {
  List<? extends FunctionDefinition> get();
}
