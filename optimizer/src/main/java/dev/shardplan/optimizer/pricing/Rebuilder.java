package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.planner.OrderPlanner;
import dev.shardplan.optimizer.planner.RowPlanner;
import dev.shardplan.optimizer.planner.UnionPlanner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Estimates and prices each operator of a plan, from the leaves up, as if it had no reductions. */
final class Rebuilder {
  private final PlanTree tree;
  private final Planning planning;
  private final CostModel model;
  private final Places places;
  private final ScanRebuilder scans;
  private final Map<PhysicalNode, Rebuilt> done = new IdentityHashMap<>();
  private final Map<Column, RelationEstimate> origins = new HashMap<>();

  Rebuilder(PlanTree tree, Planning planning) {
    this.tree = tree;
    this.planning = planning;
    this.model = planning.model();
    this.places = new Places(planning);
    this.scans = new ScanRebuilder(planning, places);
  }

  Places places() {
    return places;
  }

  ScanRebuilder scans() {
    return scans;
  }

  /** The estimate of the lowest operator that has the column. */
  @Nullable RelationEstimate originOf(Column column) {
    return origins.get(column);
  }

  @CanIgnoreReturnValue
  Rebuilt rebuild(PhysicalNode given) {
    PhysicalNode node = tree.unreduced(given);
    Rebuilt known = done.get(node);
    return known != null ? known : remember(node, rebuildAnew(node));
  }

  @CanIgnoreReturnValue
  Rebuilt remember(PhysicalNode node, Rebuilt rebuilt) {
    done.put(node, rebuilt);
    node.columns().forEach(column -> origins.putIfAbsent(column, rebuilt.estimate()));
    return rebuilt;
  }

  /** Remembers a receive, and the send below it. */
  @CanIgnoreReturnValue
  Rebuilt rememberSend(PhysicalNode receive, Rebuilt rows, Candidate received) {
    PhysicalNode send = tree.inputOf(receive);
    Candidate sender =
        received.input().with(received.input().inputs(), rows.narrowedTo(send.columns()));
    Rebuilt sent = remember(send, rows.with(sender));
    return remember(
        receive, rows.with(received.with(List.of(sender), sent.narrowedTo(receive.columns()))));
  }

