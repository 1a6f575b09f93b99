package dev.shardplan.algebra;

/** A query names a table, column, function or type that does not exist. */
public final class UnknownNameException extends InvalidQueryException {
  private static final long serialVersionUID = 1;

  public UnknownNameException(String what, String name, Iterable<String> known) {
    super(Names.unknown(what, name, known));
  }
}
