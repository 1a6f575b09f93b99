package dev.shardplan.catalyst.translation;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.catalyst.parts.Buckets;
import dev.shardplan.catalyst.parts.ExpressionWriter;
import dev.shardplan.catalyst.parts.SparkAggregates;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.statistics.Input;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PosExplode;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/**
 * Writes our plan as Spark's logical operators. Spark adds the exchanges and the phases of a
 * grouping itself, so sends leave only hints.
 */
public final class PlanWriter {

  private final Plan plan;
  private final SampledEstimator estimator;
  private final double mostBroadcastBytes;
  private final Map<PhysicalNode, Rows> written = new IdentityHashMap<>();

  private PlanWriter(Plan plan, SampledEstimator estimator, double mostBroadcastBytes) {
    this.mostBroadcastBytes = mostBroadcastBytes;
    this.plan = plan;
    this.estimator = estimator;
  }

  /**
   * The plan of the estimator's region, with the attributes that the region had.
   *
   * @param mostBroadcastBytes what a broadcast may grow to if every estimate that we are unsure of
   *     is wrong
   */
  public static LogicalPlan write(
      Plan plan, SampledEstimator estimator, double mostBroadcastBytes) {
    PhysicalNode end =
        keepIf(
                plan.nodes(),
                node ->
                    node.operator() instanceof CallOperator.Foreign foreign
                        && foreign.operator() == RegionReader.CONSUMER)
            .get(0);
    LogicalPlan root =
        new PlanWriter(plan, estimator, mostBroadcastBytes)
            .rowsOf(end.input())
            .as(((CallOperator.Foreign) end.operator()).arguments(), estimator.region().results());
    // A join on floats that came out of an OR lacks the keys that make -0 meet 0.
    return NormalizeFloatingNumbers.apply(root);
  }

  private Rows rowsOf(PhysicalNode node) {
    Rows rows = written.get(node);
    if (rows == null) {
      rows = node.operator().accept(new Step(node)).keeping(node.columns());
      written.put(node, rows);
    }
    return rows;
  }

  /** Writes one operator. */
  private final class Step implements Operator.Visitor<Rows> {
    private final PhysicalNode node;

    Step(PhysicalNode node) {
      this.node = node;
    }

    private Rows input() {
      return rowsOf(plan.sourcesOf(node).get(0));
    }

    @Override
    public Rows scan(Operator.Scan scan) {
      Input input = estimator.region().tableOf(scan.table()).input();
      Map<Column, Attribute> attributes =
          estimator.region().attributesOf(scan.table(), scan.positions());
      List<Expression> tests =
          new ExpressionWriter(column -> requireNonNull(attributes.get(column)))
              .write(Junction.conjuncts(scan.filter()));
      return new Rows(
              input.relation(),
              Maps.transformValues(attributes, Attribute::exprId),
              estimator.mostRows(scan),
              input.isRepeatable(),
              1,
              Option.empty())
          .filtered(
              concat(
                  input.partitionTests(),
                  mapAll(tests, test -> SparksFilters.standingAlone(test, input.bytes()))));
    }

    @Override
    public Rows filter(Operator.Filter filter) {
      return input().filtered(input().writer().write(Junction.conjuncts(filter.condition())));
    }

    @Override
    public Rows project(Operator.Project project) {
      Map<Column, dev.shardplan.algebra.expression.Expression> values =
          Assignment.asMap(project.assignments());
      return input()
          .projected(
              node.columns(),
              column ->
                  input().writer().writeAs(values.getOrDefault(column, column), column.type()));
    }

    @Override
    public Rows join(Operator.Join join) {
      JoinWriter writer = new JoinWriter(plan, node, mostBroadcastBytes);
      return join.isReduction()
          ? writer.runtimeFilter(
              input(), rowsOf(plan.collectorOf(node)), () -> rowsOf(node.inputs().get(1)))
          : writer.join(input(), rowsOf(node.inputs().get(1)));
    }

