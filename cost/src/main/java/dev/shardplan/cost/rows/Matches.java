package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.cost.rows.guesses.Guess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** What a left row finds in the right input of an outer, semi, anti or mark join. */
final class Matches {
  private static final long BOTH = 0b11;

  /**
   * @param mean how many matches a left row has
   * @param any how likely it is to have one
   */
  record Found(double mean, double any) {}

  private final JoinBlock block;
  private final RelationEstimate product;
  private final KeyOverlap.Cache overlaps;
  private final Guess guess;
  private final Consumer<String> assumptions;
  private final Set<Column> own;
  private final double rows;

  Matches(
      JoinBlock block,
      int member,
      RelationEstimate product,
      KeyOverlap.Cache overlaps,
      Guess guess,
      Consumer<String> assumptions) {
    this.block = block;
    this.product = product;
    this.overlaps = overlaps;
    this.guess = guess;
    this.assumptions = assumptions;
    own = block.members().get(member).node().columns();
    rows = block.members().get(member).estimate().rows();
  }

  /** A join that has keys only within an OR finds what its branches do, each as a join. */
  Found on(Expression condition) {
    List<Expression> conjuncts = Junction.conjuncts(condition);
    Optional<Expression> or =
        Iterables.any(conjuncts, this::isKey)
            ? Optional.empty()
            : conjuncts.stream().filter(this::hasKeyInBranch).findFirst();
    if (or.isEmpty()) {
      return onAll(conjuncts);
    }
    List<Expression> others = keepIf(conjuncts, conjunct -> !conjunct.equals(or.get()));
    double mean = 0;
    double any = 0;
    for (Expression branch : Junction.disjuncts(or.get())) {
      Found found = onAll(concat(others, Junction.conjuncts(branch)));
      mean += found.mean * (1 - mean / rows);
      any += found.any * (1 - any);
    }
    return new Found(mean, any);
  }

  private boolean hasKeyInBranch(Expression conjunct) {
    return Iterables.any(
        Junction.disjuncts(conjunct),
        branch -> Iterables.any(Junction.conjuncts(branch), this::isKey));
  }

  private Found onAll(List<Expression> conjuncts) {
    List<List<Expression>> keys = new ArrayList<>();
    List<ColumnEstimate> leftKeys = new ArrayList<>();
    List<ColumnEstimate> rightKeys = new ArrayList<>();
    List<Double> domains = new ArrayList<>();
    List<Expression> ofLeftRow = new ArrayList<>();
    List<Expression> ofPairs = new ArrayList<>();
    double leftPresent = 1;
    double rightValues = 1;
    boolean isNullSafe = false;
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof Comparison equality && isKey(equality)) {
        Comparison key = equality.left().readsAny(own) ? equality.mirrored() : equality;
        ColumnEstimate left = ExpressionEstimates.of(key.left(), product);
        ColumnEstimate right = ExpressionEstimates.of(key.right(), product);
        keys.add(key.operands());
        leftKeys.add(left);
        rightKeys.add(right);
        domains.add(Collections.max(Selectivity.keyDomains(List.of(left, right), assumptions)));
        leftPresent *= equality.comparator().isNullSafe() ? 1 : left.present();
        isNullSafe |= equality.comparator().isNullSafe();
        rightValues *= Math.max(1, right.distinct());
      } else {
        (conjunct.readsAny(own) || conjunct.isVolatile() ? ofPairs : ofLeftRow).add(conjunct);
      }
    }
    Selectivity selectivity =
        new Selectivity(
            product, assumptions, new Bands(block, product, keys, assumptions), overlaps);
    double residual = selectivity.ofAll(ofPairs);
    double domain =
        Math.max(
            KeySelectivity.jointDomain(leftKeys, domains),
            KeySelectivity.jointDomain(rightKeys, domains));
    rightValues = Math.min(rightValues, Math.min(rows, domain));
    double mean = leftPresent * rows / domain * residual;
    double any =
        leftPresent
            * rightValues
            / domain
            * -Math.expm1(rows / rightValues * Math.log1p(-residual));
    if (leftKeys.size() == 1 && !isNullSafe) {
      EqualColumns pair =
          new EqualColumns(
              BOTH,
              List.of(leftKeys.get(0), rightKeys.get(0)),
              List.of(),
              overlaps,
              guess,
              assumptions);
      mean = pair.among(BOTH) * rows * residual;
      any = Math.min(Math.min(leftPresent, mean), any * pair.guessedLift(BOTH));
    }
    // A row that fails a test of its own finds nothing, however many rows it is tried with.
    double asking = selectivity.ofAll(ofLeftRow);
    return new Found(mean * asking, any * asking);
  }

  private boolean isKey(Expression conjunct) {
    if (!(conjunct instanceof Comparison equality) || !equality.isEquality()) {
      return false;
    }
    Expression inner = equality.left().readsAny(own) ? equality.left() : equality.right();
    Expression outer = inner == equality.left() ? equality.right() : equality.left();
    return inner.readsAny(own)
        && inner.readsOnly(own)
        && !outer.readsAny(own)
        && !outer.columns().isEmpty();
  }
}
