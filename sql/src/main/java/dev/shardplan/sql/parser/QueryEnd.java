package dev.shardplan.sql.parser;

import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Query;
import dev.shardplan.sql.tree.SortItem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the set operations and the clauses that follow a query's first operand. */
final class QueryEnd {
  private final List<Query.Operation> operations = new ArrayList<>();
  List<SortItem> order = List.of();
  @Nullable Expr offset;
  @Nullable Expr count;
  boolean withTies;

  void combine(SetOperation.Kind kind, boolean all, Query right) {
    operations.add(new Query.Operation(kind, all, right));
  }

  boolean isEmpty() {
    return operations.isEmpty() && order.isEmpty() && offset == null && count == null;
  }

  /** As in PostgreSQL, clauses after a parenthesis join those within it. */
  Query after(Query first) {
    if (isEmpty()) {
      return first;
    }
    Query inner = operations.isEmpty() ? first : combined(first);
    if ((!order.isEmpty() && !inner.order().isEmpty())
        || (offset != null && inner.offset() != null)
        || (count != null && inner.count() != null)) {
      inner = Query.of(inner.place(), new Query.Nested(inner));
    }
    return new Query(
        inner.place(),
        inner.with(),
        inner.body(),
        order.isEmpty() ? inner.order() : order,
        offset == null ? inner.offset() : offset,
        count == null ? inner.count() : count,
        withTies || inner.withTies());
  }

  private Query combined(Query first) {
    int end = endOfIntersections(0);
    Query left = of(first, operations.subList(0, end));
    List<Query.Operation> loose = new ArrayList<>();
    while (end < operations.size()) {
      Query.Operation next = operations.get(end);
      int start = end + 1;
      end = endOfIntersections(start);
      loose.add(
          new Query.Operation(
              next.kind(), next.all(), of(next.right(), operations.subList(start, end))));
    }
    return of(left, loose);
  }

  private int endOfIntersections(int start) {
    int end = start;
    while (end < operations.size()
        && operations.get(end).kind() == SetOperation.Kind.INTERSECTION) {
      end++;
    }
    return end;
  }

  private static Query of(Query first, List<Query.Operation> rest) {
    return rest.isEmpty() ? first : Query.of(first.place(), new Query.Combination(first, rest));
  }
}
