package dev.shardplan.algebra;

import java.util.Locale;
import java.util.function.Supplier;

/**
 * The limits on a query's size and nesting, which keep its planning within a stack of 1 MiB and a
 * heap of 512 MiB. See docs/limits.md.
 */
public enum Limits {
  SQL_CHARACTERS(10_000_000, "characters in one SQL text"),
  SQL_TOKENS(1_000_000, "words, constants and signs in one SQL text"),
  SQL_BRACKETS(200, "parentheses and CASEs inside one another"),
  NAME_PARTS(40, "parts in one name"),
  DIGITS(10_000, "digits in one number"),
  EXPRESSION_DEPTH(500, "levels of operators and calls in one expression"),
  EXPRESSION_SIZE(1_000_000, "operators and operands in one expression"),
  QUERY_DEPTH(100, "subqueries and views inside one another"),
  PLAN_DEPTH(1_024, "operators above one another"),
  COLUMNS(100_000, "columns in one select list"),
  GROUPING_SETS(4_096, "grouping sets in one GROUP BY"),
  COPIED_OPERATORS(
      20_000, "operators in the copies of a shared subquery that reads its enclosing query"),
  /** Bounds what doubles at each level of nesting, as views do that each read another twice. */
  STEPS(5_000_000, "steps to spell out its views, subqueries and columns");

  private final int most;
  private final String counted;

  Limits(int most, String counted) {
    this.most = most;
    this.counted = counted;
  }

  /** The greatest count that is allowed. */
  public int most() {
    return most;
  }

  /** Throws a {@link LimitExceededException} if the count is past this limit. */
  public void check(long count) {
    if (count > most) {
      throw new LimitExceededException(
          String.format(Locale.ROOT, "the query needs more than %,d %s", most, counted));
    }
  }

  /**
   * Does work that changes no shared state. Should a thread's stack be too small even for what the
   * limits allow, the query is refused likewise.
   */
  public static <T> T withinStack(Supplier<T> work) {
    try {
      return work.get();
    } catch (StackOverflowError e) {
      throw tooDeep();
    }
  }

  /** As {@link #withinStack}, for work that gives nothing. */
  public static void runWithinStack(Runnable work) {
    try {
      work.run();
    } catch (StackOverflowError e) {
      throw tooDeep();
    }
  }

  private static LimitExceededException tooDeep() {
    return new LimitExceededException(
        "the query is nested too deeply for this thread's stack; flatten it, or raise -Xss");
  }
}