    /**
     * The partial phase is written as the whole grouping, which leaves the final one nothing to do.
     */
    @Override
    public Rows aggregate(Operator.Aggregate grouping) {
      Rows input = input();
      if (grouping.phase() == Operator.Phase.FINAL) {
        Map<Column, Column> sources = new HashMap<>(Maps.toMap(grouping.keys(), key -> key));
        grouping
            .calls()
            .forEach(call -> sources.put(call.column(), (Column) call.arguments().get(0)));
        return input.renamed(sources);
      }
      // A session window's mark would make it another kind of grouping.
      List<Attribute> keys =
          ImmutableSet.copyOf(
                  mapAll(
                      grouping.keys(), key -> input.attribute(key).withMetadata(Metadata.empty())))
              .asList();
      List<NamedExpression> results = new ArrayList<>(keys);
      Map<Column, ExprId> ids =
          new HashMap<>(Maps.toMap(grouping.keys(), key -> input.attribute(key).exprId()));
      for (AggregateCall call : grouping.calls()) {
        Option<Expression> filter =
            call.filter().equals(dev.shardplan.algebra.expression.Literal.TRUE)
                ? Option.empty()
                : Option.apply(input.writer().write(call.filter()));
        Expression value =
            SparkAggregates.write(
                call.function(),
                input.writer().write(call.arguments()),
                function -> function.toAggregateExpression(call.distinct(), filter));
        results.add(Trees.named(call.column().name(), value));
        ids.put(call.column(), results.get(results.size() - 1).exprId());
      }
      // Spark's planner takes only one kind of DISTINCT, with no filter.
      LogicalPlan written = new Aggregate(seq(keys), seq(results), input.plan(), Option.empty());
      if (grouping.calls().stream()
              .filter(AggregateCall::distinct)
              .map(
                  call ->
                      call.filter().equals(dev.shardplan.algebra.expression.Literal.TRUE)
                          ? Set.copyOf(call.arguments())
                          : call)
              .distinct()
              .count()
          > 1) {
        throw new Declined("our plan has several DISTINCT aggregates in one grouping");
      }
      return input.under(written, ids).atMost(keys.isEmpty() ? 1 : input.mostRows());
    }

    /** Our rules make only windows over whole partitions, of aggregates that skip NULLs. */
    @Override
    public Rows window(Operator.Window window) {
      Rows input = input();
      List<Expression> partition = input.writer().write(window.partition());
      WindowSpecDefinition whole =
          new WindowSpecDefinition(
              seq(partition),
              seq(List.of()),
              new SpecifiedWindowFrame(
                  RowFrame$.MODULE$, UnboundedPreceding$.MODULE$, UnboundedFollowing$.MODULE$));
      List<NamedExpression> results = new ArrayList<>();
      Map<Column, ExprId> ids = new HashMap<>(input.ids());
      for (WindowCall call : window.calls()) {
        Expression counts = input.writer().write(call.filter());
        Expression value =
            SparkAggregates.write(
                call.function(),
                input.writer().write(call.arguments()),
                function -> {
                  Expression filtered =
                      call.filter().equals(dev.shardplan.algebra.expression.Literal.TRUE)
                          ? function
                          : function.mapChildren(
                              argument ->
                                  new If(counts, argument, new Literal(null, argument.dataType())));
                  return new WindowExpression(
                      ((org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction)
                              filtered)
                          .toAggregateExpression(),
                      whole);
                });
        results.add(Trees.named(call.column().name(), value));
        ids.put(call.column(), results.get(results.size() - 1).exprId());
      }
      return input.under(
          new Window(seq(results), seq(partition), seq(List.of()), input.plan(), Option.empty()),
          ids);
    }

    /**
     * Our rules limit only the rows of a subquery of which it is asked whether there is one, or
     * two.
     */
    @Override
    public Rows limit(Operator.Limit limit) {
      Expression count = new Literal(Math.toIntExact(limit.limit()), DataTypes.IntegerType);
      return input()
          .under(new GlobalLimit(count, new LocalLimit(count, input().plan())))
          .atMost((double) limit.limit())
          .unrepeatable();
    }

    @Override
    public Rows generate(CallOperator.Generate generate) {
      TableCall call = generate.call();
      List<Expression> ends = input().writer().write(call.arguments().subList(0, 2));
      Attribute offset = Trees.attribute("offset", DataTypes.IntegerType, false);
      Attribute bucket = Trees.attribute("bucket", DataTypes.LongType, false);
      Rows rows =
          input()
              .under(
                  new Generate(
                      new PosExplode(Buckets.of(call.arguments()).across(ends.get(0), ends.get(1))),
                      seq(List.of()),
                      false,
                      Option.empty(),
                      seq(List.of(offset, bucket)),
                      input().plan()));
      return rows.projected(
              node.columns(),
              column ->
                  column == call.value()
                      ? bucket
                      : column == call.position()
                          ? new Add(Trees.cast(offset, DataTypes.LongType), Trees.constant(1))
                          : rows.attribute(column))
          .atMost(Double.POSITIVE_INFINITY);
    }

