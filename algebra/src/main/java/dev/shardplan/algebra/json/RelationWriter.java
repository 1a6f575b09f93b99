package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.logical.WorkingTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a logical plan, giving every column a name by which the builder finds it again. */
final class RelationWriter implements LogicalNode.Visitor<ObjectNode> {
  private final LogicalPlan plan;
  private final Map<Column, JsonNode> references = new HashMap<>();
  private final ExpressionWriter expressions =
      new ExpressionWriter(column -> requireNonNull(references.get(column)));
  private final UniqueNames aliases = new UniqueNames();
  private final UniqueNames columnNames = new UniqueNames();

  /** For each subplan under a renaming, the names of the columns that any reader takes from it. */
  private final Map<LogicalNode, Map<Column, String>> sharedFields = new HashMap<>();

  private final Map<LogicalNode, String> sharedNames = new HashMap<>();

  /** A recursion whose step is being written, with the shared subplans that read its rows. */
  private record Step(
      Recursion.Label label, String name, List<String> columns, List<ObjectNode> definitions) {}

  /** The innermost first. */
  private final Deque<Step> steps = new ArrayDeque<>();

  private final UniqueNames relationNames = new UniqueNames();
  private final List<ObjectNode> definitions = new ArrayList<>();

  RelationWriter(LogicalPlan plan) {
    this.plan = plan;
    List<LogicalNode> nodes = Subplans.nodes(plan.root());
    for (LogicalNode node : nodes) {
      if (node instanceof Scan scan) {
        relationNames.claim(scan.table().name());
        scan.table().columns().forEach(column -> columnNames.claim(column.name()));
      }
    }
    for (LogicalNode node : nodes) {
      if (node instanceof CteReference reference) {
        Map<Column, String> fields =
            sharedFields.computeIfAbsent(reference.input(), unused -> new LinkedHashMap<>());
        reference
            .sources()
            .forEach(source -> fields.computeIfAbsent(source, unused -> columnNames.claim("c")));
      }
    }
  }

  ObjectNode document() {
    ObjectNode root =
        projection(
            write(plan.root()),
            mapAll(plan.outputs(), LogicalPlan.Output::name),
            mapAll(plan.outputs(), LogicalPlan.Output::column));
    ObjectNode json = Json.object().put("version", AlgebraJson.VERSION);
    if (!definitions.isEmpty()) {
      json.putArray("with").addAll(definitions);
    }
    return json.set("plan", root);
  }

  private ObjectNode write(LogicalNode node) {
    return node.accept(this);
  }

  private void refer(Column column, @Nullable String table, String name) {
    boolean isPlainPath = !name.contains(".") && !name.equals("*");
    references.put(
        column,
        isPlainPath
            ? Json.value(table == null ? name : table + "." + name)
            : Json.typed("attribute").put("table", table).put("name", name));
  }

  private String define(Column column) {
    String name = columnNames.claim(column.name());
    refer(column, null, name);
    return name;
  }

  private static ObjectNode field(String name, JsonNode expression) {
    return Json.object().put("name", name).set("expression", expression);
  }

  private ObjectNode projection(ObjectNode input, Collection<String> names, List<Column> columns) {
    Iterator<String> name = names.iterator();
    return projection(
        input, Json.array(columns, column -> field(name.next(), expressions.write(column))));
  }

  private static ObjectNode projection(ObjectNode input, ArrayNode fields) {
    ObjectNode json = Json.typed("projection").set("field", fields);
    json.putArray("selection").add(input);
    return json;
  }

  @Override
  public ObjectNode scan(Scan scan) {
    if (scan.table().belongsToCaller()) {
      throw new InvalidQueryException(
          scan.table().name()
              + " is objects in the caller's process, so it cannot be written as JSON");
    }
    String alias = aliases.claim(scan.alias().replace('.', '_'));
    scan.positions()
        .forEach(
            (column, position) ->
                refer(column, alias, scan.table().columns().get(position).name()));
    return Json.typed("scan").put("table", scan.table().name()).put("as", alias);
  }

