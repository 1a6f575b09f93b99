package dev.shardplan.optimizer.search;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Plan;

/**
 * How a plan was found.
 *
 * @param rewrites the rules that always pay and changed the query, in the order of their first
 *     change
 * @param variants the forms of the query that were planned in full, in that order
 * @param searches the blocks of joins that were ordered, those of losing variants included
 */
public record Trace(
    Plan plan,
    ImmutableList<String> rewrites,
    ImmutableList<Variant> variants,
    ImmutableList<JoinSearch> searches) {
  /**
   * One form of the query.
   *
   * @param name the priced rewrite that gave it
   * @param seconds the cost of its best plan
   * @param isKept whether it was cheaper than the form that it was made from
   */
  public record Variant(String name, double seconds, boolean isKept) {}

  /**
   * The size of the search in one block of joins.
   *
   * @param subJoins the sets of two or more relations that were planned
   * @param pairs the joins of two sets that were priced
   */
  public record JoinSearch(int relations, Method method, int subJoins, long pairs) {}

  /** How a block's order was chosen. The movement of rows is the best for the orders tried. */
  public enum Method {
    /** Among all orders. */
    EXACT,
    /** Among the trees over a few good sequences of the relations. */
    LINEARIZED,
    /** Greedily, with parts of the tree searched again. */
    GREEDY
  }
}
