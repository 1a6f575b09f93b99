package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Planning;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Plans a tree of joins: its order, its algorithms and the movement of its rows, in one search. */
public final class JoinPlanner {
  /** Below this many members, a greedy plan to prune by costs more than it saves. */
  private static final int FEWEST_WORTH_PRUNING = 5;

  /** Keeps rounding from pruning the greedy plan itself. */
  private static final double ROUNDING = 1 + 1e-9;

  private final Planning planning;
  private final BiFunction<LogicalNode, Set<Column>, Candidates> inputs;

  /** The function plans any operator for the columns that are needed of it. */
  public JoinPlanner(Planning planning, BiFunction<LogicalNode, Set<Column>, Candidates> inputs) {
    this.planning = planning;
    this.inputs = inputs;
  }

  /**
   * The price of a join whose right input is built, and is on each machine unless there is only
   * one.
   */
  public static Candidate.Price priceAgainstCopy(
      Spread on, Operator.JoinAlgorithm algorithm, CostModel model) {
    return JoinStep.fixedPrice(
        on, algorithm, Operator.Side.RIGHT, on.isSingle() ? null : Operator.Side.RIGHT, model);
  }

  /** The price of a join, of which one side may be on each machine while the other is divided. */
  public static Candidate.Price price(
      Spread on, Operator.Join join, Operator.@Nullable Side copied, CostModel model) {
    return JoinStep.fixedPrice(on, join.algorithm(), join.build(), copied, model);
  }

  /** Whether the operator is the top of a tree of joins. */
  public static boolean takes(LogicalNode node) {
    return node instanceof Join || FlatJoins.dissolves(node);
  }

  public Candidates plan(LogicalNode root, Set<Column> needed) {
    Map<LogicalNode, Candidates> planned = new HashMap<>();
    FlatJoins flat = FlatJoins.of(root);
    while (flat.parts.size() > JoinBlock.MOST_MEMBERS) {
      planning.markInexact();
      LargeBlocks.Cut cut = LargeBlocks.cut(root);
      // A sort with no keys changes no rows, and keeps the part from dissolving again.
      LogicalNode sealed = new Sort(cut.part(), ImmutableList.of(), 0, Sort.NO_LIMIT);
      root = cut.rest().apply(sealed);
      flat = FlatJoins.of(root);
      planned.put(
          sealed, planBlock(FlatJoins.of(cut.part()), withColumnsRead(flat, needed), planned));
    }
    return planBlock(flat, needed, planned);
  }

  private static Set<Column> withColumnsRead(FlatJoins flat, Set<Column> needed) {
    Set<Column> read = new HashSet<>(needed);
    flat.conjuncts.forEach(conjunct -> conjunct.forEachColumn(read::add));
    for (FlatJoins.Part part : flat.parts) {
      if (part.attachment() != null) {
        part.attachment().expressions().forEach(expression -> expression.forEachColumn(read::add));
      }
    }
    return read;
  }

  private Candidates planBlock(
      FlatJoins flat, Set<Column> needed, Map<LogicalNode, Candidates> planned) {
    Set<Column> read = withColumnsRead(flat, needed);
    List<Candidates> members =
        mapAll(
            flat.parts,
            part ->
                planned.containsKey(part.node())
                    ? planned.get(part.node())
                    : inputs.apply(part.node(), read));
    SearchSpace space = new SearchSpace(flat, members, needed, planning);
    SubJoin whole = search(space);
    if (whole == null && !space.shuffleJoins) {
      throw new UnsupportedQueryException(
          "without shuffle joins, a FULL JOIN of a sharded left side, or a right side of unknown size,");
    }
    if (whole == null) {
      throw new ShardplanException(
          "no order of a join has a finite price: the engine lacks a join algorithm that the query needs, or the estimator or cost model forbids them all");
    }
    Candidates candidates = new Candidates(space.estimates.whole());
    WinnerBuilder builder = new WinnerBuilder(space);
    for (SubJoin.Choice choice = whole.choices; choice != null; choice = choice.next) {
      candidates.offer(builder.build(whole, choice));
    }
    return candidates;
  }

  private @Nullable SubJoin search(SearchSpace space) {
    boolean fits = ExactOrder.fits(space.graph, planning.budget());
    SubJoin greedy =
        fits && space.graph.size() < FEWEST_WORTH_PRUNING
            ? null
            : GreedyOrder.search(space, new Memo(space, Double.POSITIVE_INFINITY));
    if (!fits) {
      planning.markInexact();
      return greedy;
    }
    Memo memo =
        new Memo(
            space, greedy == null ? Double.POSITIVE_INFINITY : bound(space, greedy) * ROUNDING);
    ExactOrder.search(space.graph, memo);
    return memo.get(space.block.all());
  }

  /**
   * A dearer plan can pay off above the block by where it leaves its rows, but only while it costs
   * less than the greedy plan does in that place. So the bound is the greedy plan's dearest place.
   */
  private static double bound(SearchSpace space, SubJoin greedy) {
    double bound = greedy.cheapest;
    for (Place site : space.gathers) {
      bound = Math.max(bound, greedy.costAt(site, space.model));
    }
    for (Place site : space.shuffles) {
      bound = Math.max(bound, greedy.sentCost(site, space.model));
    }
    for (SubJoin.Choice choice = greedy.choices; choice != null; choice = choice.next) {
      bound = Math.max(bound, Math.min(choice.cost, greedy.sentCost(choice.place, space.model)));
    }
    return bound;
  }
}
