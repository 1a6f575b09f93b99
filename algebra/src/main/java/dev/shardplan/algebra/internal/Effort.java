package dev.shardplan.algebra.internal;

import dev.shardplan.algebra.Limits;
import java.util.function.Supplier;

/**
 * How deep a thread is in building one query, and how much it has built. Front ends, terms and
 * views call each other through users' own lambdas, so the thread is all that they share.
 */
public final class Effort {
  /** What a subquery or a view costs by itself, where a term costs 1. */
  private static final int STEPS_OF_A_QUERY = 500;

  private static final ThreadLocal<Effort> CURRENT = ThreadLocal.withInitial(Effort::new);

  private int queries;
  private int terms;
  private long steps;

  private Effort() {}

  public static Effort current() {
    return CURRENT.get();
  }

  /** Builds a query, which may stand inside another. */
  public static <T> T onQuery(Supplier<T> building) {
    Effort effort = current();
    Limits.QUERY_DEPTH.check(effort.queries);
    effort.spend(STEPS_OF_A_QUERY);
    effort.queries++;
    try {
      return effort.queries == 1 ? Limits.withinStack(building) : building.get();
    } finally {
      effort.queries--;
    }
  }

  /**
   * Starts on a term, which {@link #leaveTerm} must end. A lambda would double the stack that deep
   * terms need.
   */
  public void enterTerm() {
    Limits.EXPRESSION_DEPTH.check(terms + 1L);
    spend(1);
    terms++;
  }

  public void leaveTerm() {
    terms--;
  }

  /** Counts work toward the outermost query or term; outside any, the count starts anew. */
  public void spend(long more) {
    steps = queries + terms == 0 ? more : steps + more;
    Limits.STEPS.check(steps);
  }
}
