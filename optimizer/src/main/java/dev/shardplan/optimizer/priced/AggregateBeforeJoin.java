package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Eager aggregation (Yan and Larson, 1995): groups the inputs that the aggregates read before they
 * are joined, by whatever the rest of the query reads of them.
 *
 * <pre>
 * sum(a.x) by b.g (a JOIN b ON a.k = b.k)   sum(s) by b.g ((s := sum(a.x) by a.k (a)) JOIN b)
 * </pre>
 *
 * <p>A join repeats a partial result just as often as it would have repeated each of its rows, so
 * merging gives the same answer. On the padded side of a left join that holds only for aggregates
 * that skip a padded row, which {@code count(*)} does not.
 *
 * <p>An early group has one key for all of its rows, so nothing above it may tell equal keys apart.
 */
final class AggregateBeforeJoin {
  private static final double MOST_GROUPS_PER_ROW = 0.6;

  private final RuleContext context;
  private final boolean beforeLookups;
  private final RelationEstimate joined;
  private final List<AggregateCall> calls;
  private final Set<Column> aggregated = new HashSet<>();

  /** What is read above the early grouping, other than by the aggregates. */
  private final Set<Column> read;

  private final Set<Column> toldApart = new HashSet<>();
  private @Nullable AggregatePhases phases;

  /**
   * Whether a subquery groups too, so that {@link ReuseAggregate} could make the early grouping
   * free.
   */
  private boolean mayBeReused;

  private AggregateBeforeJoin(
      RuleContext context,
      boolean beforeLookups,
      RelationEstimate joined,
      List<AggregateCall> calls,
      Collection<Column> read) {
    this.context = context;
    this.beforeLookups = beforeLookups;
    this.joined = joined;
    this.calls = calls;
    this.read = new HashSet<>(read);
    calls.forEach(
        call ->
            call.expressions().forEach(expression -> expression.forEachColumn(aggregated::add)));
  }

  /**
   * Groups one input early or, before lookups, all inputs but those that only add columns by a key.
   */
  static LogicalNode apply(LogicalNode node, RuleContext context, boolean beforeLookups) {
    if (!(node instanceof Aggregate aggregate) || !aggregate.hasMovableFunctions()) {
      return node;
    }
    List<Assignment> computed = Project.assignmentsOf(node.input());
    LogicalNode joins = Project.inputOf(node.input());
    RelationEstimate joined = context.estimateOf(joins).orElse(null);
    if (joined == null
        || !(joins instanceof InnerJoin || joins instanceof Join || joins instanceof Filter)) {
      return node;
    }
    Map<Column, Expression> values = Assignment.asMap(computed);
    List<AggregateCall> calls =
        computed.isEmpty()
            ? aggregate.calls()
            : mapAll(
                aggregate.calls(),
                call ->
                    call.map(Mapping.ofExpressions(expression -> expression.substitute(values))));
    List<Assignment> computedKeys =
        keepIf(computed, assignment -> aggregate.keys().contains(assignment.column()));
    for (AggregateCall call : calls) {
      if (!context.splits(call)
          || !keepIf(call.expressions(), expression -> !expression.isMovable()).isEmpty()) {
        return node;
      }
    }
    if (Iterables.any(computedKeys, key -> key.value().isVolatile())) {
      return node;
    }
    AggregateBeforeJoin rewrite =
        new AggregateBeforeJoin(context, beforeLookups, joined, calls, aggregate.keys());
    computedKeys.forEach(key -> rewrite.evaluateLater(key.value()));
    LogicalNode early = rewrite.within(joins);
    if (early == null) {
      return node;
    }
    AggregatePhases phases = requireNonNull(rewrite.phases);
    return Project.of(
        new Aggregate(Project.of(early, computedKeys), aggregate.keys(), phases.merging()),
        phases.finishing());
  }

  private void evaluateLater(Expression expression) {
    read.addAll(expression.columns());
    toldApart.addAll(EqualValues.toldApartBy(expression));
  }

  private @Nullable LogicalNode within(LogicalNode node) {
    if (node instanceof InnerJoin join) {
      return within(join);
    }
    boolean isPerRow =
        node instanceof Filter || (node instanceof Join join && join.kind() != JoinKind.FULL);
    if (!isPerRow || Iterables.any(node.expressions(), Expression::isVolatile)) {
      return null;
    }
    node.expressions().forEach(this::evaluateLater);
    mayBeReused |=
        node instanceof Join semi
            && !semi.kind().keepsRight()
            && Filter.inputOf(semi.right()) instanceof Aggregate;
    if (node.input().columns().containsAll(aggregated)) {
      LogicalNode input = within(node.input());
      return input == null ? null : node.withInput(input);
    }
    if (beforeLookups
        || !(node instanceof Join join)
        || join.kind() != JoinKind.LEFT
        || !join.right().columns().containsAll(aggregated)
        || !Iterables.all(
            calls,
            call ->
                !call.arguments().isEmpty()
                    && !call.function().has(AggregateFunction.Trait.SEES_NULLS)
                    && NullAnalysis.isNull(call.arguments().get(0), join.right().columns()))) {
      return null;
    }
    LogicalNode right = grouped(join.right(), context.estimateOf(join.right()).orElse(joined));
    return right == null ? null : join.with(join.left(), right, join.condition());
  }

