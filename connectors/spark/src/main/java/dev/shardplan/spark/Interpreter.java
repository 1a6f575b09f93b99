package dev.shardplan.spark;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.embedded.EmbeddedExecutor;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Has the embedded executor, on Spark's executors, compute what Spark has no exact counterpart of.
 * The expression or operator travels as the JSON of a small plan.
 */
final class Interpreter implements Serializable {
  private static final long serialVersionUID = 1;
  private static final ImmutableList<String> HERE = ImmutableList.of("here");
  private static final Estimate NO_ESTIMATE = new Estimate(0, 0, 0, 0, 0, 0, 0);

  private final UserFunctions functions;

  Interpreter(UserFunctions functions) {
    this.functions = functions;
  }

  /** A plan whose result is the root's columns. Its fragments are numbered from 0. */
  static Plan planOf(PhysicalNode... roots) {
    return new Plan(
        IntStream.range(0, roots.length)
            .mapToObj(i -> new Fragment(i, roots[i]))
            .collect(toImmutableList()),
        mapAll(
            roots[roots.length - 1].columns(),
            column -> new LogicalPlan.Output(column.name(), column)),
        NO_ESTIMATE,
        new Plan.Planning(0, true),
        ImmutableList.of());
  }

  static PhysicalNode node(
      Operator operator, List<PhysicalNode> inputs, List<Column> columns, List<String> machines) {
    return new PhysicalNode(
        operator,
        ImmutableList.copyOf(inputs),
        ImmutableList.copyOf(columns),
        ImmutableList.copyOf(machines),
        NO_ESTIMATE);
  }

  org.apache.spark.sql.catalyst.expressions.Expression evaluate(
      Expression expression,
      Function<Column, org.apache.spark.sql.catalyst.expressions.Expression> inputs) {
    ImmutableList<Column> read = expression.columns().asList();
    Assignment result = Assignment.of("value", expression);
    PhysicalNode header =
        node(new Operator.InlineRows(read, ImmutableList.of()), List.of(), read, HERE);
    String json =
        written(
            node(
                new Operator.Project(ImmutableList.of(result)),
                List.of(header),
                List.of(result.column()),
                HERE));
    List<org.apache.spark.sql.catalyst.expressions.Expression> arguments = mapAll(read, inputs);
    Codec value = Codec.of(expression.type());
    return Catalyst.apply(
        new Evaluation(this, json, Codec.of(read, arguments), value),
        arguments,
        value.held(),
        !expression.isVolatile());
  }

  /** Runs the node's operator on each partition of its inputs, which it holds in memory. */
  Rows run(PhysicalNode node, List<Rows> inputs) {
    List<Integer> widths = mapAll(inputs, input -> input.columns().size());
    Cluster tables = cluster(widths, table -> Stream::empty);
    List<PhysicalNode> scans = new ArrayList<>();
    Map<Column, Codec> held = new HashMap<>();
    for (Rows input : inputs) {
      List<Column> columns = input.columns();
      Streams.forEachPair(columns.stream(), input.codecs().stream(), held::put);
      scans.add(
          node(
              new Operator.Scan(
                  tables.tables().get(scans.size()),
                  "input",
                  Maps.toMap(columns, columns::indexOf),
                  Literal.TRUE,
                  ImmutableList.of(new Operator.ShardRead(0, HERE.get(0)))),
              List.of(),
              columns,
              HERE));
    }
    String json = written(node(node.operator(), scans, node.columns(), HERE));
    held.values().removeIf(codec -> !codec.canWrite());
    List<List<Codec>> read = mapAll(inputs, Rows::codecs);
    List<Codec> written =
        mapAll(node.columns(), column -> held.getOrDefault(column, Codec.of(column.type())));
    return Rows.computed(
        "Interpreted" + node.operator().getClass().getSimpleName(),
        node.columns(),
        mapAll(written, Codec::held),
        mapAll(inputs, Rows::plan),
        plans ->
            plans.size() == 1
                ? Scala.run(plans.get(0))
                    .mapPartitions(rows -> run(json, List.of(rows), read, written))
                : Scala.run(plans.get(0))
                    .zipPartitions(
                        Scala.run(plans.get(1)),
                        (left, right) -> run(json, List.of(left, right), read, written)));
  }

