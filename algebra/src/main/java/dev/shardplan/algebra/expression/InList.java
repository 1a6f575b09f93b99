package dev.shardplan.algebra.expression;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.type.Type;
import java.util.Collection;
import java.util.List;

/** Tests a value against constants, none of them NULL. The list is data, so no pass walks it. */
public final class InList extends Expression {
  private final ImmutableList<Literal> items;

  public InList(Expression operand, Collection<Literal> items) {
    this(operand, ImmutableSet.copyOf(items).asList());
  }

  private InList(Expression operand, ImmutableList<Literal> items) {
    super(Type.BOOLEAN, items, ImmutableList.of(operand));
    checkArgument(!items.isEmpty(), "an empty IN list");
    this.items = items;
  }

  public Expression operand() {
    return operands().get(0);
  }

  public ImmutableList<Literal> items() {
    return items;
  }

  public ImmutableList<Object> values() {
    return mapAll(items, item -> requireNonNull(item.value()));
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new InList(replacements.get(0), items);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.inList(this);
  }
}