  @Override
  public ObjectNode inlineRows(InlineRows rows) {
    ObjectNode json =
        Json.typed("inline")
            .set(
                "field",
                Json.array(
                    rows.columns(),
                    column ->
                        Json.object()
                            .put("name", define(column))
                            .put("type", column.type().toString())));
    return json.set("row", expressions.rows(rows.rows()));
  }

  @Override
  public ObjectNode filter(Filter filter) {
    ObjectNode input = write(filter.input());
    return Json.typed("selection")
        .<ObjectNode>set("condition", expressions.conjuncts(filter.condition()))
        .set("table", input);
  }

  @Override
  public ObjectNode project(Project project) {
    ObjectNode input = write(project.input());
    return projection(
        input,
        Json.array(
                project.assignments(),
                assignment ->
                    field(define(assignment.column()), expressions.write(assignment.value())))
            .insert(0, "*"));
  }

  @Override
  public ObjectNode window(Window window) {
    ObjectNode input = write(window.input());
    return projection(
        input,
        Json.array(
                window.calls(),
                call ->
                    field(
                        define(call.column()),
                        expressions.window(call, window.partition(), window.order())))
            .insert(0, "*"));
  }

  @Override
  public ObjectNode cteReference(CteReference reference) {
    LogicalNode input = reference.input();
    if (input instanceof WorkingTable table) {
      ObjectNode json = workingTable(table);
      Streams.forEachPair(
          reference.outputs().stream(),
          reference.sources().stream(),
          (output, source) -> references.put(output, requireNonNull(references.get(source))));
      return json;
    }
    Map<Column, String> fields = requireNonNull(sharedFields.get(input));
    String alias = aliases.claim(reference.name().replace('.', '_'));
    Supplier<ObjectNode> body =
        () -> projection(write(input), fields.values(), ImmutableList.copyOf(fields.keySet()));
    ObjectNode json;
    if (input.freeColumns().isEmpty()) {
      if (!sharedNames.containsKey(input)) {
        ObjectNode relation = body.get();
        sharedNames.put(input, relationNames.claim(reference.name()));
        definitionsFor(input)
            .add(Json.object().put("name", sharedNames.get(input)).set("relation", relation));
      }
      json = Json.typed("shared").put("name", sharedNames.get(input)).put("as", alias);
    } else {
      // What reads an enclosing query's row can be written only inside that query.
      json = Json.typed("renaming");
      json.putArray("mapping")
          .add(Json.typed("relation-renaming-mapping").put("head", alias).set("base", body.get()));
    }
    for (int i = 0; i < reference.outputs().size(); i++) {
      refer(
          reference.outputs().get(i),
          alias,
          requireNonNull(fields.get(reference.sources().get(i))));
    }
    return json;
  }

  @Override
  public ObjectNode innerJoin(InnerJoin join) {
    ArrayNode inputs = Json.array(join.inputs(), this::write);
    JsonNode head = inputs.remove(inputs.size() - 1);
    ObjectNode json =
        Json.typed("theta-join")
            .set(
                "base",
                inputs.size() == 1
                    ? inputs.get(0)
                    : Json.typed("cross-product").set("input", inputs));
    return json.<ObjectNode>set("head", head)
        .set("condition", expressions.conjuncts(join.condition()));
  }

  @Override
  public ObjectNode join(Join join) {
    ObjectNode json = Json.typed(AlgebraJson.typeOf(join.kind())).set("base", write(join.left()));
    json.set("head", write(join.right()));
    json.set("condition", expressions.conjuncts(join.condition()));
    if (join.kind().hasTest()) {
      json.set("test", expressions.conjuncts(join.test()));
    }
    if (join.mark() != null) {
      json.put("mark", define(join.mark()));
    }
    return join.isDependent() ? json.put("lateral", true) : json;
  }

  @Override
  public ObjectNode aggregate(Aggregate aggregate) {
    ObjectNode json = Json.typed("grouping").set("base", write(aggregate.input()));
    json.set("key", expressions.writeAll(aggregate.keys()));
    return json.set(
        "aggregate",
        Json.array(
            aggregate.calls(), call -> field(define(call.column()), expressions.aggregate(call))));
  }

