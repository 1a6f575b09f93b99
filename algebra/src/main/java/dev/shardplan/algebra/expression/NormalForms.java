package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Junction.Connective;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Negation, conjunctive and disjunctive normal form. De Morgan's laws, distribution and absorption
 * all hold under three-valued logic, so each form has the value of the original on every row, NULL
 * included. The law of the excluded middle does not hold, and is not used.
 *
 * <p>Distribution can be exponential, so it stops at a size limit and leaves the part that would
 * pass the limit factored. A part with a volatile call stays factored too, so that the call is
 * neither repeated nor lost, as does one that can fail, so that it keeps its guards.
 */
public final class NormalForms {
  /** The most atoms that distribution may produce, unless the caller says otherwise. */
  public static final int DEFAULT_LIMIT = 1024;

  private NormalForms() {}

  /** Pushes every NOT down to an atom. The result is no larger than twice the predicate. */
  public static Expression nnf(Expression predicate) {
    if (predicate instanceof Not not) {
      return negate(not.operand());
    }
    return predicate instanceof Junction ? predicate.mapOperands(NormalForms::nnf) : predicate;
  }

  /** The negation of the predicate, in negation normal form. */
  public static Expression negate(Expression predicate) {
    if (predicate instanceof Not not) {
      return nnf(not.operand());
    }
    if (predicate instanceof Junction junction) {
      return junction.connective().dual().of(mapAll(junction.operands(), NormalForms::negate));
    }
    if (predicate instanceof Comparison comparison) {
      return new Comparison(
          comparison.comparator().negated(), comparison.left(), comparison.right());
    }
    if (predicate instanceof Literal literal) {
      return literal.value() instanceof Boolean truth ? Literal.of(!truth) : Literal.UNKNOWN;
    }
    return new Not(predicate);
  }

  /** An AND of ORs, as far as {@link #DEFAULT_LIMIT} allows. */
  public static Expression cnf(Expression predicate) {
    return cnf(predicate, DEFAULT_LIMIT);
  }

  public static Expression cnf(Expression predicate, int limit) {
    return distribute(predicate, Connective.AND, limit);
  }

  /** An OR of ANDs, as far as {@link #DEFAULT_LIMIT} allows. */
  public static Expression dnf(Expression predicate) {
    return dnf(predicate, DEFAULT_LIMIT);
  }

  public static Expression dnf(Expression predicate, int limit) {
    return distribute(predicate, Connective.OR, limit);
  }

  private static Expression distribute(Expression predicate, Connective outer, int limit) {
    List<Expression> parts = new ArrayList<>();
    long room = limit;
    for (Expression part : outer.split(nnf(predicate))) {
      List<List<Expression>> clauses = part.isMovable() ? clauses(part, outer, room) : null;
      if (clauses == null) {
        parts.add(part);
      } else {
        room -= atoms(clauses);
        clauses.forEach(clause -> parts.add(outer.dual().of(ImmutableSet.copyOf(clause))));
      }
    }
    return outer.of(parts);
  }

  /**
   * The clauses of the normal form, or null if they would hold more atoms than there is room for.
   */
  private static @Nullable List<List<Expression>> clauses(
      Expression predicate, Connective outer, long room) {
    if (!(predicate instanceof Junction junction)) {
      return Arrays.asList(ImmutableList.of(predicate));
    }
    boolean appends = junction.connective() == outer;
    List<List<Expression>> clauses = new ArrayList<>();
    if (!appends) {
      clauses.add(ImmutableList.of());
    }
    long atoms = 0;
    for (Expression operand : junction.operands()) {
      List<List<Expression>> more = clauses(operand, outer, room);
      if (more == null) {
        return null;
      }
      atoms = appends ? atoms + atoms(more) : atoms * more.size() + atoms(more) * clauses.size();
      if (atoms > room) {
        return null;
      }
      if (appends) {
        clauses.addAll(more);
      } else {
        clauses = product(clauses, more);
      }
    }
    return clauses;
  }

  private static List<List<Expression>> product(
      List<List<Expression>> left, List<List<Expression>> right) {
    List<List<Expression>> product = new ArrayList<>();
    for (List<Expression> first : left) {
      for (List<Expression> second : right) {
        product.add(concat(first, second));
      }
    }
    return product;
  }

  private static long atoms(List<List<Expression>> clauses) {
    return clauses.stream().mapToLong(List::size).sum();
  }
}