  private Rebuilt rebuildAnew(PhysicalNode node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      return scans.rebuild(node, scan);
    }
    if (operator instanceof Operator.Receive) {
      PhysicalNode send = tree.inputOf(node);
      Rebuilt rows = rebuild(send.input());
      return rememberSend(
          node, rows, places.received(rows.candidate(), (Operator.Send) send.operator()));
    }
    if (FlatPlan.startsAt(node, tree)) {
      return JoinRebuilder.rebuild(node, tree, this, planning);
    }
    if (GroupingRebuilder.startsAt(node, tree)) {
      return new GroupingRebuilder(tree, this, planning).rebuild(node);
    }
    if (operator instanceof Operator.InlineRows rows) {
      Distribution copies = Distribution.of(places.onEach(node.machines()));
      return estimated(
          node,
          new InlineRows(rows.header(), rows.rows()),
          List.of(),
          output -> new Candidate(operator, List.of(), output, copies, Candidate.Price.FREE));
    }
    List<Rebuilt> inputs = mapAll(tree.inputsOf(node), this::rebuild);
    return operator instanceof Operator.Union union
        ? union(node, union, inputs)
        : unary(node, inputs.get(0));
  }

  private Rebuilt unary(PhysicalNode node, Rebuilt input) {
    Operator operator = node.operator();
    Candidate rows = input.candidate();
    LogicalNode below = input.meaning();
    List<Rebuilt> inputs = List.of(input);
    if (operator instanceof Operator.Filter filter) {
      return estimated(
          node,
          new Filter(below, filter.condition()),
          inputs,
          output -> rows.then(operator, output, RowPlanner.price(rows, operator, model)));
    }
    if (operator instanceof Operator.Project project) {
      return estimated(
          node,
          Project.of(below, project.assignments()),
          inputs,
          output -> RowPlanner.project(rows, project.assignments(), output, model));
    }
    if (operator instanceof Operator.Window window) {
      return estimated(
          node,
          new Window(below, window.partition(), window.order(), window.calls()),
          inputs,
          output -> OrderPlanner.window(rows, window, output, model));
    }
    if (operator instanceof Operator.TempScan reader) {
      String name = ((Operator.Temp) rows.operator()).name();
      return estimated(
          node,
          new Rename(below, name, reader.sources(), reader.outputs()),
          inputs,
          output -> rows.readAs(reader.outputs(), reader.sources(), output, model));
    }
    if (operator instanceof Operator.Sort sort) {
      return sort(node, sort, input);
    }
    if (operator instanceof Operator.Limit limit) {
      return limit(node, limit, input);
    }
    Output same = input.narrowedTo(node.columns());
    return input.with(
        operator instanceof Operator.Temp temp
            ? rows.keptAs(temp.name(), model).with(List.of(rows), same)
            : rows.then(operator, same, Candidate.Price.FREE));
  }

  /**
   * Each machine's first rows are only a step towards the first of all, which alone are estimated.
   */
  private Rebuilt sort(PhysicalNode node, Operator.Sort operator, Rebuilt input) {
    Sort sort = new Sort(input.meaning(), operator.keys(), 0, operator.limit());
    Candidate first =
        OrderPlanner.firstRows(input.candidate(), sort, input.narrowedTo(node.columns()), model);
    // A sort without keys is priced as the limit that it is.
    Candidate given =
        operator.keys().isEmpty()
            ? input.candidate().then(operator, first.output(), Candidate.Price.FREE)
            : first;
    return given.layout().isSingle() || !sort.dropsRows()
        ? estimated(node, sort, List.of(input), output -> given)
        : input.with(given);
  }

  private Rebuilt limit(PhysicalNode node, Operator.Limit operator, Rebuilt input) {
    Candidate rows = input.candidate();
    Sort limit = new Sort(input.meaning(), List.of(), operator.offset(), operator.limit());
    if (!rows.layout().isSingle()) {
      return input.with(
          rows.then(
              operator,
              OrderPlanner.firstRows(rows, limit, input.narrowedTo(node.columns()), model).output(),
              Candidate.Price.FREE));
    }
    PhysicalNode below = tree.inputOf(node);
    Rebuilt all =
        below.operator() instanceof Operator.Sort sort && sort.limit() == limit.end()
            ? rebuild(below.input())
            : input;
    return estimated(
        node,
        new Sort(all.meaning(), List.of(), limit.offset(), limit.limit()),
        List.of(all),
        output -> rows.then(operator, output, Candidate.Price.FREE));
  }

  private Rebuilt union(PhysicalNode node, Operator.Union union, List<Rebuilt> inputs) {
    List<Candidate> parts = mapAll(inputs, Rebuilt::candidate);
    Set<Distribution> shared = new HashSet<>();
    for (int i = 0; i < parts.size(); i++) {
      shared.add(parts.get(i).distribution().through(union.outputs(), union.sources().get(i)));
    }
    Distribution distribution =
        shared.size() == 1
            ? shared.iterator().next().among(node.columns())
            : Distribution.of(UnionPlanner.together(parts, planning.topology()));
    return estimated(
        node,
        SetOperation.unionAll(mapAll(inputs, Rebuilt::meaning), union.sources(), union.outputs()),
        inputs,
        output ->
            new Candidate(
                union,
                parts,
                output,
                places.on(node.machines(), distribution),
                Candidate.Price.FREE));
  }

  private Rebuilt estimated(
      PhysicalNode node,
      LogicalNode meaning,
      List<Rebuilt> inputs,
      Function<Output, Candidate> candidate) {
    // An operator that does nothing, such as an empty projection, has no logical one of its own.
    RelationEstimate estimate =
        inputs.size() == 1 && meaning == inputs.get(0).meaning()
            ? inputs.get(0).estimate()
            : planning.estimate(meaning, mapAll(inputs, Rebuilt::estimate));
    return new Rebuilt(meaning, estimate, candidate.apply(Output.of(node.columns(), estimate)));
  }
}
