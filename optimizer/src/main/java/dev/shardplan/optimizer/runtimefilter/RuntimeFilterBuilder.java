package dev.shardplan.optimizer.runtimefilter;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Phase;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.rows.ColumnEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.physical.ScanPrice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Builds one runtime filter: collects a source's keys, exactly or in a Bloom filter, and tests a
 * target's rows.
 */
public final class RuntimeFilterBuilder {
  /**
   * A filter is built for more keys than expected, since one that is too full passes everything.
   */
  private static final double HEADROOM = 1.5;

  private static final double FEWEST_DUPLICATES_WORTH_REMOVING = 1.5;

  /**
   * A join's two inputs after a runtime filter.
   *
   * @param tempCost what the source's new temp costs, which its readers do not show
   */
  record Reduced(Candidate source, Candidate target, double tempCost) {}

  private final Engine engine;
  private final CostModel model;
  private final Pricer pricer;

  RuntimeFilterBuilder(PlanningContext planning) {
    this.engine = planning.engine();
    this.model = planning.model();
    this.pricer = planning.pricer();
  }

  double roughTestCost(Candidate target) {
    return model.evaluate(
        target.spread(), target.output().rows(), Pricer.OPERATIONS_PER_KEY, Meter.NONE);
  }

  double roughCollectCost(Candidate source) {
    double kept =
        model.write(source.spread(), source.output().rows(), source.output().width(), Meter.NONE)
            + model.read(
                source.spread(), source.output().rows(), source.output().width(), Meter.NONE);
    return roughTestCost(source) + (canReadAgain(source) ? Math.min(source.cost(), kept) : kept);
  }

  /** A scan that is pruned at run time must stay right below its filter, and is read only there. */
  boolean canCollectFrom(KeyLineage step) {
    Candidate source = step.node();
    if (source.partitioning().isReplicated()) {
      return canReadAgain(source);
    }
    return step.isOpen()
        && (engine.temps() || canReadAgain(source))
        && ScanPrice.shareReadBy(source) == 1;
  }

  private static boolean canReadAgain(Candidate source) {
    return source.operator() instanceof Operator.TempScan
        || (source.operator() instanceof Operator.InlineRows
            && source.partitioning().isReplicated())
        || (source.operator() instanceof Operator.Scan scan
            && !scan.filter().isVolatile()
            && scan.lookupKeys().isEmpty()
            && scan.sortedBy().isEmpty());
  }

  /** The rows, with only their key. */
  public static Output justKeys(Candidate rows, Column key) {
    return new Output(
        ImmutableList.of(key),
        rows.output().rows(),
        Math.min(rows.output().width(), ColumnEstimate.usualWidth(key.type())));
  }

  /** The fraction of the rows that pass a Bloom filter, if this fraction has its keys. */
  public static double withFalsePositives(double fraction) {
    return fraction + (1 - fraction) * KeyFilters.FALSE_POSITIVE_RATE;
  }

  /** The ways to keep only the fraction of the target's rows that have one of the source's keys. */
  List<Reduced> options(KeyLineage source, double keys, KeyLineage target, double fraction) {
    Collected collected = collect(source);
    List<Reduced> options = new ArrayList<>();
    exactly(collected, keys, target, Comparison.equal(target.column(), source.column()), fraction)
        .ifPresent(options::add);
    if (engine.bloomFilters()
        && engine.joins().contains(JoinAlgorithm.NESTED_LOOP)
        && keys * HEADROOM <= KeyFilters.MOST_KEYS) {
      options.add(
          collected.testedBy(
              byBloomFilter(collected.keys, keys, target, withFalsePositives(fraction))));
    }
    return options;
  }

  /** The way to keep just the rows that pass a comparison with some key, if the engine has one. */
  Optional<Reduced> exactly(
      KeyLineage source, double keys, KeyLineage target, Comparison test, double fraction) {
    return exactly(collect(source), keys, target, test, fraction);
  }

  /** The join's input that gives the keys, and those keys. */
  private record Collected(Candidate input, Candidate keys, double tempCost) {
    Reduced testedBy(Candidate target) {
      return new Reduced(input, target, tempCost);
    }
  }

