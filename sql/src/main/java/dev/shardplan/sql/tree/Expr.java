package dev.shardplan.sql.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression. Parentheses leave no trace. */
public sealed interface Expr {
  Place place();

  <R> R accept(Visitor<R> visitor);

  /** Does something with each kind, so that none can be overlooked. */
  interface Visitor<R> {
    R constant(Constant constant);

    R numeral(Numeral numeral);

    R parameter(Parameter parameter);

    R defaultValue(Default defaultValue);

    R reference(Reference reference);

    R star(Star star);

    R clock(Clock clock);

    R operation(Operation operation);

    R junction(Junction junction);

    R not(Not not);

    R is(Is is);

    R between(Between between);

    R inList(InList inList);

    R quantified(Quantified quantified);

    R caseWhen(Case caseWhen);

    R cast(Cast cast);

    R collate(Collate collate);

    R call(Call call);

    R row(Row row);

    R subquery(Subquery subquery);

    R exists(Exists exists);

    R arrayOf(ArrayOf arrayOf);
  }

  /** Text, a truth value, NULL, or a whole number that the syntax implies. */
  record Constant(Place place, @Nullable Object value) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.constant(this);
    }
  }

  /** A number as it is written, with its sign. */
  record Numeral(Place place, String text) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.numeral(this);
    }
  }

  /** {@code $1} and the first {@code ?} are both named 1. */
  record Parameter(Place place, String name) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.parameter(this);
    }
  }

  /** DEFAULT, as a whole value of a write. */
  record Default(Place place) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.defaultValue(this);
    }
  }

  /** A column, a field of one, or the whole row of a table. */
  record Reference(Place place, List<Name> path) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.reference(this);
    }
  }

  /** All columns of a table or, with no name, of all tables. */
  record Star(Place place, List<Name> table) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.star(this);
    }
  }

  /** {@code CURRENT_DATE} and its like, perhaps with a precision such as {@code (3)}. */
  record Clock(Place place, String name, String precision) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.clock(this);
    }
  }

  /** An operator on one or two operands. LIKE is {@code ~~}, as in PostgreSQL. */
  record Operation(Place place, String operator, List<Expr> operands) implements Expr {
    public static final String DISTINCT = "IS DISTINCT FROM";

    /** Gives a pattern its escape character. */
    public static final String ESCAPE = "ESCAPE";

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.operation(this);
    }
  }

  /** An AND or an OR of any length. */
  record Junction(Place place, boolean isAnd, List<Expr> operands) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.junction(this);
    }
  }

  /** Also the NOT within a test, as in {@code NOT IN}. */
  record Not(Place place, Expr operand) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.not(this);
    }
  }

  /** As in {@code a IS NOT TRUE}. */
  record Is(Place place, Expr operand, boolean isNegated, Value value) implements Expr {
    /** What is tested for. */
    public enum Value {
      NULL,
      TRUE,
      FALSE,
      UNKNOWN
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.is(this);
    }
  }

  /** A symmetric one takes its bounds in either order. */
  record Between(Place place, Expr operand, boolean isSymmetric, Expr low, Expr high)
      implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.between(this);
    }
  }

  /** IN before values, rather than a subquery. */
  record InList(Place place, Expr operand, List<Expr> items) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.inList(this);
    }
  }

  /** A test against ANY or ALL of a subquery's rows, or of an array's elements. */
  record Quantified(Place place, Expr operand, String operator, boolean isAll, Expr set)
      implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.quantified(this);
    }
  }

  /** With a subject, the tests are values to compare it with. */
  record Case(
      Place place,
      @Nullable Expr subject,
      List<Expr> tests,
      List<Expr> results,
      @Nullable Expr otherwise)
      implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.caseWhen(this);
    }
  }

  /** Also {@code a::type}, and a text after its type. */
  record Cast(Place place, Expr operand, TypeName type) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.cast(this);
    }
  }

  /** As in {@code a COLLATE "C"}. */
  record Collate(Place place, Expr operand, List<Name> collation) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.collate(this);
    }
  }

  /** A call, or a form that stands for one, such as {@code a[1]} or {@code TRIM(a FROM b)}. */
  record Call(
      Place place,
      List<Name> function,
      List<Expr> arguments,
      boolean isDistinct,
      List<SortItem> order,
      List<SortItem> withinGroup,
      @Nullable Expr filter,
      @Nullable Window over)
      implements Expr {
    /** Whether it has nothing but arguments. */
    public boolean isPlain() {
      return !isDistinct
          && order.isEmpty()
          && withinGroup.isEmpty()
          && filter == null
          && over == null;
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.call(this);
    }
  }

  /** {@code ROW(a)}, or several values in parentheses. */
  record Row(Place place, List<Expr> items) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.row(this);
    }
  }

  /** A query in parentheses. */
  record Subquery(Place place, Query query) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.subquery(this);
    }
  }

  /** Whether a query has a row. */
  record Exists(Place place, Query query) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.exists(this);
    }
  }

  /** As in {@code ARRAY(SELECT a FROM t)}. */
  record ArrayOf(Place place, Query query) implements Expr {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.arrayOf(this);
    }
  }
}
