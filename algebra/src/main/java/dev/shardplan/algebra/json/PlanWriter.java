package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a physical plan. Columns are declared once, at the top, and used by their {@code id}. */
final class PlanWriter implements Operator.Visitor<ObjectNode> {
  private final ColumnNames names = new ColumnNames();
  private final UniqueNames loopNames = new UniqueNames();
  private final Map<Recursion.Label, String> loops = new HashMap<>();
  private final ExpressionWriter expressions =
      new ExpressionWriter(column -> Json.value(names.of(column)));

  ObjectNode write(Plan plan) {
    ObjectNode json = Json.object().set("estimate", estimate(plan.estimate()));
    json.putObject("planning")
        .put("millis", plan.planning().millis())
        .put("exact", plan.planning().exact());
    json.set(
        "fragments",
        Json.array(
            plan.fragments(),
            fragment ->
                Json.object()
                    .put("id", fragment.id())
                    .<ObjectNode>set("machines", texts(fragment.machines()))
                    .set("root", node(fragment.root(), fragment.machines()))));
    json.set(
        "outputs",
        Json.array(
            plan.outputs(),
            output ->
                Json.object().put("name", output.name()).put("column", names.of(output.column()))));
    json.set("columns", Json.array(names.columns(), this::declaration));
    json.set("assumptions", texts(plan.assumptions()));
    if (plan.origins().areOf(plan)) {
      json.set("origins", OriginsJson.write(plan, json.get("fragments")));
    }
    return json.put("version", PlanJson.VERSION);
  }

  private ObjectNode declaration(Column column) {
    ObjectNode json =
        Json.object()
            .put("id", names.of(column))
            .put("name", column.name())
            .put("type", column.type().toString());
    return column.qualifier() == null ? json : json.put("table", column.qualifier());
  }

  /** A node names its machines only where they differ from its reader's. */
  private ObjectNode node(PhysicalNode node, List<String> readersMachines) {
    List<ObjectNode> inputs = mapAll(node.inputs(), input -> node(input, node.machines()));
    ObjectNode json = node.operator().accept(this);
    if (!node.operator().sortedBy().isEmpty()) {
      json.set("sortedBy", expressions.order(node.operator().sortedBy()));
    }
    json.set("columns", expressions.writeAll(node.columns()));
    if (!node.machines().equals(readersMachines)) {
      json.set("machines", texts(node.machines()));
    }
    json.set("estimate", estimate(node.estimate()));
    if (node.operator() instanceof Operator.Union) {
      json.putArray("input").addAll(inputs);
    } else {
      for (int i = 0; i < inputs.size(); i++) {
        json.set(i == 0 ? "base" : "head", inputs.get(i));
      }
    }
    return json;
  }

  private static ObjectNode estimate(Estimate estimate) {
    return Json.object()
        .put("seconds", estimate.seconds())
        .put("rows", estimate.rows())
        .put("networkBytes", estimate.networkBytes())
        .put("peakMemoryBytes", estimate.peakMemoryBytes())
        .put("bytes", estimate.bytes())
        .put("cpuSeconds", estimate.cpuSeconds())
        .put("diskSeconds", estimate.diskSeconds())
        .put("networkSeconds", estimate.networkSeconds());
  }

  private static ArrayNode texts(List<String> texts) {
    return Json.array(texts, Json::value);
  }

  private ObjectNode defining(Column column, JsonNode expression) {
    return Json.object().put("name", names.of(column)).set("expression", expression);
  }

  @Override
  public ObjectNode scan(Operator.Scan scan) {
    ObjectNode json = Json.typed("scan").put("table", scan.table().name()).put("as", scan.alias());
    json.set(
        "read",
        Json.array(
            scan.positions().entrySet(),
            read ->
                Json.object()
                    .put("name", names.of(read.getKey()))
                    .put("column", scan.table().columns().get(read.getValue()).name())));
    json.set("condition", expressions.conjuncts(scan.filter()));
    IndexRead index = scan.index();
    if (index != null) {
      ObjectNode read = json.putObject("index").put("method", index.method());
      read.set("columns", columnsOf(scan.table(), index.columns()));
      if (!index.lookupKeys().isEmpty()) {
        read.set("lookup", expressions.writeAll(index.lookupKeys()));
      }
    }
    return json.set("shards", copies(scan.shards()));
  }

