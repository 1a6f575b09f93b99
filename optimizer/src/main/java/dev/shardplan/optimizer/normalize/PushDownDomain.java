package dev.shardplan.optimizer.normalize;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * General unnesting (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015).
 *
 * <p>The <em>domain</em> is the distinct values of the outer columns that the subquery reads. The
 * subquery is evaluated for all of them at once: each operator carries the domain's columns, and
 * groups, partitions and limits by them too. The left rows then join the result on those columns,
 * with NULLs equal, since a subquery can tell a NULL from a value as well as any two values apart.
 *
 * <p>A subquery may also tell equal values apart, such as {@code 1} and {@code 1.0}. Such a column
 * is only <em>carried</em>, and its text is grouped and joined on in its place.
 */
final class PushDownDomain {
  /** An operator that is evaluated for the whole domain, and its columns for the outer ones. */
  private record Pushed(LogicalNode node, List<Column> domain) {}

  private final List<Column> outer;
  private final Set<Column> carried;
  private final Pushed values;
  private final Map<LogicalNode, Pushed> shared = new HashMap<>();

  /** The rows have all values of the domain, with repeats. */
  private PushDownDomain(List<Column> outer, Set<Column> carried, Pushed rows) {
    this.outer = outer;
    this.carried = carried;
    this.values = grouped(rows, List.of(), List.of());
  }

  static LogicalNode apply(Join join) {
    List<Column> outer = keepIf(join.right().freeColumns(), join.left().columns()::contains);
    Set<Column> carried = carriedAmong(outer, join.right());
    if (isVolatilePerRow(join.right(), outer)
        || !Iterables.all(carried, column -> hasOwnText(column.type()))) {
      // Left rows with values that seem equal must not share an evaluation, so each gets a number.
      Column number = new Column("row_number", Type.BIGINT);
      LogicalNode numbered = Window.numbering(join.left(), List.of(), List.of(), number);
      return apply(
          join.with(numbered, join.right(), join.condition()),
          concat(outer, List.of(number)),
          carried);
    }
    List<Assignment> texts =
        mapAll(
            keepIf(outer, carried::contains),
            column -> Assignment.of("text", new Cast(column, Type.VARCHAR)));
    return apply(
        join.with(Project.of(join.left(), texts), join.right(), join.condition()),
        concat(outer, mapAll(texts, Assignment::column)),
        carried);
  }

  private static Set<Column> carriedAmong(List<Column> outer, LogicalNode subquery) {
    Set<Column> carried = new HashSet<>(keepIf(outer, column -> !column.type().hasEquality()));
    for (LogicalNode node : Subplans.nodes(subquery)) {
      node.expressions().forEach(expression -> carried.addAll(EqualValues.shownBy(expression)));
    }
    carried.retainAll(outer);
    return carried;
  }

  /** Whether no two values of the type have one text. */
  private static boolean hasOwnText(Type type) {
    return !type.contains(part -> part.kind() == Type.Kind.OPAQUE);
  }

  private static LogicalNode apply(Join join, List<Column> outer, Set<Column> carried) {
    List<Column> columns = join.left().columns().asList();
    CteReference reader = CteReference.fresh(join.left(), "outer", columns);
    Mapping toReader = renaming(columns, reader.outputs());
    // Rows that the join's condition rules out must not reach a subquery that could fail on them.
    List<Expression> guards =
        keepIf(
            Junction.conjuncts(join.condition()),
            conjunct -> !conjunct.isVolatile() && conjunct.readsOnly(join.left().columns()));
    PushDownDomain pushDown =
        new PushDownDomain(
            outer,
            carried,
            new Pushed(Filter.of(reader, toReader.expressions(guards)), toReader.columns(outer)));
    Pushed right =
        pushDown.push(Subplans.rewriteCorrelated(join.right(), outer, pushDown::readShared));
    return join.with(
        new CteReference(join.left(), "outer", columns, columns),
        right.node,
        Junction.and(pushDown.matching(outer, right.domain), join.condition()));
  }

  private static boolean isVolatilePerRow(LogicalNode subquery, List<Column> outer) {
    return Subplans.nodes(subquery).stream()
        .filter(node -> !Collections.disjoint(node.freeColumns(), outer))
        .anyMatch(node -> node.isVolatile());
  }

  private static Mapping renaming(List<Column> from, List<Column> to) {
    return Mapping.renaming(pairs(from, to));
  }

  private static Map<Column, Column> pairs(List<Column> from, List<Column> to) {
    Map<Column, Column> pairs = new HashMap<>();
    for (int i = 0; i < from.size(); i++) {
      pairs.put(from.get(i), to.get(i));
    }
    return pairs;
  }