  @Override
  public ObjectNode setOperation(SetOperation operation) {
    List<String> names = mapAll(operation.outputs(), this::define);
    ObjectNode json = Json.typed(Names.of(operation.kind())).put("all", operation.all());
    ArrayNode inputs = json.putArray("input");
    for (int i = 0; i < operation.inputs().size(); i++) {
      inputs.add(projection(write(operation.inputs().get(i)), names, operation.sources().get(i)));
    }
    return json;
  }

  @Override
  public ObjectNode groupLimit(GroupLimit limit) {
    return write(limit.byWindow());
  }

  @Override
  public ObjectNode genericLimit(GenericLimit limit) {
    return expressions
        .slice(Json.typed("limit"), limit.slice())
        .set("base", write(new Sort(limit.input(), limit.keys(), 0, Sort.NO_LIMIT)));
  }

  @Override
  public ObjectNode generate(Generate generate) {
    ObjectNode input = write(generate.input());
    TableCall call = generate.call();
    return expressions
        .generate(call)
        .put("value", define(call.value()))
        .put("position", define(call.position()))
        .set("base", input);
  }

  @Override
  public ObjectNode recursion(Recursion recursion) {
    SetOperation union = recursion.union();
    String name = relationNames.claim(recursion.label().toString().replace('.', '_'));
    List<String> names = mapAll(union.outputs(), this::define);

    ObjectNode json = Json.typed("recursion").put("name", name).put("all", recursion.all());
    json.set("base", projection(write(recursion.anchor()), names, union.sources().get(0)));
    steps.push(new Step(recursion.label(), name, names, new ArrayList<>()));
    json.set("head", projection(write(recursion.step()), names, union.sources().get(1)));
    List<ObjectNode> own = steps.pop().definitions;
    return own.isEmpty() ? json : json.set("with", Json.array(own, definition -> definition));
  }

  private List<ObjectNode> definitionsFor(LogicalNode shared) {
    return steps.stream()
        .filter(step -> Recursion.readBy(shared).contains(step.label))
        .findFirst()
        .map(Step::definitions)
        .orElse(definitions);
  }

  @Override
  public ObjectNode workingTable(WorkingTable table) {
    Step step =
        steps.stream().filter(around -> around.label == table.label()).findFirst().orElseThrow();
    String alias = aliases.claim(step.name);
    for (int i = 0; i < table.outputs().size(); i++) {
      refer(table.outputs().get(i), alias, step.columns.get(i));
    }
    return Json.typed("shared").put("name", step.name).put("as", alias);
  }

  @Override
  public ObjectNode barrier(Barrier barrier) {
    return write(barrier.input());
  }

  @Override
  public ObjectNode foreign(Foreign foreign) {
    throw foreign.operator().refusal();
  }

  @Override
  public ObjectNode division(Division division) {
    List<String> keyNames = mapAll(division.divisorKeys(), key -> columnNames.claim(key.name()));
    ObjectNode dividend = projection(write(division.dividend()), keyNames, division.dividendKeys());
    dividend.withArrayProperty("field").addAll(expressions.writeAll(division.quotient()));
    return Json.typed("division")
        .<ObjectNode>set("base", dividend)
        .set("head", projection(write(division.divisor()), keyNames, division.divisorKeys()));
  }

  @Override
  public ObjectNode sort(Sort sort) {
    ObjectNode json = write(sort.input());
    if (!sort.keys().isEmpty()) {
      json =
          Json.typed("sort")
              .<ObjectNode>set("order", expressions.order(sort.keys()))
              .set("base", json);
    }
    if (!sort.dropsRows()) {
      return json;
    }
    ObjectNode limit = Json.typed("limit").put("offset", sort.offset());
    return (sort.limit() == Sort.NO_LIMIT ? limit : limit.put("count", sort.limit()))
        .set("base", json);
  }
}
