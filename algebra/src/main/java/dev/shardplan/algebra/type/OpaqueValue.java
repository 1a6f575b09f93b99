package dev.shardplan.algebra.type;

/**
 * A value of another system's type, as that system prints it. It can be carried, but only that
 * system knows which values equal it.
 */
public record OpaqueValue(String typeName, String text) {
  @Override
  public String toString() {
    return text;
  }
}
