package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMultiset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The structure of a subplan: its tables, inner joins and groupings, without its filters and
 * computed columns, and in any order of a join's inputs. Names play no part. A subplan with any
 * other operator is like no other.
 */
public final class Fingerprint {
  private final Object operator;
  private final ImmutableMultiset<Fingerprint> inputs;
  private final int size;
  private final int hash;

  private Fingerprint(Object operator, List<LogicalNode> below) {
    this.operator = operator;
    this.inputs =
        ImmutableMultiset.copyOf(mapAll(below, input -> input.properties().fingerprint()));
    this.size = 1 + inputs.stream().mapToInt(Fingerprint::size).sum();
    this.hash = 31 * operator.hashCode() + inputs.hashCode();
  }

  static Fingerprint of(LogicalNode node) {
    if (node instanceof Filter || node instanceof Project) {
      return node.input().properties().fingerprint();
    }
    if (node instanceof Aggregate aggregate) {
      return new Fingerprint(aggregate.keys().size(), node.inputs());
    }
    return node instanceof InnerJoin
        ? new Fingerprint(JoinKind.INNER, node.inputs())
        : new Fingerprint(node instanceof Scan scan ? scan.table() : node, List.of());
  }

  /** The number of its tables, joins and groupings. */
  public int size() {
    return size;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fingerprint that
        && hash == that.hash
        && operator.equals(that.operator)
        && inputs.equals(that.inputs);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