  private static ArrayNode columnsOf(Table table, List<Integer> positions) {
    return texts(mapAll(positions, position -> table.columns().get(position).name()));
  }

  private static ArrayNode copies(List<Operator.ShardRead> copies) {
    return Json.array(
        copies, copy -> Json.object().put("shard", copy.shard()).put("machine", copy.machine()));
  }

  @Override
  public ObjectNode write(Sink.Write write) {
    Table table = write.table();
    ObjectNode json = Json.typed("write").put("table", table.name());
    json.set("action", expressions.write(write.action()));
    json.set(
        "row",
        Json.array(
            write.row().entrySet(),
            value ->
                Json.object()
                    .put("name", names.of(value.getValue()))
                    .put("column", table.columns().get(value.getKey()).name())));
    json.set("key", columnsOf(table, write.key()));
    json.set("shardKey", columnsOf(table, write.shardKey()));
    return json.set("shards", copies(write.copies()));
  }

  @Override
  public ObjectNode store(Sink.Store store) {
    ObjectNode json = Json.typed("store");
    if (store.table() != null) {
      json.put("table", store.table());
    }
    json.set("key", expressions.writeAll(store.key()));
    return json.put("replicated", store.replicated()).set("buckets", texts(store.shards()));
  }

  @Override
  public ObjectNode inlineRows(Operator.InlineRows rows) {
    return Json.typed("inline")
        .<ObjectNode>set("field", expressions.writeAll(rows.header()))
        .set("row", expressions.rows(rows.rows()));
  }

  @Override
  public ObjectNode filter(Operator.Filter filter) {
    return Json.typed("selection").set("condition", expressions.conjuncts(filter.condition()));
  }

  @Override
  public ObjectNode project(Operator.Project project) {
    return Json.typed("projection")
        .set(
            "field",
            Json.array(
                project.assignments(),
                assignment ->
                    defining(assignment.column(), expressions.write(assignment.value()))));
  }

  @Override
  public ObjectNode join(Operator.Join join) {
    ObjectNode json =
        Json.typed(AlgebraJson.typeOf(join.kind()))
            .put("algorithm", Names.of(join.algorithm()))
            .put("build", Names.of(join.build()));
    json.set("key", Json.array(join.keys(), key -> expressions.write(key.asComparison())));
    json.set("condition", expressions.conjuncts(join.residual()));
    if (join.kind().hasTest()) {
      json.set("test", expressions.conjuncts(join.test()));
    }
    if (join.isReduction()) {
      json.put("reduction", true);
    }
    return join.mark() == null ? json : json.put("mark", names.of(join.mark()));
  }

  @Override
  public ObjectNode aggregate(Operator.Aggregate aggregate) {
    ObjectNode json =
        Json.typed("grouping")
            .put("phase", Names.of(aggregate.phase()))
            .set("key", expressions.writeAll(aggregate.keys()));
    return json.set(
        "aggregate",
        Json.array(
            aggregate.calls(), call -> defining(call.column(), expressions.aggregate(call))));
  }

  @Override
  public ObjectNode window(Operator.Window window) {
    return Json.typed("window")
        .set(
            "field",
            Json.array(
                window.calls(),
                call ->
                    defining(
                        call.column(),
                        expressions.window(call, window.partition(), window.order()))));
  }

  @Override
  public ObjectNode sort(Operator.Sort sort) {
    return counted(Json.typed("sort").set("order", expressions.order(sort.keys())), sort.limit());
  }