    @Override
    public Rows union(Operator.Union union) {
      List<LogicalPlan> branches = new ArrayList<>();
      List<Rows> inputs = mapAll(node.inputs(), PlanWriter.this::rowsOf);
      for (Rows input : inputs) {
        List<Column> sources = union.sources().get(branches.size());
        branches.add(
            new Project(
                seq(
                    mapAll(
                        node.columns(),
                        column ->
                            Trees.named(
                                column.name(),
                                input
                                    .writer()
                                    .writeAs(
                                        sources.get(union.outputs().indexOf(column)),
                                        column.type())))),
                input.plan()));
      }
      LogicalPlan all = new Union(seq(branches), false, false);
      return new Rows(
          all,
          Maps.toMap(
              node.columns(),
              column -> all.output().apply(node.columns().indexOf(column)).exprId()),
          inputs.stream().mapToDouble(Rows::mostRows).sum(),
          Iterables.all(inputs, Rows::isRepeatable),
          inputs.stream().mapToInt(Rows::operators).sum() + 1,
          Option.empty());
    }

    @Override
    public Rows foreign(CallOperator.Foreign foreign) {
      if (foreign.operator().handle() instanceof HintedInput hinted) {
        return input().hinted(Option.apply(hinted.hint()));
      }
      LogicalPlan own = (LogicalPlan) foreign.operator().handle();
      List<Attribute> given = list(own.children().head().output());
      List<Attribute> made = ForeignStep.resultsOf(own);
      Map<Column, ExprId> ids = new HashMap<>();
      Streams.forEachPair(
          concat(foreign.arguments(), foreign.results()).stream(),
          concat(given, made).stream(),
          (column, attribute) -> {
            if (own.outputSet().contains(attribute)
                && (foreign.results().contains(column) || !made.contains(attribute))) {
              ids.put(column, attribute.exprId());
            }
          });
      return input()
          .under(own.withNewChildren(seq(List.of(input().as(foreign.arguments(), given)))), ids)
          .atMost(
              own instanceof Generate
                  ? Double.POSITIVE_INFINITY
                  : input().mostRows() * foreign.operator().growth())
          .unrepeatable();
    }

    @Override
    public Rows send(Operator.Send send) {
      return input();
    }

    @Override
    public Rows receive(Operator.Receive receive) {
      return input();
    }

    /**
     * Spark runs equal exchanges once. A grouping ends in one anyway, and other rows get one of
     * their own.
     */
    @Override
    public Rows temp(Operator.Temp temp) {
      Rows input = input();
      LogicalPlan core = Shapes.core(input.plan());
      List<Attribute> keys =
          keepIf(
              list(input.plan().output()),
              column -> SparkTypes.ours(column.dataType()).hasEquality());
      return core instanceof Aggregate || !input.isRepeatable() || keys.isEmpty()
          ? input
          : input.under(
              new RepartitionByExpression(seq(keys), input.plan(), Option.empty(), Option.empty()));
    }

    @Override
    public Rows tempScan(Operator.TempScan scan) {
      if (!input().isRepeatable() && readersOf(scan.fragment()) > 1) {
        throw new Declined("our plan reads twice what may not give the same rows twice");
      }
      Map<Column, Column> sources = new HashMap<>();
      Streams.forEachPair(scan.outputs().stream(), scan.sources().stream(), sources::put);
      return input().renamed(Maps.filterKeys(sources, node.columns()::contains));
    }

    @Override
    public Rows inlineRows(Operator.InlineRows rows) {
      throw new Declined("a part of it has no rows");
    }

    @Override
    public Rows sort(Operator.Sort sort) {
      throw new IllegalArgumentException("a region has no sort of ours");
    }

    @Override
    public Rows pushed(Operator.Pushed pushed) {
      throw new IllegalArgumentException("a region's tables have no source");
    }
  }

  /** Without those that collect a runtime filter's keys, since such a filter can be left out. */
  private long readersOf(int fragment) {
    List<PhysicalNode> collectors =
        mapAll(keepIf(plan.nodes(), PhysicalNode::isRuntimeFilter), plan::collectorOf);
    return plan.nodes().stream()
        .filter(
            node ->
                node.operator() instanceof Operator.TempScan scan
                    && scan.fragment() == fragment
                    && !Iterables.any(collectors, collector -> collector == node))
        .count();
  }
}
