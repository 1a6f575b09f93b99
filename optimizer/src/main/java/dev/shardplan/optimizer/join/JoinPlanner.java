package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.search.Trace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Plans a tree of joins: its order, its algorithms and the movement of its rows, in one search. */
public final class JoinPlanner {
  /** The budget of each part of a large block, which keeps the work for a relation small. */
  private static final int PART_BUDGET = (int) LinearizedDp.pairs(16);

  private final PlanningContext planning;
  private final BiFunction<LogicalNode, Set<Column>, Candidates> inputs;

  /** The function plans any operator for the columns that are needed of it. */
  public JoinPlanner(
      PlanningContext planning, BiFunction<LogicalNode, Set<Column>, Candidates> inputs) {
    this.planning = planning;
    this.inputs = inputs;
  }

  /** Whether the operator is the top of a tree of joins. */
  public static boolean takes(LogicalNode node) {
    return node instanceof Join || FlatJoins.dissolves(node);
  }

  public Candidates plan(LogicalNode root, Set<Column> needed) {
    FlatJoins flat = FlatJoins.of(root);
    Set<Column> read = new HashSet<>(needed);
    flat.forEachColumnRead(read::add);
    List<Candidates> members = mapAll(flat.parts(), part -> inputs.apply(part.node(), read));
    int budget = planning.settings().budget();
    if (members.size() <= JoinBlock.MOST_MEMBERS) {
      return planBlock(flat, members, needed, budget, planning.progress()::add);
    }
    List<Trace.JoinSearch> parts = new ArrayList<>();
    Candidates plans =
        LargeBlock.plan(
            flat,
            members,
            needed,
            planning,
            (part, itsMembers, neededOfIt) ->
                planBlock(part, itsMembers, neededOfIt, Math.min(budget, PART_BUDGET), parts::add));
    planning
        .progress()
        .add(
            new Trace.JoinSearch(
                members.size(),
                Trace.Method.GREEDY,
                parts.stream().mapToInt(Trace.JoinSearch::subJoins).sum(),
                parts.stream().mapToLong(Trace.JoinSearch::pairs).sum()));
    return plans;
  }

  private Candidates planBlock(
      FlatJoins flat,
      List<Candidates> members,
      Set<Column> needed,
      int budget,
      Consumer<Trace.JoinSearch> report) {
    SearchSpace space = new SearchSpace(flat, members, needed, planning);
    Memo memo = AdaptiveSearch.search(space, budget, planning.progress(), report);
    SubJoin whole = memo.get(space.block.all());
    if (whole == null || Iterables.all(whole.entries(), entry -> entry.distribution.isReplicated)) {
      throw whyNoPlan(space);
    }
    Candidates candidates = new Candidates(space.estimates.whole());
    WinnerBuilder builder = new WinnerBuilder(space, memo, planning.progress().alternatives());
    whole.entries().forEach(entry -> candidates.offer(builder.build(whole, entry)));
    return candidates;
  }

  private static InvalidQueryException whyNoPlan(SearchSpace space) {
    if (!space.hints.followed().isEmpty()) {
      return new InvalidQueryException(
          "no plan follows the hints "
              + space.hints.followed()
              + ": an outer, semi or anti join must come after the tables that it reads, and a broadcast table must be of known size, fit in memory and not be the side that such a join keeps");
    }
    return space.shuffleJoins
        ? new InvalidQueryException(
            "no order of a join has a finite price: the engine lacks a join algorithm that the query needs, or the estimator or cost model forbids them all")
        : new UnsupportedQueryException(
            "without shuffle joins, a FULL JOIN of a sharded left side, or a right side of unknown size or too large for memory,");
  }
}
