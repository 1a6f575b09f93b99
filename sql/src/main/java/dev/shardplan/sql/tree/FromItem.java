package dev.shardplan.sql.tree;

import dev.shardplan.algebra.builder.JoinType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a FROM clause reads. */
public sealed interface FromItem {
  Place place();

  <R> R accept(Visitor<R> visitor);

  /** Does something with each kind, so that none can be overlooked. */
  interface Visitor<R> {
    R table(Table table);

    R function(Function function);

    R derived(Derived derived);

    R aliased(Aliased aliased);

    R joined(Joined joined);
  }

  /** A table, a view or a common table expression. */
  record Table(Place place, List<Name> path) implements FromItem {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.table(this);
    }
  }

  /** A table function, which may read the items before it. */
  record Function(Place place, List<Name> path, List<Expr> arguments, boolean withOrdinality)
      implements FromItem {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.function(this);
    }
  }

  /** A subquery. */
  record Derived(Place place, Query query, boolean isLateral) implements FromItem {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.derived(this);
    }
  }

  /** An item under a name, perhaps with names for its first columns. */
  record Aliased(Place place, FromItem item, Name alias, List<Name> columns) implements FromItem {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.aliased(this);
    }
  }

  /** Joins from left to right. */
  record Joined(Place place, FromItem first, List<Join> joins) implements FromItem {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.joined(this);
    }
  }

  /** A join to what stands before it. With neither ON nor USING it is natural. */
  record Join(
      Place place, JoinType type, FromItem right, @Nullable Expr on, @Nullable List<Name> using) {}
}
