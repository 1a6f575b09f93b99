package dev.shardplan.algebra.builder;

import com.google.common.base.Suppliers;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Inner joins that follow one another, which become one operator only when that is needed. A run
 * shares its log with the runs that it grew from, so joining n tables one by one takes n steps, not
 * n squared.
 */
final class JoinRun {
  /** Only ever appended to, under its own lock. */
  private static final class Log {
    final List<LogicalNode> inputs = new ArrayList<>();
    final List<Expression> conditions = new ArrayList<>();

    /** The first input that has each leaf. */
    final Map<LogicalNode, Integer> leaves = new HashMap<>();

    void add(LogicalNode input, Expression condition) {
      Joins.leavesOf(input).forEach(leaf -> leaves.putIfAbsent(leaf, inputs.size()));
      inputs.add(input);
      conditions.add(condition);
    }
  }

  private final Log log;
  private final int size;
  private final Supplier<LogicalNode> node = Suppliers.memoize(this::build);

  private JoinRun(Log log) {
    this.log = log;
    this.size = log.inputs.size();
  }

  static JoinRun startingAt(LogicalNode first) {
    Log log = new Log();
    log.add(first, Literal.TRUE);
    return new JoinRun(log);
  }

  /** This run joined with one more input, on a condition that is movable. */
  JoinRun then(LogicalNode input, Expression condition) {
    synchronized (log) {
      Log own = log;
      if (size < log.inputs.size()) {
        own = new Log();
        for (int i = 0; i < size; i++) {
          own.add(log.inputs.get(i), log.conditions.get(i));
        }
      }
      // Each input's own conditions come before those of its join, as if they were joined one by
      // one.
      if (input instanceof InnerJoin join && join.condition().isMovable()) {
        for (LogicalNode part : join.inputs()) {
          own.add(part, Literal.TRUE);
        }
        own.conditions.set(own.conditions.size() - 1, Junction.and(join.condition(), condition));
      } else {
        own.add(input, condition);
      }
      return new JoinRun(own);
    }
  }

  boolean hasLeaf(LogicalNode leaf) {
    synchronized (log) {
      return log.leaves.getOrDefault(leaf, size) < size;
    }
  }

  LogicalNode node() {
    return node.get();
  }

  private LogicalNode build() {
    synchronized (log) {
      return InnerJoin.of(log.inputs.subList(0, size), log.conditions.subList(0, size));
    }
  }
}
