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
import java.util.List;

/**
 * One way to compute part of a query: a tree of operators that is not yet cut into fragments. A
 * receive has its send as its input, and a temp's reader the temp.
 */
public final class Candidate {
  /**
   * An operator's own price. It is asked once for the number, and again for a winner's breakdown.
   */
  @FunctionalInterface
  public interface Price {
    Price FREE = meter -> 0;

    double seconds(Meter meter);
  }

  /** Stands for a fragment's id until the plan is cut. */
  public static final int UNCUT = -1;

  private final Operator operator;
  private final ImmutableList<Candidate> inputs;
  private final Output output;
  private final Distribution distribution;
  private final Price price;
  private final double cost;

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
    double sum = price.seconds(Meter.NONE);
    // A temp is paid for once, and not by each of its readers.
    if (!(operator instanceof Operator.TempScan)) {
      for (Candidate input : inputs) {
        sum += input.cost;
      }
    }
    this.cost = sum;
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

  /** The seconds of this operator and all below it. */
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
    Operator.Routing routing =
        target.isSingle()
            ? Operator.Routing.GATHER
            : target.isReplicated() ? Operator.Routing.BROADCAST : Operator.Routing.HASH;
    return sent(
        new Operator.Send(
            routing,
            target.targets(),
            target.isKeyed() ? ImmutableList.copyOf(keys) : ImmutableList.of(),
            ImmutableList.of()),
        target,
        model);
  }

  /** These rows, which are sorted on each machine, merged on one. */
  public Candidate mergedOn(Layout target, ImmutableList<SortKey> order, CostModel model) {
    return sent(
        new Operator.Send(
            order.isEmpty() ? Operator.Routing.GATHER : Operator.Routing.ORDERED_GATHER,
            target.targets(),
            ImmutableList.of(),
            order),
        target,
        model);
  }

  private Candidate sent(Operator.Send send, Layout target, CostModel model) {
    Route route = layout().routeTo(target);
    Candidate sender =
        new Candidate(
            send,
            ImmutableList.of(this),
            output,
            distribution,
            meter -> model.send(route, output.rows(), output.width(), meter));
    List<ImmutableSet<Column>> keys =
        mapAll(
            send.keys(),
            key -> key instanceof Column column ? ImmutableSet.of(column) : ImmutableSet.of());
    return new Candidate(
        new Operator.Receive(UNCUT),
        ImmutableList.of(sender),
        output,
        Distribution.of(target, keys),
        Price.FREE);
  }
}