  /** Those of an operator's columns for the domain that tell its values apart. */
  private List<Column> keys(List<Column> domain) {
    return IntStream.range(0, outer.size())
        .filter(i -> !carried.contains(outer.get(i)))
        .mapToObj(domain::get)
        .toList();
  }

  private Expression matching(List<Column> one, List<Column> other) {
    return Predicates.allNotDistinct(keys(one), keys(other));
  }

  /** A grouping within each value of the domain. */
  private Pushed grouped(Pushed input, List<Column> keys, List<AggregateCall> calls) {
    List<Column> domain = new ArrayList<>(input.domain);
    List<AggregateCall> all = new ArrayList<>(calls);
    for (int i = 0; i < outer.size(); i++) {
      if (carried.contains(outer.get(i))) {
        Column value = domain.get(i);
        domain.set(i, value.copy());
        // Unlike any_value, a minimum needs no temp to be read twice.
        AggregateFunction pick = value.type().isOrdered() ? Aggregates.MIN : Aggregates.ANY_VALUE;
        all.add(AggregateCall.of(pick, List.of(value)).into(domain.get(i)));
      }
    }
    return new Pushed(new Aggregate(input.node, concat(keys(input.domain), keys), all), domain);
  }

  private Pushed readDomain() {
    CteReference reader = CteReference.fresh(values.node, "domain", values.domain);
    return new Pushed(reader, reader.outputs());
  }

  /**
   * A shared subplan is evaluated once for the whole domain, and each reader, however deep it
   * stands, picks the rows of its own outer values. One that reads a deeper subquery's row too
   * waits for that subquery's turn.
   */
  private LogicalNode readShared(LogicalNode node) {
    if (!(node instanceof CteReference reader
        && isCorrelated(node)
        && outer.containsAll(node.freeColumns()))) {
      return node;
    }
    // Not computeIfAbsent: a recursion within may share subplans too.
    if (!shared.containsKey(reader.input())) {
      shared.put(reader.input(), push(reader.input()));
    }
    Pushed all = requireNonNull(shared.get(reader.input()));
    List<Column> domain = mapAll(outer, Column::copy);
    return new Filter(
        new CteReference(
            all.node,
            reader.name(),
            concat(reader.sources(), all.domain),
            concat(reader.outputs(), domain)),
        matching(domain, outer));
  }

  private boolean isCorrelated(LogicalNode node) {
    return !Collections.disjoint(node.freeColumns(), outer);
  }

  private Pushed push(LogicalNode node) {
    if (!isCorrelated(node)) {
      Pushed domain = readDomain();
      return new Pushed(new InnerJoin(List.of(domain.node, node), Literal.TRUE), domain.domain);
    }
    if (node instanceof InnerJoin join) {
      return innerJoin(join);
    }
    if (node instanceof Join join) {
      return join(join);
    }
    if (node instanceof SetOperation union) {
      return union(union);
    }
    if (node instanceof GroupLimit limit) {
      return push(limit.byWindow());
    }
    if (node instanceof Recursion recursion) {
      return recursion(recursion);
    }
    if (node instanceof Foreign foreign && !foreign.isPerRow()) {
      throw new UnsupportedQueryException(
          "in a subquery that reads its enclosing query, the foreign operator "
              + foreign.operator().name());
    }
    Pushed input = push(node.input());
    LogicalNode rebuilt = node.rebuild(List.of(input.node), renaming(outer, input.domain));
    if (rebuilt instanceof Aggregate aggregate) {
      return aggregate(aggregate, input);
    }
    if (rebuilt instanceof Window window) {
      return new Pushed(
          new Window(
              input.node,
              concat(keys(input.domain), window.partition()),
              window.order(),
              window.calls()),
          input.domain);
    }
    if (rebuilt instanceof Sort sort) {
      return limit(sort.keys(), Slice.of(sort.offset(), sort.limit()), input);
    }
    if (rebuilt instanceof GenericLimit limit) {
      return limit(limit.keys(), limit.slice(), input);
    }
    checkState(
        node instanceof Filter
            || node instanceof Project
            || node instanceof Barrier
            || node instanceof Generate
            || node instanceof Foreign,
        "no way to carry the domain through %s",
        node.getClass());
    return new Pushed(rebuilt, input.domain);
  }

