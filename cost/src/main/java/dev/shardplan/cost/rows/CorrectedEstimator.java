package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Puts counted rows in the place of another estimator's estimates. */
record CorrectedEstimator(
    RowEstimator estimator, ImmutableMap<ImmutableSortedSet<String>, Long> counts)
    implements RowEstimator {
  /** The estimate of a sub-join was so many times too low. */
  private record Correction(long members, double factor) {}

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    RelationEstimate estimate = estimator.estimate(node, inputs, assumptions);
    Long rows = counts.get(Derivation.of(node).sentences());
    return rows == null ? estimate : counted(estimate, RelationEstimate.bounded((double) rows));
  }

  private static RelationEstimate counted(RelationEstimate estimate, double rows) {
    return new RelationEstimate(
        rows,
        ImmutableMap.copyOf(
            Maps.transformValues(
                estimate.columns(),
                column -> column.withDistinct(Math.min(column.distinct(), rows)))),
        false,
        estimate.sample());
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    JoinEstimates estimates = estimator.estimate(block, assumptions);
    Correction[] corrections = corrections(block, estimates).toArray(new Correction[0]);
    return new JoinEstimates() {
      /** A sub-join inherits the errors of the largest counted ones that it is made of. */
      @Override
      public double rows(long members) {
        double rows = estimates.rows(members);
        long left = members;
        for (Correction correction : corrections) {
          if ((correction.members & ~left) == 0) {
            rows *= correction.factor;
            left &= ~correction.members;
          }
        }
        return left == members || Double.isInfinite(rows) ? rows : RelationEstimate.bounded(rows);
      }

      @Override
      public RelationEstimate whole() {
        return corrections.length > 0 && corrections[0].members == block.all()
            ? counted(estimates.whole(), rows(block.all()))
            : estimates.whole().withRows(rows(block.all()));
      }
    };
  }

  /** The largest first. */
  private List<Correction> corrections(JoinBlock block, JoinEstimates estimates) {
    // What each member adds to a sub-join: itself or, if it is attached, its join.
    List<Derivation> added =
        mapAll(
            block.members(),
            member -> {
              Derivation own = Derivation.of(member.node());
              Join join = member.attachment();
              return join == null
                  ? own
                  : Derivation.NOTHING.join(
                      join.kind(), own, List.of(join.condition(), join.test()));
            });
    List<Set<String>> signs =
        mapAll(added, member -> member.facts().isEmpty() ? member.sentences() : member.facts());
    List<Correction> corrections = new ArrayList<>();
    counts.forEach(
        (sentences, rows) -> {
          long members = 0;
          for (int i = 0; i < signs.size(); i++) {
            members |= sentences.containsAll(signs.get(i)) ? 1L << i : 0;
          }
          if (Long.bitCount(members) > 1
              && derive(block, added, members).sentences().equals(sentences)
              && Double.isFinite(estimates.rows(members))) {
            corrections.add(
                new Correction(members, Math.max(1, rows) / Math.max(1, estimates.rows(members))));
          }
        });
    corrections.sort(Comparator.comparingInt(correction -> -Long.bitCount(correction.members)));
    return corrections;
  }

  private static Derivation derive(JoinBlock block, List<Derivation> added, long members) {
    Derivation derivation = Derivation.NOTHING;
    for (long rest = members; rest != 0; rest &= rest - 1) {
      derivation = derivation.and(added.get(Long.numberOfTrailingZeros(rest)));
    }
    for (List<Column> equal : block.equalColumns()) {
      List<Column> present = keepIf(equal, column -> (block.membersOf(column) & members) != 0);
      derivation =
          derivation.where(
              present.stream()
                  .skip(1)
                  .map(column -> Comparison.equal(present.get(0), column))
                  .toList());
    }
    return derivation.where(
        keepIf(block.predicates(), predicate -> (block.membersOf(predicate) & ~members) == 0));
  }
}