  private @Nullable LogicalNode within(InnerJoin join) {
    List<Expression> conjuncts = Junction.conjuncts(join.condition());
    List<LogicalNode> early =
        beforeLookups
            ? withoutLookups(
                keepIf(join.inputs(), input -> !onlyRepeatsRows(input, join)), conjuncts)
            : keepIf(join.inputs(), this::isAggregated);
    if (early.isEmpty() && !beforeLookups) {
      early =
          List.of(
              Collections.max(
                  join.inputs(),
                  Comparator.comparingDouble(
                      input -> context.estimateOf(input).map(RelationEstimate::rows).orElse(0.0))));
    }
    if (early.size() == join.inputs().size() || (early.size() > 1) != beforeLookups) {
      return null;
    }
    Set<Column> own = new HashSet<>();
    early.forEach(input -> own.addAll(input.columns()));
    List<Expression> later = keepIf(conjuncts, conjunct -> !conjunct.readsOnly(own));
    later.forEach(this::evaluateLater);
    LogicalNode input =
        early.size() == 1 && later.size() == conjuncts.size()
            ? early.get(0)
            : InnerJoin.of(early, keepIf(conjuncts, conjunct -> conjunct.readsOnly(own)));
    LogicalNode groups = grouped(input, context.estimateOf(input).orElse(joined));
    return groups == null
        ? null
        : new InnerJoin(
            concat(
                List.of(groups), keepIf(join.inputs(), Predicate.not(Set.copyOf(early)::contains))),
            Junction.and(later));
  }

  private boolean isAggregated(LogicalNode input) {
    return !Collections.disjoint(aggregated, input.columns());
  }

  /** As the numbers of several grouping sets do. */
  private boolean onlyRepeatsRows(LogicalNode input, InnerJoin join) {
    return input instanceof InlineRows
        && !isAggregated(input)
        && !join.condition().readsAny(input.columns());
  }

  /** Peels off each unfiltered table that is joined to one other input, by its key. */
  private List<LogicalNode> withoutLookups(List<LogicalNode> inputs, List<Expression> conjuncts) {
    Map<Column, Integer> owners = Subplans.ownersOfColumns(inputs);
    SetMultimap<Integer, Expression> links = LinkedHashMultimap.create();
    conjuncts.forEach(
        conjunct -> conjunct.forEachColumn(column -> links.put(owners.get(column), conjunct)));
    Set<LogicalNode> kept = new LinkedHashSet<>(inputs);
    BitSet untried = new BitSet();
    untried.set(0, inputs.size());
    for (int i = 0; i >= 0 && kept.size() > 2; i = untried.nextSetBit(0)) {
      untried.clear(i);
      LogicalNode input = inputs.get(i);
      int partner = input instanceof Scan ? onlyPartner(i, links.get(i), owners) : -1;
      if (partner >= 0 && !isAggregated(input)) {
        Set<Column> equated = new HashSet<>();
        links.get(i).forEach(link -> equated.addAll(EquivalenceClasses.equatedBy(link)));
        if (input.properties().isKey(equated)) {
          kept.remove(input);
          links.removeAll(i).forEach(links.get(partner)::remove);
          untried.set(partner);
        }
      }
    }
    return ImmutableList.copyOf(kept);
  }

  /** The one other input that the links read, or -1. */
  private static int onlyPartner(int input, Set<Expression> links, Map<Column, Integer> owners) {
    int partner = -1;
    for (Expression link : links) {
      for (Column column : link.columns()) {
        int owner = owners.getOrDefault(column, input);
        if (owner != input && partner >= 0 && owner != partner) {
          return -1;
        }
        partner = owner == input ? partner : owner;
      }
    }
    return partner;
  }

  /**
   * The early grouping, if it leaves far fewer rows than it gets, and fewer than the joins would.
   */
  private @Nullable LogicalNode grouped(LogicalNode input, RelationEstimate rows) {
    List<Column> keys = keepIf(input.columns(), read::contains);
    double groups = rows.groups(keys);
    if (keys.isEmpty()
        || Iterables.any(keys, key -> toldApart.contains(key) || !key.type().hasEquality())
        || groups > rows.rows() * MOST_GROUPS_PER_ROW
        || (groups > joined.rows() && !mayBeReused)) {
      return null;
    }
    phases = AggregatePhases.of(calls);
    return new Aggregate(input, keys, phases.partial());
  }
}
