package dev.shardplan.optimizer.physical;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Spread;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a join costs once its inputs have been brought together. */
final class JoinPrices {
  private JoinPrices() {}

  /** The shares of the machines that join the inputs: those of the larger, if its key is skewed. */
  static Spread busiest(
      Operator.Join join, List<Candidate> inputs, Origin.Join sides, Skews skews) {
    boolean isLeft = inputs.get(0).output().rows() >= inputs.get(1).output().rows();
    Candidate larger = inputs.get(isLeft ? 0 : 1);
    for (Operator.JoinKey equality : join.keys()) {
      Expression key = isLeft ? equality.left() : equality.right();
      if (isHashedOn(larger, key, skews)) {
        return skews
            .loadOf(larger.partitioning(), key, isLeft ? sides.left() : sides.right())
            .spread();
      }
    }
    return larger.spread();
  }

  static boolean isHashedOn(Candidate rows, Expression key, Skews skews) {
    List<ImmutableSet<Column>> parts = rows.distribution().keys();
    return parts.size() == 1
        && key instanceof Column column
        && !Collections.disjoint(parts.get(0), skews.classOf(column));
  }

  /**
   * The search builds on a copied side, so that is the only copy which a cost model is told of. Any
   * other is sorted or probed in full by each machine, as if all copies were divided among them.
   */
  static Price of(
      CostModel model, Operator.Join join, Spread on, @Nullable Side copied, double tried) {
    if (!join.sortedBy().isEmpty()) {
      return (in, out, meter) ->
          model.evaluate(
              on,
              in.get(0).output().rows() + in.get(1).output().rows() + out.rows(),
              Pricer.OPERATIONS_PER_SORTED_ROW,
              meter);
    }
    boolean isBuilt = copied == join.build() && join.algorithm() != Operator.JoinAlgorithm.MERGE;
    int copies =
        isBuilt || join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP
            ? 1
            : on.machines().size();
    boolean testsBloomFilter = join.isReduction() && join.keys().isEmpty();
    return (in, out, meter) -> {
      JoinShape shape = new JoinShape();
      for (Side side : List.of(Side.LEFT, Side.RIGHT)) {
        Output rows = side.of(in).output();
        (side == Side.LEFT ? shape.left() : shape.right())
            .set(
                rows.rows() * (side == copied ? copies : 1),
                rows.width(),
                side == copied && isBuilt);
      }
      shape.setOutputRows(out.rows());
      shape.setPairsTried(
          tried == 0 ? 0 : in.get(0).output().rows() * in.get(1).output().rows() * tried);
      return model.join(on, shape, join.algorithm(), join.build(), meter)
          + (testsBloomFilter
              ? model.evaluate(on, in.get(0).output().rows(), Pricer.OPERATIONS_PER_KEY, meter)
              : 0);
    };
  }

  static Price of(Lookup lookup, Operator.Join join, Spread on, @Nullable Side copied) {
    Side keys = join.build().other();
    return (in, out, meter) ->
        lookup.seconds(
            on,
            keys.of(in).output().rows(),
            Lookup.matchesOf(join.kind(), join.build(), out.rows()),
            out.rows(),
            copied == keys,
            meter);
  }

  /** The inputs of a lookup join, of which the scan gives only the rows that are asked for. */
  static List<Candidate> withFetchedRows(
      Operator.Join join, List<Candidate> inputs, Output output, Lookup lookup) {
    Candidate scan = join.build().of(inputs);
    Candidate keys = join.build().other().of(inputs);
    double rows =
        lookup.fetched(
            keys.output().rows(), Lookup.matchesOf(join.kind(), join.build(), output.rows()));
    Candidate fetched = scan.with(scan.output().withRows(rows), scan.distribution());
    return join.build() == Side.LEFT ? List.of(fetched, keys) : List.of(keys, fetched);
  }
}
