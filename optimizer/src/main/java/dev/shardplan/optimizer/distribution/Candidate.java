package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * One way to compute part of a query: a tree of operators that is not yet cut into fragments. A
 * receive has its send as its input, and a temp's reader the temp.
 */
public final class Candidate {
  /**
   * An operator's own price. It is asked for the number, again if sizes change, and for a winner's
   * breakdown.
   */
  @FunctionalInterface
  public interface Price {
    Price FREE = (inputs, output, meter) -> 0;

    double seconds(List<Candidate> inputs, Output output, Meter meter);
  }

  /** Stands for a fragment's id until the plan is cut. */
  public static final int UNCUT = -1;

  private final Operator operator;
  private final ImmutableList<Candidate> inputs;
  private final Output output;
  private final Distribution distribution;
  private final Price price;
  private final double ownCost;
  private final double cost;
  private final boolean readsTemps;

  public Candidate(
      Operator operator,
      List<Candidate> inputs,
      Output output,
      Distribution distribution,
      Price price) {
    this.operator = operator;
    this.inputs = ImmutableList.copyOf(inputs);
    this.output = output;
    this.distribution = distribution;
    this.price = price;
    this.ownCost = price.seconds(this.inputs, output, Meter.NONE);
    double sum = ownCost;
    boolean isReader = operator instanceof Operator.TempScan;
    boolean hasReader = isReader;
    // A temp is paid for once, and not by each of its readers.
    for (int i = 0; !isReader && i < this.inputs.size(); i++) {
      sum += this.inputs.get(i).cost;
      hasReader |= this.inputs.get(i).readsTemps;
    }
    this.cost = sum;
    this.readsTemps = hasReader;
  }

  public Operator operator() {
    return operator;
  }

  public ImmutableList<Candidate> inputs() {
    return inputs;
  }

  public Output output() {
    return output;
  }

  public Distribution distribution() {
    return distribution;
  }

  public Layout layout() {
    return distribution.layout();
  }

  public Spread spread() {
    return layout().spread();
  }

  public Price price() {
    return price;
  }

  public double ownCost() {
    return ownCost;
  }

  /** This operator on other inputs that lie in the same places. */
  public Candidate with(List<Candidate> newInputs, Output newOutput) {
    return newInputs.equals(inputs) && newOutput == output
        ? this
        : new Candidate(operator, newInputs, newOutput, distribution, price);
  }

  /** The first input. */
  public Candidate input() {
    return inputs.get(0);
  }

  /** The seconds of this operator and all below it, but for the temps that they read. */
  public double cost() {
    return cost;
  }

  /** An operator on this one's rows, where they are. */
  public Candidate then(Operator next, Output nextOutput, Price nextPrice) {
    return new Candidate(
        next,
        ImmutableList.of(this),
        nextOutput,
        distribution.among(nextOutput.columns()),
        nextPrice);
  }

  /** These rows gathered or broadcast or, for a keyed layout, hashed on the keys. */
  public Candidate sentTo(Layout target, List<? extends Expression> keys, CostModel model) {
    return sent(target.send(keys, null), target, target, 1, model);
  }

  /** These rows, which are sorted on each machine, merged on one. */
  public Candidate mergedOn(Layout target, ImmutableList<SortKey> order, CostModel model) {
    return order.isEmpty()
        ? sentTo(target, List.of(), model)
        : sent(
            new Operator.Send(
                Operator.Routing.ORDERED_GATHER,
                target.spread().names(),
                ImmutableList.of(),
                order),
            target,
            target,
            1,
            model);
  }

  /**
   * These rows after any send.
   *
   * @param load the target's machines with the shares that they really get
   * @param traffic the rows that move, as a multiple of all rows
   */
  public Candidate sent(
      Operator.Send send, Layout target, Layout load, double traffic, CostModel model) {
    Route route = layout().routeTo(load);
    Candidate sender =
        new Candidate(
            send,
            ImmutableList.of(this),
            output,
            distribution,
            (in, out, meter) -> model.send(route, out.rows() * traffic, out.width(), meter));
    List<ImmutableSet<Column>> keys =
        mapAll(
            send.keys(),
            key ->
                key instanceof Column column && send.heavy() == null
                    ? ImmutableSet.of(column)
                    : ImmutableSet.of());
    return new Candidate(
        new Operator.Receive(UNCUT),
        ImmutableList.of(sender),
        output,
        Distribution.of(target, keys),
        Price.FREE);
  }

  /** These rows kept where they are, for {@link #readAs} to read any number of times. */
  public Candidate keptAs(String name, CostModel model) {
    return then(
        new Operator.Temp(name),
        output,
        (in, out, meter) -> model.write(spread(), out.rows(), out.width(), meter));
  }

  /** A reader of this temp, which keeps its partitioning. */
  public Candidate readAs(
      ImmutableList<Column> outputs, ImmutableList<Column> sources, Output read, CostModel model) {
    return new Candidate(
        new Operator.TempScan(UNCUT, outputs, sources),
        ImmutableList.of(this),
        read,
        distribution.through(outputs, sources).among(read.columns()),
        (in, out, meter) -> model.read(spread(), out.rows(), out.width(), meter));
  }

  public boolean readsTemps() {
    return readsTemps;
  }

  /** The seconds of the whole tree, with each temp counted once. */
  public double costWithTemps() {
    double sum = cost;
    if (readsTemps) {
      for (Candidate node : nodes()) {
        sum += node.operator instanceof Operator.Temp && node != this ? node.cost : 0;
      }
    }
    return sum;
  }

  /**
   * Every operator, inputs before their readers, and a temp's only once. A tree can be as deep as
   * its query has tables, so passes over it loop over this list and do not recurse.
   */
  public List<Candidate> nodes() {
    List<Candidate> done = new ArrayList<>();
    Set<Candidate> temps = new HashSet<>();
    Deque<Visit> path = new ArrayDeque<>();
    path.push(new Visit(this));
    while (!path.isEmpty()) {
      Visit visit = path.element();
      if (visit.nextInput < visit.node.inputs.size()) {
        Candidate input = visit.node.inputs.get(visit.nextInput++);
        if (!(input.operator instanceof Operator.Temp) || temps.add(input)) {
          path.push(new Visit(input));
        }
      } else {
        done.add(path.pop().node);
      }
    }
    return done;
  }

  private static final class Visit {
    final Candidate node;
    int nextInput;

    Visit(Candidate node) {
      this.node = node;
    }
  }

  /**
   * The tree rebuilt from the leaves up. The function gets each operator as it was, and as it is on
   * the new inputs.
   */
  public Candidate rewrite(BinaryOperator<Candidate> rule) {
    Map<Candidate, Candidate> changed = new IdentityHashMap<>(8);
    for (Candidate node : nodes()) {
      Candidate rebuilt =
          changed.isEmpty()
              ? node
              : node.with(
                  mapAll(node.inputs, input -> changed.getOrDefault(input, input)), node.output);
      Candidate result = rule.apply(node, rebuilt);
      if (result != node) {
        changed.put(node, result);
      }
    }
    return changed.getOrDefault(this, this);
  }
}
