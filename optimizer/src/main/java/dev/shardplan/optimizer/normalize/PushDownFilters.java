package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalProperties;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Moves each conjunct as far down as it can go, and adds those that equalities and ORs imply.
 *
 * <p>Only a movable conjunct travels. One that can fail or vary stays above the joins that it was
 * written above, unless it is a key of theirs.
 */
public final class PushDownFilters implements LogicalNode.Visitor<LogicalNode> {
  /**
   * Among more equal columns than this, only so many bounds spread, or their copies would be
   * quadratic.
   */
  private static final int MOST_SPREAD = 16;

  /**
   * A conjunct can double with each projection that it passes, so past these it passes only
   * renamings.
   */
  private static final int LARGEST_GROWING = 10_000;

  private static final int DEEPEST_GROWING = Limits.EXPRESSION_DEPTH.most() / 2;

  /** What has come down from above; all are movable. */
  private final List<Expression> conjuncts;

  private PushDownFilters(List<Expression> conjuncts) {
    this.conjuncts = conjuncts;
  }

  public static LogicalNode apply(LogicalNode root) {
    return Subplans.ifChanged(root, push(root, List.of()));
  }

  /** The node under the movable conjuncts. */
  private static LogicalNode push(LogicalNode node, List<Expression> conjuncts) {
    return conjuncts.contains(Literal.FALSE)
        ? InlineRows.empty(node.columns())
        : node.accept(new PushDownFilters(conjuncts));
  }

  private LogicalNode onLeaf(LogicalNode node) {
    return Filter.of(node, conjuncts.size() > 1 ? new LinkedHashSet<>(conjuncts) : conjuncts);
  }

  private LogicalNode passing(LogicalNode node, Predicate<Expression> passes) {
    List<Expression> below = keepIf(conjuncts, passes);
    return Filter.of(
        node.mapInputs(input -> push(input, below)), keepIf(conjuncts, passes.negate()));
  }

  /** A conjunct on the keys keeps or drops a whole group, unless it tells equal keys apart. */
  private LogicalNode passingKeys(LogicalNode node, List<Column> keys) {
    Set<Column> passing = ImmutableSet.copyOf(keys);
    return passing(
        node,
        conjunct ->
            !keys.isEmpty()
                && conjunct.readsOnly(passing)
                && EqualValues.toldApartBy(conjunct).isEmpty());
  }

  @Override
  public LogicalNode scan(Scan scan) {
    return onLeaf(scan);
  }

  @Override
  public LogicalNode inlineRows(InlineRows rows) {
    return onLeaf(rows);
  }

  @Override
  public LogicalNode cteReference(CteReference reference) {
    return onLeaf(reference);
  }

  @Override
  public LogicalNode aggregate(Aggregate aggregate) {
    return passingKeys(aggregate, aggregate.keys());
  }

  @Override
  public LogicalNode window(Window window) {
    return passingKeys(window, window.partition());
  }

  @Override
  public LogicalNode sort(Sort sort) {
    return passing(sort, conjunct -> !sort.dropsRows() && conjunct.readsOnly(sort.columns()));
  }

  @Override
  public LogicalNode groupLimit(GroupLimit limit) {
    return passingKeys(limit, limit.partition());
  }

  @Override
  public LogicalNode genericLimit(GenericLimit limit) {
    return passing(limit, conjunct -> false);
  }

  @Override
  public LogicalNode generate(Generate generate) {
    return passing(generate, conjunct -> conjunct.readsOnly(generate.input().columns()));
  }

  /** A row that fails a test may lead to rows that pass it. */
  @Override
  public LogicalNode recursion(Recursion recursion) {
    return passing(recursion, conjunct -> false);
  }

  @Override
  public LogicalNode workingTable(WorkingTable table) {
    return onLeaf(table);
  }

  @Override
  public LogicalNode division(Division division) {
    return passing(division, conjunct -> false);
  }

  @Override
  public LogicalNode barrier(Barrier barrier) {
    return passing(barrier, conjunct -> false);
  }

  @Override
  public LogicalNode foreign(Foreign foreign) {
    // One that samples or numbers its rows would treat them otherwise if it saw fewer.
    if (foreign.isVolatile()) {
      return passing(foreign, conjunct -> false);
    }
    return foreign.isPerRow()
        ? passing(foreign, conjunct -> conjunct.readsOnly(foreign.input().columns()))
        : passingKeys(foreign, foreign.keys());
  }

  @Override
  public LogicalNode filter(Filter filter) {
    if (filter.input() instanceof InnerJoin join && join.condition().isMovable()) {
      return innerJoin(
          new InnerJoin(join.inputs(), Junction.and(join.condition(), filter.condition())));
    }
    List<Expression> own = Junction.conjuncts(filter.condition());
    if (filter.input() instanceof Join) {
      own = mapAll(own, PushDownFilters::movableIfPossible);
    }
    return Filter.of(
        push(filter.input(), concat(keepIf(own, Expression::isMovable), conjuncts)),
        keepIf(own, conjunct -> !conjunct.isMovable()));
  }

