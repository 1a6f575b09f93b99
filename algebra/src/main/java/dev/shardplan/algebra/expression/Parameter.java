package dev.shardplan.algebra.expression;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * A value that is given after planning. It takes its type from each place where it is used, as a
 * text constant does.
 */
public final class Parameter extends Expression {
  /**
   * The instant at which a statement starts. It needs no value, since binding reads the clock. No
   * query can give a parameter of its own this name.
   */
  public static final Parameter CLOCK = new Parameter("now()", Type.TIMESTAMPTZ);

  private final String name;

  /** The name of {@code $1}, and of the first {@code ?}, is 1. */
  public Parameter(String name, Type type) {
    super(type, name, ImmutableList.of());
    this.name = name;
  }

  /** One whose use has yet to decide its type. */
  public static Parameter named(String name) {
    return new Parameter(name, Type.VARCHAR);
  }

  public String name() {
    return name;
  }

  public boolean isClock() {
    return name.equals(CLOCK.name);
  }

  /** As a query writes it. */
  public static String spelt(String name) {
    if (name.equals(CLOCK.name)) {
      return name;
    }
    return (CharMatcher.inRange('0', '9').matchesAllOf(name) ? "$" : ":") + name;
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return this;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.parameter(this);
  }
}