  @Override
  public ObjectNode limit(Operator.Limit limit) {
    return counted(Json.typed("limit").put("offset", limit.offset()), limit.limit());
  }

  private static ObjectNode counted(ObjectNode json, long limit) {
    return limit == Sort.NO_LIMIT ? json : json.put("count", limit);
  }

  @Override
  public ObjectNode union(Operator.Union union) {
    return Json.typed("union")
        .<ObjectNode>set("field", expressions.writeAll(union.outputs()))
        .set("source", Json.array(union.sources(), expressions::writeAll));
  }

  @Override
  public ObjectNode genericLimit(LimitOperator.GenericLimit limit) {
    return expressions
        .slice(Json.typed("generic-limit").put("first", limit.isFirstPhase()), limit.slice())
        .set("order", expressions.order(limit.keys()));
  }

  @Override
  public ObjectNode groupLimit(LimitOperator.GroupLimit limit) {
    ObjectNode json =
        Json.typed("group-limit")
            .put("ranking", Names.of(limit.ranking()))
            .put("count", limit.limit());
    return json.<ObjectNode>set("key", expressions.writeAll(limit.partition()))
        .set("order", expressions.order(limit.order()));
  }

  @Override
  public ObjectNode firstShards(LimitOperator.FirstShards shards) {
    return Json.typed("first-shards")
        .put("count", shards.rows())
        .put("descending", shards.descending());
  }

  @Override
  public ObjectNode generate(CallOperator.Generate generate) {
    TableCall call = generate.call();
    return expressions
        .generate(call)
        .put("value", names.of(call.value()))
        .put("position", names.of(call.position()));
  }

  @Override
  public ObjectNode loop(LoopOperator.Loop loop) {
    return union(loop.union())
        .put("type", "loop")
        .put("name", nameOf(loop.label()))
        .put("all", loop.all())
        .put("rounds", loop.mostRounds());
  }

  @Override
  public ObjectNode workingScan(LoopOperator.WorkingScan scan) {
    ObjectNode json =
        Json.typed("working-scan")
            .put("name", nameOf(scan.label()))
            .set("field", expressions.writeAll(scan.outputs()));
    return json.<ObjectNode>set("buckets", texts(scan.buckets()))
        .set("key", expressions.writeAll(scan.keys()));
  }

  private String nameOf(Recursion.Label label) {
    return loops.computeIfAbsent(label, unused -> loopNames.claim(label.toString()));
  }

  @Override
  public ObjectNode materialize(LoopOperator.Materialize materialize) {
    return Json.typed("materialize");
  }

  @Override
  public ObjectNode pushed(Operator.Pushed pushed) {
    return Json.typed("pushed");
  }

  @Override
  public ObjectNode send(Operator.Send send) {
    ObjectNode json =
        Json.typed("send")
            .put("routing", Names.of(send.routing()))
            .set("to", texts(send.targets()));
    if (!send.keys().isEmpty()) {
      json.set("key", expressions.writeAll(send.keys()));
    }
    if (send.table() != null) {
      json.put(send.toCopies() ? "copiesOf" : "shardsOf", send.table().name());
    }
    if (send.heavy() != null) {
      json.set(
          send.heavy().replicated() ? "replicate" : "spread",
          expressions.writeAll(send.heavy().values()));
    }
    return send.order().isEmpty() ? json : json.set("order", expressions.order(send.order()));
  }

  @Override
  public ObjectNode receive(Operator.Receive receive) {
    return Json.typed("receive").put("fragment", receive.fragment());
  }

  @Override
  public ObjectNode temp(Operator.Temp temp) {
    return Json.typed("temp").put("name", temp.name());
  }

  @Override
  public ObjectNode tempScan(Operator.TempScan scan) {
    return Json.typed("temp-scan")
        .put("fragment", scan.fragment())
        .<ObjectNode>set("field", expressions.writeAll(scan.outputs()))
        .set("source", expressions.writeAll(scan.sources()));
  }
}