  private Collected collect(KeyLineage source) {
    Candidate rows = source.node();
    Output justKeys = justKeys(rows, source.column());
    Candidate joined = rows;
    Candidate collected =
        canReadAgain(rows) ? rows.with(justKeys, Distribution.of(rows.partitioning())) : null;
    double tempCost = 0;
    if (engine.temps()
        && !(rows.operator() instanceof Operator.TempScan)
        && !rows.partitioning().isReplicated()) {
      Candidate temp = pricer.then(rows, new Operator.Temp("keys"), rows.output());
      Candidate all = read(temp, rows.output(), Origin.Step.KEPT_FOR_KEYS);
      Candidate onlyKeys = read(temp, justKeys, Origin.Step.OWN);
      if (collected == null || temp.ownCost() + all.cost() + onlyKeys.cost() < collected.cost()) {
        joined = all;
        collected = onlyKeys;
        tempCost = temp.cost();
      }
    }
    return new Collected(source.replacedBy(joined, 1), requireNonNull(collected), tempCost);
  }

  private Candidate read(Candidate temp, Output output, Origin origin) {
    return pricer.derive(
        new Operator.TempScan(Candidate.UNCUT, output.columns(), output.columns()),
        List.of(temp),
        output,
        origin);
  }

  private Optional<Reduced> exactly(
      Collected collected, double keys, KeyLineage target, Comparison test, double fraction) {
    JoinAlgorithm algorithm = test.isEquality() ? JoinAlgorithm.HASH : JoinAlgorithm.NESTED_LOOP;
    if (!engine.joins().contains(algorithm)) {
      return Optional.empty();
    }
    Candidate source = collected.keys;
    Output all = source.output();
    double localKeys = keys * source.spread().machines().size();
    Candidate distinct =
        all.rows() < localKeys * FEWEST_DUPLICATES_WORTH_REMOVING
                || source.partitioning().isReplicated()
            ? source
            : pricer.then(
                source,
                new Operator.Aggregate(Phase.PARTIAL, all.columns(), ImmutableList.of()),
                all.withRows(localKeys));
    return Optional.of(
        collected.testedBy(
            test(
                target,
                RuntimePruning.cheapest(target.node(), test, keys, fraction, engine),
                distinct,
                algorithm,
                test.isEquality()
                    ? ImmutableList.of(new Operator.JoinKey(test.left(), test.right(), false))
                    : ImmutableList.of(),
                test.isEquality() ? Literal.TRUE : test,
                fraction)));
  }

  private Candidate byBloomFilter(
      Candidate source, double keys, KeyLineage target, double fraction) {
    long expected = (long) Math.ceil(keys * HEADROOM);
    double bytes = KeyFilters.bytesFor((double) expected);
    int machines = source.spread().machines().size();
    AggregateCall call =
        AggregateCall.of(
            KeyFilters.BUILD, List.of(source.output().columns().get(0), Literal.of(expected)));
    Candidate filter =
        aggregate(source, machines == 1 ? Phase.COMPLETE : Phase.PARTIAL, call, machines, bytes);
    if (machines > 1) {
      call = AggregateCall.of(KeyFilters.MERGE, List.of(call.column()));
      filter =
          aggregate(
              pricer.sent(filter, source.partitioning().singles().get(0), List.of()),
              Phase.FINAL,
              call,
              1,
              bytes);
    }
    return test(
        target,
        target.node(),
        filter,
        JoinAlgorithm.NESTED_LOOP,
        ImmutableList.of(),
        new Call(KeyFilters.MIGHT_CONTAIN, List.of(call.column(), target.column())),
        fraction);
  }

  private Candidate aggregate(
      Candidate rows, Phase phase, AggregateCall call, int filters, double bytes) {
    return pricer.then(
        rows,
        new Operator.Aggregate(phase, ImmutableList.of(), ImmutableList.of(call)),
        new Output(ImmutableList.of(call.column()), filters, bytes));
  }

  /** The rows are the target's, or those of them that are still read. */
  private Candidate test(
      KeyLineage target,
      Candidate rows,
      Candidate against,
      JoinAlgorithm algorithm,
      ImmutableList<Operator.JoinKey> keys,
      Expression residual,
      double fraction) {
    Output before = target.node().output();
    Partitioning everywhere = rows.partitioning().onEach();
    Operator.Join semiJoin =
        new Operator.Join(
            JoinKind.SEMI,
            algorithm,
            Operator.Side.RIGHT,
            keys,
            residual,
            Literal.TRUE,
            null,
            true);

    List<Candidate> inputs =
        List.of(
            rows,
            against.partitioning() == everywhere
                ? against
                : pricer.sent(against, everywhere, List.of()));
    return target.replacedBy(
        pricer.derive(
            semiJoin,
            inputs,
            before.withRows(Math.max(1, before.rows() * fraction)),
            Origin.Step.OWN),
        fraction);
  }
}
