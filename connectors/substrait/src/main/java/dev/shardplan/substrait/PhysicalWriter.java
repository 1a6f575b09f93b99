package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import io.substrait.proto.ExchangeRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelCommon;
import io.substrait.proto.SetRel;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the fragments of an optimized plan as one tree, joined by exchanges. */
final class PhysicalWriter {
  private final PlanWriter plan = new PlanWriter();
  private final RelationWriter relations = new RelationWriter(plan.extensions(), null);
  private final Map<Integer, Draft> fragments = new HashMap<>();

  private PhysicalWriter() {}

  static io.substrait.proto.Plan write(Plan plan) {
    Operator last = plan.result().root().operator();
    if (last instanceof Sink.Write write) {
      throw TypeWriter.refusal("a write to " + write.table().name());
    }
    if (last instanceof Sink.Store store) {
      throw TypeWriter.refusal(
          store.table() == null ? "a result that stays on its machines" : "CREATE TABLE AS");
    }
    PhysicalWriter writer = new PhysicalWriter();
    plan.fragments()
        .forEach(fragment -> writer.fragments.put(fragment.id(), writer.write(fragment.root())));
    return writer.plan.finish(writer.fragment(plan.result().id()), plan.outputs());
  }

  private Draft fragment(int id) {
    Draft fragment = fragments.get(id);
    if (fragment == null) {
      throw new InvalidPlanException("fragment " + id + " is read before it is run");
    }
    return fragment;
  }

  private Draft write(PhysicalNode node) {
    Estimate estimate = node.estimate();
    return node.operator()
        .accept(new Step(node, mapAll(node.inputs(), this::write)))
        .keep(node.columns())
        .hinted(
            hint ->
                hint.setStats(
                    RelCommon.Hint.Stats.newBuilder()
                        .setRowCount(estimate.rows())
                        .setRecordSize(
                            estimate.rows() > 0 ? estimate.bytes() / estimate.rows() : 0)));
  }

  /** Writes one operator over its written inputs. */
  private final class Step implements Operator.Visitor<Draft> {
    private final PhysicalNode node;
    private final List<Draft> inputs;

    Step(PhysicalNode node, List<Draft> inputs) {
      this.node = node;
      this.inputs = inputs;
    }

    private Draft input() {
      return inputs.get(0);
    }

    @Override
    public Draft scan(Operator.Scan scan) {
      Draft rows =
          relations.scan(
              scan.table(), scan.alias(), scan.positions(), scan.filter(), node.columns());
      return scan.sortedBy().isEmpty() ? rows : relations.sort(rows, scan.sortedBy());
    }

    @Override
    public Draft inlineRows(Operator.InlineRows rows) {
      return relations.rows(rows.header(), rows.rows());
    }

    @Override
    public Draft filter(Operator.Filter filter) {
      return relations.filter(input(), filter.condition());
    }

    @Override
    public Draft project(Operator.Project project) {
      return relations.project(input(), project.assignments());
    }

    @Override
    public Draft join(Operator.Join join) {
      return new JoinWriter(relations).join(join, input(), inputs.get(1));
    }

    @Override
    public Draft aggregate(Operator.Aggregate aggregate) {
      return relations.aggregate(input(), aggregate.keys(), aggregate.calls());
    }

    @Override
    public Draft window(Operator.Window window) {
      return relations.window(input(), window.partition(), window.order(), window.calls());
    }

    @Override
    public Draft sort(Operator.Sort sort) {
      return relations.fetch(relations.sort(input(), sort.keys()), 0, sort.limit());
    }

    @Override
    public Draft limit(Operator.Limit limit) {
      return relations.fetch(input(), limit.offset(), limit.limit());
    }

    @Override
    public Draft groupLimit(LimitOperator.GroupLimit limit) {
      LogicalNode first =
          ((GroupLimit) limit.on(InlineRows.empty(node.input().columns()))).byWindow();
      List<WindowCall> ranks = ((Window) first.input()).calls();
      return relations.filter(
          relations.window(input(), limit.partition(), limit.order(), ranks),
          Filter.conditionOf(first));
    }

    /** It may stop early, and need not. */
    @Override
    public Draft firstShards(LimitOperator.FirstShards shards) {
      return input();
    }

    @Override
    public Draft generate(CallOperator.Generate generate) {
      throw TypeWriter.refusal("the table function " + generate.call().function());
    }

    @Override
    public Draft loop(LoopOperator.Loop loop) {
      throw TypeWriter.refusal("recursion");
    }

    @Override
    public Draft workingScan(LoopOperator.WorkingScan scan) {
      throw TypeWriter.refusal("recursion");
    }

    @Override
    public Draft materialize(LoopOperator.Materialize materialize) {
      throw TypeWriter.refusal("recursion");
    }

    @Override
    public Draft union(Operator.Union union) {
      return relations.combine(
          SetRel.SetOp.SET_OP_UNION_ALL, inputs, union.sources(), union.outputs());
    }

    @Override
    public Draft receive(Operator.Receive receive) {
      return fragment(receive.fragment());
    }

    @Override
    public Draft temp(Operator.Temp temp) {
      return plan.shared(input());
    }

    @Override
    public Draft tempScan(Operator.TempScan scan) {
      return fragment(scan.fragment()).rename(scan.sources(), scan.outputs());
    }

    @Override
    public Draft pushed(Operator.Pushed pushed) {
      return input();
    }

    @Override
    public Draft send(Operator.Send send) {
      if (send.heavy() != null) {
        throw TypeWriter.refusal(
            "a send that spreads or replicates heavy keys (turn off the engine's skewJoins)");
      }
      if (send.table() != null) {
        throw TypeWriter.refusal(
            "a send to the shards of a table (leave shard-routing out of the engine's extras)");
      }
      RelationWriter.Holding keyed =
          relations.holding(input(), relations.on(input().fields()).write(send.keys()));
      ExchangeRel.Builder exchange =
          ExchangeRel.newBuilder()
              .setInput(keyed.draft().build())
              .setPartitionCount(send.targets().size());
      switch (send.routing()) {
        case GATHER, ORDERED_GATHER ->
            exchange.setSingleTarget(
                ExchangeRel.SingleBucketExpression.newBuilder()
                    .setExpression(Written.of(0).message()));
        case BROADCAST -> exchange.setBroadcast(ExchangeRel.Broadcast.getDefaultInstance());
        case HASH ->
            exchange.setScatterByFields(
                ExchangeRel.ScatterFields.newBuilder().addAllFields(keyed.references()));
      }
      ListMultimap<String, Integer> buckets = LinkedListMultimap.create();
      send.targets().forEach(machine -> buckets.put(machine, buckets.size()));
      buckets
          .asMap()
          .forEach(
              (machine, own) ->
                  exchange.addTargets(
                      ExchangeRel.ExchangeTarget.newBuilder()
                          .setUri(
                              "machine:"
                                  + URLEncoder.encode(machine, StandardCharsets.UTF_8)
                                      .replace("+", "%20"))
                          .addAllPartitionId(own)));
      // Substrait has no relation that merges sorted streams.
      return relations.sort(
          Draft.of(
              List.of(keyed.draft()),
              keyed.draft().fields(),
              common -> Rel.newBuilder().setExchange(exchange.setCommon(common))),
          send.order());
    }
  }
}