  private static Expression movableIfPossible(Expression conjunct) {
    Expression widened = ImpliedFilters.withoutOverflow(conjunct);
    return widened.isMovable() ? widened : conjunct;
  }

  @Override
  public LogicalNode project(Project project) {
    Map<Column, Expression> values =
        Assignment.asMap(
            keepIf(
                project.assignments(),
                assignment -> assignment.value().size() <= LiftProjections.LARGEST_SUBSTITUTED));
    List<Expression> below = new ArrayList<>();
    List<Expression> above = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      boolean mayGrow = conjunct.size() <= LARGEST_GROWING && conjunct.depth() <= DEEPEST_GROWING;
      Expression substituted =
          conjunct.substitute(
              mayGrow ? values : Maps.filterValues(values, value -> value.size() == 1));
      if (substituted.isMovable() && substituted.readsOnly(project.input().columns())) {
        below.addAll(
            Junction.conjuncts(
                substituted == conjunct ? conjunct : Simplifier.condition(substituted)));
      } else {
        above.add(conjunct);
      }
    }
    return Filter.of(project.withInputs(List.of(push(project.input(), below))), above);
  }

  @Override
  public LogicalNode setOperation(SetOperation union) {
    if (!union.isBagUnion()) {
      return passing(union, conjunct -> false);
    }
    List<LogicalNode> inputs = new ArrayList<>();
    for (List<Column> sources : union.sources()) {
      Map<Column, Column> own = new HashMap<>();
      for (int i = 0; i < sources.size() && !conjuncts.isEmpty(); i++) {
        own.put(union.outputs().get(i), sources.get(i));
      }
      inputs.add(
          push(
              union.inputs().get(inputs.size()),
              mapAll(conjuncts, conjunct -> conjunct.substitute(own))));
    }
    return union.withInputs(inputs);
  }

  @Override
  public LogicalNode innerJoin(InnerJoin join) {
    List<LogicalNode> inputs = new ArrayList<>();
    List<Expression> written = new ArrayList<>();
    join.inputs().forEach(input -> flatten(input, inputs, written));
    List<Expression> pinned = new ArrayList<>();
    for (Expression conjunct : Junction.conjuncts(join.condition())) {
      Expression usable =
          conjunct.isMovable() || Predicates.isJoinKey(conjunct, inputs)
              ? conjunct
              : movableIfPossible(conjunct);
      (usable.isMovable() || Predicates.isJoinKey(usable, inputs) ? written : pinned).add(usable);
    }
    Set<Expression> all = new LinkedHashSet<>(concat(written, conjuncts));
    if (all.contains(Literal.FALSE)) {
      return InlineRows.empty(join.columns());
    }
    Map<Column, Integer> owners = Subplans.ownersOfColumns(inputs);
    infer(all, inputs, owners);

    List<List<Expression>> pushed = mapAll(inputs, input -> new ArrayList<>());
    List<Expression> kept = new ArrayList<>();
    for (Expression conjunct : all) {
      BitSet read = new BitSet();
      conjunct.forEachColumn(column -> read.set(requireNonNull(owners.get(column))));
      (read.cardinality() > 1 ? kept : pushed.get(Math.max(0, read.nextSetBit(0)))).add(conjunct);
    }
    for (Expression conjunct : keepIf(concat(kept, pinned), Junction.class::isInstance)) {
      conjunct.columns().stream()
          .map(owners::get)
          .distinct()
          .forEach(
              i ->
                  pushed
                      .get(i)
                      .addAll(
                          Junction.conjuncts(
                              ImpliedFilters.on(conjunct, inputs.get(i).columns()))));
    }
    for (int i = 0; i < inputs.size(); i++) {
      inputs.set(i, push(inputs.get(i), pushed.get(i)));
    }
    return Filter.of(new InnerJoin(inputs, Junction.and(kept)), pinned);
  }

  private static void flatten(
      LogicalNode node, List<LogicalNode> inputs, List<Expression> conjuncts) {
    List<Expression> own =
        node instanceof Filter || node instanceof InnerJoin
            ? Junction.conjuncts(node.expressions().get(0))
            : null;
    if (own != null
        && Iterables.all(
            own,
            conjunct -> conjunct.isMovable() || Predicates.isJoinKey(conjunct, node.inputs()))) {
      node.inputs().forEach(input -> flatten(input, inputs, conjuncts));
      conjuncts.addAll(own);
    } else {
      inputs.add(node);
    }
  }

  /**
   * Gives a bound on one column to all that equal it, and an input the equalities among its own.
   */
  private static void infer(
      Set<Expression> conjuncts, List<LogicalNode> inputs, Map<Column, Integer> owners) {
    EquivalenceClasses<Column> classes = EquivalenceClasses.of(conjuncts);
    List<Expression> bounds =
        new ArrayList<>(keepIf(conjuncts, LogicalProperties::isConstantRange));
    inputs.forEach(input -> bounds.addAll(input.properties().constantRanges()));
    Map<Column, ListedValues> listed = new HashMap<>();
    for (Column column : Iterables.concat(classes.all())) {
      ListedValues.of(inputs.get(requireNonNull(owners.get(column))), column)
          .ifPresent(
              values -> {
                listed.put(column, values);
                bounds.add(values.asBound());
              });
    }
    SetMultimap<Column, Expression> spread = HashMultimap.create();
    for (Expression bound : bounds) {
      Column column = ImpliedFilters.boundColumn(bound);
      List<Column> equal = classes.classOf(column);
      if (equal.size() <= MOST_SPREAD
          || (spread.get(equal.get(0)).size() < MOST_SPREAD
              && spread.put(equal.get(0), ImpliedFilters.moved(bound, equal.get(0))))) {
        for (Column other : equal) {
          if (other != column) {
            moved(bound, other, Optional.ofNullable(listed.get(other))).ifPresent(conjuncts::add);
          }
        }
      }
    }
    List<List<Column>> restated =
        keepIf(
            classes.all(),
            equal -> ImmutableSet.copyOf(mapAll(equal, owners::get)).size() < equal.size());
    if (!restated.isEmpty()) {
      Set<Column> columns = ImmutableSet.copyOf(Iterables.concat(restated));
      conjuncts.removeIf(
          conjunct -> !Collections.disjoint(columns, EquivalenceClasses.equatedBy(conjunct)));
    }
    for (List<Column> equal : restated) {
      Column column = equal.get(0);
      Map<Integer, Column> firstOfInput =
          new HashMap<>(Map.of(requireNonNull(owners.get(column)), column));
      for (Column other : equal.subList(1, equal.size())) {
        conjuncts.add(
            Comparison.equal(
                Objects.requireNonNullElse(
                    firstOfInput.putIfAbsent(owners.get(other), other), column),
                other));
      }
    }
  }

  /**
   *
   *
   * <pre>
   *                       a filter above goes      the join's condition goes
   * FULL                  nowhere                  nowhere
   * SEMI                  to the left              to either side
   * the other kinds       to the left              to the right
   * </pre>
   */
  @Override
  public LogicalNode join(Join join) {
    if (join.kind() == JoinKind.FULL) {
      return Filter.of(join.mapInputs(PushDownFilters::apply), conjuncts);
    }
    Set<Column> leftColumns = join.left().columns();
    Set<Column> rightColumns = join.right().columns();
    List<Expression> toLeft = new ArrayList<>();
    List<Expression> above = keepIf(conjuncts, conjunct -> !conjunct.readsOnly(leftColumns));
    conjuncts.forEach(
        conjunct -> toLeft.addAll(Junction.conjuncts(ImpliedFilters.on(conjunct, leftColumns))));
    List<Expression> toRight =
        new ArrayList<>(Junction.conjuncts(ImpliedFilters.on(join.condition(), rightColumns)));
    if (join.kind() == JoinKind.SEMI) {
      toLeft.addAll(Junction.conjuncts(ImpliedFilters.on(join.condition(), leftColumns)));
    }
    Set<Expression> pushed =
        new HashSet<>(join.kind() == JoinKind.SEMI ? concat(toLeft, toRight) : toRight);
    List<Expression> kept =
        keepIf(Junction.conjuncts(join.condition()), conjunct -> !pushed.contains(conjunct));
    EquivalenceClasses<Column> classes = EquivalenceClasses.of(kept);
    if (join.kind() == JoinKind.SEMI) {
      toLeft.addAll(across(listsOf(join.right(), classes), classes, join.left()));
    }
    LogicalNode left = push(join.left(), toLeft);
    toRight.addAll(
        across(
            concat(left.properties().constantRanges(), listsOf(left, classes)),
            classes,
            join.right()));
    return Filter.of(join.with(left, push(join.right(), toRight), Junction.and(kept)), above);
  }

  /** The lists of values that an input's equated columns are known to be in. */
  private static List<Expression> listsOf(LogicalNode input, EquivalenceClasses<Column> classes) {
    return classes.all().stream()
        .flatMap(List::stream)
        .filter(input.columns()::contains)
        .flatMap(column -> ListedValues.of(input, column).stream())
        .map(ListedValues::asBound)
        .toList();
  }

  /** What bounds on one input of a join say of the other. */
  private static List<Expression> across(
      List<Expression> bounds, EquivalenceClasses<Column> classes, LogicalNode other) {
    List<Expression> implied = new ArrayList<>();
    for (Expression bound : bounds) {
      for (Column equal :
          keepIf(classes.classOf(ImpliedFilters.boundColumn(bound)), other.columns()::contains)) {
        moved(bound, equal, ListedValues.of(other, equal)).ifPresent(implied::add);
      }
    }
    return implied;
  }

  /**
   * A bound on an equal column, unless all its listed values pass: estimates would count it twice.
   */
  private static Optional<Expression> moved(
      Expression bound, Column equal, Optional<ListedValues> listed) {
    Expression moved = ImpliedFilters.moved(bound, equal);
    return listed.isPresent() && listed.get().imply(moved) ? Optional.empty() : Optional.of(moved);
  }
}
