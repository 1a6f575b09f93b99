package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A column of some operator. It is equal only to itself; its name is just for people. */
public final class Column extends Expression {
  private final @Nullable String qualifier;
  private final String name;

  public Column(@Nullable String qualifier, String name, Type type) {
    // A drawn number is a cheaper hash than the identity hash, and no order depends on it.
    super(type, ThreadLocalRandom.current().nextInt(), ImmutableList.of());
    this.qualifier = qualifier;
    this.name = name;
  }

  public Column(String name, Type type) {
    this(null, name, type);
  }

  public String name() {
    return name;
  }

  /** The table or alias that the column came from, if any. */
  public @Nullable String qualifier() {
    return qualifier;
  }

  /** Another column of the same name and type. */
  public Column copy() {
    return new Column(qualifier, name, type());
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return this;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.column(this);
  }
}
