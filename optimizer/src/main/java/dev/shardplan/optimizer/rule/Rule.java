package dev.shardplan.optimizer.rule;

import dev.shardplan.algebra.logical.LogicalNode;
import java.util.List;

/**
 * A rewrite of the logical plan, ours or a user's. A <em>normalizing</em> rule always pays, and
 * rests on the schema alone. A <em>priced</em> one gives a variant of the query, which is planned
 * in full and kept only if it is cheaper. Either must keep the rows: only the shape of its result
 * is checked.
 *
 * <pre>{@code
 * optimizer.withRule(Rule.priced("read the summary", (node, context) -> ...));
 * }</pre>
 */
public interface Rule {
  /** The work of a rule; see {@link Rule#apply}. */
  @FunctionalInterface
  interface Body {
    LogicalNode apply(LogicalNode node, RuleContext context);
  }

  static Rule normalizing(String name, Body body) {
    return new NamedRule(name, false, false, body);
  }

  static Rule priced(String name, Body body) {
    return new NamedRule(name, true, false, body);
  }

  /** What a trace and an error call it. */
  String name();

  boolean isPriced();

  /**
   * An operator with the same rows, and all the columns that are {@linkplain RuleContext#neededOf
   * needed}. A rule that does not fire says so by giving back the very node. It should also keep as
   * they are the operators that it does not change, whose properties and plans are then used again.
   */
  LogicalNode apply(LogicalNode node, RuleContext context);

  /**
   * Whether it gets only the root, and walks down itself. Else it gets each operator, from the
   * leaves up.
   */
  default boolean startsAtRoot() {
    return false;
  }

  /** This rule, as one that {@linkplain #startsAtRoot starts at the root}. */
  default Rule atRoot() {
    return new NamedRule(name(), isPriced(), true, this::apply);
  }

  /**
   * The parts of a priced rule's work on a query that are to be priced apart, one after the other.
   */
  default List<Rule> choicesIn(LogicalNode query) {
    return List.of(this);
  }
}