  /** A grouping without keys has a row for each outer value, even for one with no input rows. */
  private Pushed aggregate(Aggregate aggregate, Pushed input) {
    Pushed grouped = grouped(input, aggregate.keys(), aggregate.calls());
    if (!aggregate.keys().isEmpty()) {
      return grouped;
    }
    Pushed all = readDomain();
    return new Pushed(
        PullUpCorrelation.joinKeepingEmptyGroups(
            all.node, (Aggregate) grouped.node, matching(all.domain, grouped.domain)),
        all.domain);
  }

  private Pushed limit(List<SortKey> order, Slice slice, Pushed input) {
    Column number = new Column("row_number", Type.BIGINT);
    return new Pushed(
        Filter.of(
            Window.numbering(input.node, keys(input.domain), order, number),
            List.of(slice.isPastOffset(number), slice.isWithinEnd(number))),
        input.domain);
  }

  /**
   * One loop serves all outer values. Each row has the keys of its own, and the step picks the rows
   * of the round before by them.
   */
  private Pushed recursion(Recursion recursion) {
    List<Column> keys = keys(outer);
    LogicalNode picking =
        Subplans.rewrite(
            recursion.step(),
            node -> {
              if (!(node instanceof WorkingTable table && table.label() == recursion.label())) {
                return node;
              }
              List<Column> own = mapAll(keys, Column::copy);
              return new Filter(
                  new WorkingTable(table.label(), concat(table.outputs(), own)),
                  Predicates.allNotDistinct(own, keys));
            });
    Pushed anchor = push(recursion.anchor());
    Pushed step = push(Subplans.rewriteCorrelated(picking, outer, this::readShared));
    SetOperation union = recursion.union();
    List<Column> domain = mapAll(outer, Column::copy);
    Recursion all =
        new Recursion(
            recursion.label(),
            recursion.all(),
            new SetOperation(
                SetOperation.Kind.UNION,
                true,
                List.of(anchor.node, step.node),
                List.of(
                    concat(union.sources().get(0), keys(anchor.domain)),
                    concat(union.sources().get(1), keys(step.domain))),
                concat(union.outputs(), keys(domain))));
    if (carried.isEmpty()) {
      return new Pushed(all, domain);
    }
    Pushed whole = readDomain();
    return new Pushed(
        new InnerJoin(List.of(all, whole.node), matching(domain, whole.domain)), whole.domain);
  }

  private Pushed union(SetOperation union) {
    List<Pushed> inputs = mapAll(union.inputs(), this::push);
    List<Column> domain = mapAll(outer, Column::copy);
    List<ImmutableList<Column>> sources =
        IntStream.range(0, inputs.size())
            .mapToObj(i -> concat(union.sources().get(i), inputs.get(i).domain))
            .toList();
    return new Pushed(
        SetOperation.unionAll(
            mapAll(inputs, Pushed::node), sources, concat(union.outputs(), domain)),
        domain);
  }

  private Pushed innerJoin(InnerJoin join) {
    List<LogicalNode> inputs =
        new ArrayList<>(keepIf(join.inputs(), input -> !isCorrelated(input)));
    List<Pushed> carriers =
        inputs.size() == join.inputs().size()
            ? List.of(readDomain())
            : mapAll(keepIf(join.inputs(), this::isCorrelated), this::push);
    List<Column> domain = carriers.get(0).domain;
    inputs.addAll(mapAll(carriers, Pushed::node));
    List<Expression> conjuncts =
        mapAll(carriers.subList(1, carriers.size()), other -> matching(domain, other.domain));
    return new Pushed(
        new InnerJoin(
            inputs,
            Junction.and(
                concat(conjuncts, List.of(renaming(outer, domain).expression(join.condition()))))),
        domain);
  }

  private Pushed join(Join join) {
    Pushed left = push(join.left());
    Mapping toLeft = renaming(outer, left.domain);
    if (join.kind() != JoinKind.FULL) {
      // A correlated right input now depends on the left, and is unnested in its turn.
      return new Pushed(
          join.rebuild(
              List.of(
                  left.node, Subplans.replaceFreeColumns(join.right(), pairs(outer, left.domain))),
              toLeft),
          left.domain);
    }
    Pushed right = push(join.right());
    Join full =
        join.with(
            left.node,
            right.node,
            Junction.and(matching(left.domain, right.domain), toLeft.expression(join.condition())));
    List<Assignment> either =
        IntStream.range(0, outer.size())
            .mapToObj(
                i ->
                    new Assignment(
                        outer.get(i).copy(),
                        new Coalesce(
                            outer.get(i).type(), List.of(left.domain.get(i), right.domain.get(i)))))
            .toList();
    return new Pushed(new Project(full, either), mapAll(either, Assignment::column));
  }
}