  private Iterator<InternalRow> run(
      String json,
      List<Iterator<InternalRow>> inputs,
      List<List<Codec>> read,
      List<Codec> written) {
    Cluster cluster =
        cluster(
            mapAll(read, List::size),
            table ->
                () ->
                    Streams.stream(inputs.get(table))
                        .map(
                            row -> {
                              List<Codec> own = read.get(table);
                              return Arrays.copyOf(Codec.read(row, own), own.size() + 1);
                            }));
    return Codec.write(
        EmbeddedExecutor.forCluster(cluster).run(PlanJson.read(json, cluster)).rows().iterator(),
        written);
  }

  /** One machine with a table for each input. A table has a spare column, since it needs one. */
  private Cluster cluster(List<Integer> widths, IntFunction<ScannableTable> sources) {
    ObjectNode state = Json.object();
    state.putArray("machines").addObject().put("name", HERE.get(0));
    ArrayNode tables = state.putArray("tables");
    for (int width : widths) {
      ObjectNode table = Json.object().put("name", "input" + tables.size());
      table.putObject("source").put("type", "partition").put("input", tables.size());
      ArrayNode columns = table.putArray("columns");
      IntStream.rangeClosed(0, width)
          .forEach(i -> columns.addObject().put("name", "c" + i).put("type", "opaque"));
      tables.add(table);
    }
    TableFactory factory =
        new TableFactory() {
          @Override
          public String type() {
            return "partition";
          }

          @Override
          public ScannableTable create(SourceDefinition source) {
            return sources.apply(source.json().get("input").integer(0, 1));
          }
        };
    return Cluster.of(state, Path.of(""), Adapters.builtIn().with(factory))
        .withFunctions(functions.get());
  }

  /** A function travels by its name, which must not come to mean another function on arrival. */
  private String written(PhysicalNode root) {
    Operator operator = root.operator();
    operator.expressions().forEach(this::checkCalls);
    if (operator instanceof Operator.Aggregate aggregate) {
      aggregate.calls().forEach(call -> check(call.function()));
    } else if (operator instanceof Operator.Window window) {
      window.calls().forEach(call -> check(call.function()));
    } else if (operator instanceof CallOperator.Generate generate) {
      check(generate.call().function());
    }
    return Json.print(PlanJson.write(planOf(root)));
  }

  private void checkCalls(Expression expression) {
    if (expression instanceof Call call) {
      check(call.function());
    }
    expression.operands().forEach(this::checkCalls);
  }

  private void check(FunctionDefinition function) {
    if (!Functions.standard().contains(function)
        && functions.get().stream().noneMatch(given -> given.name().equals(function.name()))) {
      throw new InvalidPlanException(
          "Spark's executors lack the function \""
              + function.name()
              + "\"; pass it to SparkExecutor.withFunctions");
    }
  }

  private static final class Evaluation implements Catalyst.RowFunction {
    private static final long serialVersionUID = 1;
    private final Interpreter interpreter;
    private final String json;
    private final ImmutableList<Codec> inputs;
    private final Codec result;
    private transient @Nullable Evaluator evaluator;

    Evaluation(Interpreter interpreter, String json, ImmutableList<Codec> inputs, Codec result) {
      this.interpreter = interpreter;
      this.json = json;
      this.inputs = inputs;
      this.result = result;
    }

    @Override
    public @Nullable Object apply(InternalRow row) {
      if (evaluator == null) {
        PhysicalNode project =
            PlanJson.read(json, interpreter.cluster(List.of(), table -> Stream::empty))
                .result()
                .root();
        evaluator =
            Evaluator.of(
                project.operator().expressions().get(0), project.input().columns()::indexOf);
      }
      return result.write(evaluator.evaluate(Codec.read(row, inputs)));
    }
  }
}
