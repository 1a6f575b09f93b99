package dev.shardplan.sql.tree;

import dev.shardplan.algebra.logical.SetOperation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query with the clauses that can stand around any kind.
 *
 * @param count that of LIMIT or FETCH
 */
public record Query(
    Place place,
    List<Named> with,
    Body body,
    List<SortItem> order,
    @Nullable Expr offset,
    @Nullable Expr count,
    boolean withTies)
    implements ParsedStatement.Body {
  public static Query of(Place place, Body body) {
    return new Query(place, List.of(), body, List.of(), null, null, false);
  }

  /** Whether no clause stands around the body. */
  public boolean isBare() {
    return with.isEmpty() && order.isEmpty() && offset == null && count == null;
  }

  /** This query after a WITH. */
  public Query under(List<Named> named) {
    return with.isEmpty()
        ? new Query(place, named, body, order, offset, count, withTies)
        : of(place, new Nested(this)).under(named);
  }

  /** A common table expression. */
  public record Named(
      Place place, Name name, List<Name> columns, Query query, boolean mayRecurse) {}

  /** What gives a query's rows. */
  public sealed interface Body permits Select, Values, Combination, Nested {
    <R> R accept(Visitor<R> visitor);
  }

  /** Does something with each kind of body. */
  public interface Visitor<R> {
    R select(Select select);

    R values(Values values);

    R combination(Combination combination);

    R nested(Nested nested);
  }

  /** Rows that are written out. */
  public record Values(List<List<Expr>> rows) implements Body {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.values(this);
    }
  }

  /**
   * Set operations from left to right. An intersection binds more tightly, and so is an operand.
   */
  public record Combination(Query first, List<Operation> operations) implements Body {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.combination(this);
    }
  }

  /** A set operation with what stands before it. */
  public record Operation(SetOperation.Kind kind, boolean all, Query right) {}

  /** A query in parentheses that has a clause of its own which the one around it has too. */
  public record Nested(Query query) implements Body {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.nested(this);
    }
  }
}
