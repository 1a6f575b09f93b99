package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Partitioning;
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

  /** Stands for a fragment's id until the plan is cut. */
  public static final int UNCUT = -1;

  private final Operator operator;
  private final ImmutableList<Candidate> inputs;
  private final Output output;
  private final Distribution distribution;
  private final Spread load;
  private final Origin origin;
  private final Price price;
  private final double ownCost;
  private final double cost;
  private final boolean readsTemps;
  private final boolean hasLimit;
  private final boolean hasJoin;

  Candidate(
      Operator operator,
      List<Candidate> inputs,
      Output output,
      Distribution distribution,
      Spread load,
      Origin origin,
      Price price) {
    this(operator, inputs, output, distribution, load, origin, price, 0);
  }

  private Candidate(
      Operator operator,
      List<Candidate> inputs,
      Output output,
      Distribution distribution,
      Spread load,
      Origin origin,
      Price price,
      double saving) {
    this.operator = operator;
    this.inputs = ImmutableList.copyOf(inputs);
    this.output = output;
    this.distribution = distribution;
    this.load = load;
    this.origin = origin;
    this.price = price;
    this.ownCost = price.seconds(this.inputs, output, Meter.NONE);
    double sum = ownCost - saving;
    boolean isReader = operator instanceof Operator.TempScan;
    boolean hasReader = isReader;
    // A temp is paid for once, and not by each of its readers.
    for (int i = 0; !isReader && i < this.inputs.size(); i++) {
      sum += this.inputs.get(i).cost;
      hasReader |= this.inputs.get(i).readsTemps;
    }
    this.cost = sum;
    this.readsTemps = hasReader;
    boolean limits =
        operator instanceof Operator.Limit
            || operator instanceof LimitOperator.GenericLimit
            || operator instanceof LimitOperator.FirstShards
            || (operator instanceof Operator.Scan && !operator.sortedBy().isEmpty());
    boolean joins = operator instanceof Operator.Join;
    for (int i = 0; i < this.inputs.size(); i++) {
      limits |= this.inputs.get(i).hasLimit;
      joins |= this.inputs.get(i).hasJoin;
    }
    this.hasJoin = joins;
    this.hasLimit = limits;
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

  /** The order that each machine's rows are sure to have. */
  public List<SortKey> order() {
    Candidate source = this;
    while (source.keepsOrder()) {
      source = source.input();
    }
    List<SortKey> order =
        source.operator instanceof Operator.Sort sort
            ? sort.keys()
            : source.operator instanceof Operator.Receive
                ? ((Operator.Send) source.input().operator).order()
                : source.operator.sortedBy();
    int known =
        order.isEmpty()
            ? -1
            : Iterables.indexOf(order, key -> !output.columns().contains(key.column()));
    return known < 0 ? order : order.subList(0, known);
  }

  private boolean keepsOrder() {
    return operator instanceof Operator.Filter
        || operator instanceof Operator.Project
        || operator instanceof Operator.Limit
        || operator instanceof CallOperator.Generate;
  }

  public Partitioning partitioning() {
    return distribution.partitioning();
  }

  public Spread spread() {
    return partitioning().spread();
  }

  /**
   * How the rows are divided among the machines, given the sizes of the shards that they are of.
   */
  public Spread load() {
    return load;
  }

  Origin origin() {
    return origin;
  }

  /** Whether these are received rows of which some keys were spread or replicated. */
  public boolean hasHeavyKeys() {
    return operator instanceof Operator.Receive
        && ((Operator.Send) input().operator()).heavy() != null;
  }

  Price price() {
    return price;
  }

  public double ownCost() {
    return ownCost;
  }

  /** This operator on other inputs that lie in the same places. */
  public Candidate with(List<Candidate> newInputs, Output newOutput) {
    return newInputs.equals(inputs) && newOutput == output
        ? this
        : new Candidate(operator, newInputs, newOutput, distribution, load, origin, price);
  }

  /** This operator with other columns, or counted as running on other machines. */
  public Candidate with(Output newOutput, Distribution other) {
    return newOutput == output && other.equals(distribution)
        ? this
        : new Candidate(operator, inputs, newOutput, other, load, origin, price);
  }

  /** This scan, stopped after a share of its rows. What it takes to start is paid in full. */
  Candidate readInPart(double share, double start, Output fewer) {
    return new Candidate(
        operator,
        inputs,
        fewer,
        distribution,
        load,
        origin,
        (in, out, meter) ->
            (1 - share) * start
                + share
                    * price.seconds(
                        in,
                        out,
                        new Meter() {
                          @Override
                          public void disk(double seconds) {
                            meter.disk(share * seconds);
                          }

                          @Override
                          public void network(double seconds, double bytes) {
                            meter.network(share * seconds, share * bytes);
                          }
                        }));
  }

  /** This limit, counted at what it will cost once {@link FirstRows} has priced its input. */
  Candidate saving(double seconds) {
    return new Candidate(operator, inputs, output, distribution, load, origin, price, seconds);
  }

  Candidate pricedAs(Price other) {
    return new Candidate(operator, inputs, output, distribution, load, origin, other);
  }

  /** The first input. */
  public Candidate input() {
    return inputs.get(0);
  }

  /** The seconds of this operator and all below it, but for the temps that they read. */
  public double cost() {
    return cost;
  }

  /** Whether this operator, or one below it, may stop reading early. */
  public boolean hasLimit() {
    return hasLimit;
  }

  public boolean hasJoin() {
    return hasJoin;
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
