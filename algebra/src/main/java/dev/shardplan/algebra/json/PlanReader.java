package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ObjectArrays;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what {@link PlanWriter} writes. */
final class PlanReader {
  private static final String[] NODE_FIELDS = {
    "type", "columns", "machines", "estimate", "base", "head", "input"
  };

  private final Catalog catalog;
  private final PlanBuilder builder;
  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final TermReader terms =
      new TermReader(
          id -> Terms.resolved(column(id)),
          json -> {
            throw json.error("a physical plan has no subqueries");
          });

  private final Map<String, Recursion.Label> labels = new HashMap<>();
  private boolean hasEarlierTypes;

  PlanReader(Catalog catalog) {
    this.catalog = catalog;
    this.builder = PlanBuilder.over(new FunctionsOnly(catalog.functions()));
  }

  /** A plan's types name their own time zones, so the catalog's must not apply. */
  private record FunctionsOnly(Functions functions) implements Catalog {
    @Override
    public Optional<Table> table(String name) {
      return Optional.empty();
    }

    @Override
    public List<String> names() {
      return List.of();
    }
  }

  Plan read(JsonInput json) {
    json.checkVersion(PlanJson.VERSION);
    json.allowing(
        "query",
        "version",
        "estimate",
        "planning",
        "fragments",
        "outputs",
        "columns",
        "assumptions",
        "origins",
        "alternatives",
        "trace");
    for (JsonInput column : json.get("columns").items()) {
      column.allowing("id", "name", "type", "table");
      Column declared =
          new Column(
              column.optional("table").map(JsonInput::text).orElse(null),
              column.get("name").text(),
              column.get("type").type());
      if (columns.put(column.get("id").text(), declared) != null) {
        throw column.error("two columns have this id");
      }
    }
    ImmutableList<Fragment> fragments =
        mapAll(
            json.get("fragments").items(),
            fragment ->
                new Fragment(
                    fragment
                        .allowing("id", "machines", "root")
                        .get("id")
                        .integer(0, Integer.MAX_VALUE),
                    node(fragment.get("root"), texts(fragment, "machines"))));
    ImmutableList<LogicalPlan.Output> outputs =
        mapAll(
            json.get("outputs").items(),
            output ->
                new LogicalPlan.Output(
                    output.allowing("name", "column").get("name").text(),
                    column(output.get("column"))));
    Plan.Planning planning =
        json.optional("planning")
            .map(
                how ->
                    new Plan.Planning(
                        amount(how.allowing("millis", "exact"), "millis"),
                        how.flag("exact", false)))
            .orElse(new Plan.Planning(0, false));
    return new Plan(fragments, outputs, estimate(json), planning, texts(json, "assumptions"));
  }

  private PhysicalNode node(JsonInput json, ImmutableList<String> readersMachines) {
    ImmutableList<String> machines =
        json.has("machines") ? texts(json, "machines") : readersMachines;
    List<JsonInput> inputs =
        concat(concat(json.list("base"), json.list("head")), json.list("input"));
    ImmutableList<PhysicalNode> below = mapAll(inputs, input -> node(input, machines));
    return new PhysicalNode(
        json.locating(() -> operator(json)),
        below,
        columns(json.list("columns")),
        machines,
        estimate(json));
  }

  private Operator operator(JsonInput json) {
    String type = Names.fold(json.get("type").text());
    return switch (type) {
      case "scan" ->
          scan(with(json, "table", "as", "read", "condition", "shards", "index", "sortedBy"));
      case "write" -> write(with(json, "table", "action", "row", "key", "shardKey", "shards"));
      case "store" -> store(with(json, "table", "key", "buckets", "replicated"));
      case "inline" ->
          new Operator.InlineRows(
              columns(with(json, "field", "row").list("field")),
              RelationReader.rows(json, mapAll(columns(json.list("field")), Column::type)));
      case "selection" -> new Operator.Filter(condition(with(json, "condition"), "condition"));
      case "projection" ->
          new Operator.Project(mapAll(definitions(with(json, "field"), "field"), this::assignment));
      case "grouping" ->
          new Operator.Aggregate(
              with(json, "phase", "key", "aggregate", "sortedBy")
                  .get("phase")
                  .choice("phase", Operator.Phase.class),
              columns(json.list("key")),
              mapAll(definitions(json, "aggregate"), this::aggregate),
              sortedBy(json));
      case "window" ->
          window(definitions(with(json, "field", "sortedBy"), "field"), sortedBy(json));
      case "sort" ->
          new Operator.Sort(
              order(terms.order(with(json, "order", "count").list("order"))), count(json));
      case "limit" ->
          new Operator.Limit(
              with(json, "offset", "count").optional("offset").map(JsonInput::count).orElse(0L),
              count(json));
      case "union" -> union(with(json, "field", "source"));
      case "generic-limit" ->
          new LimitOperator.GenericLimit(
              order(terms.order(with(json, "order", "offset", "count", "first").list("order"))),
              new Slice(resolve(terms.count(json, "offset")), resolve(terms.count(json, "count"))),
              json.flag("first", false));
      case "group-limit" ->
          new LimitOperator.GroupLimit(
              columns(with(json, "key", "order", "ranking", "count").list("key")),
              order(terms.order(json.list("order"))),
              json.get("ranking").choice("ranking", GroupLimit.Ranking.class),
              json.get("count").count());
      case "first-shards" ->
          new LimitOperator.FirstShards(
              with(json, "count", "descending").get("count").count(),
              json.flag("descending", false));
      case "generate" -> generate(with(json, "function", "argument", "value", "position", "outer"));
      case "loop" -> loop(json);
      case "working-scan" ->
          new LoopOperator.WorkingScan(
              label(with(json, "name", "field", "buckets", "key")),
              columns(json.list("field")),
              texts(json, "buckets"),
              columns(json.list("key")));
      case "materialize" -> {
        with(json);
        yield new LoopOperator.Materialize();
      }
      case "send" ->
          send(
              with(
                  json,
                  "routing",
                  "to",
                  "key",
                  "order",
                  "spread",
                  "replicate",
                  "shardsOf",
                  "copiesOf"));
      case "pushed" -> {
        with(json);
        yield new Operator.Pushed();
      }
      case "receive" -> new Operator.Receive(fragment(with(json, "fragment")));
      case "temp" -> new Operator.Temp(with(json, "name").get("name").text());
      case "temp-scan" ->
          new Operator.TempScan(
              fragment(with(json, "fragment", "field", "source")),
              defined(json.list("field"), columns(json.list("source"))),
              columns(json.list("source")));
      default ->
          join(
              AlgebraJson.joinKindOf(type)
                  .orElseThrow(() -> json.get("type").error("unknown operator \"" + type + "\"")),
              with(
                  json,
                  "algorithm",
                  "build",
                  "key",
                  "condition",
                  "test",
                  "mark",
                  "reduction",
                  "sortedBy"));
    };
  }

  private Assignment assignment(JsonInput field) {
    Expression value = expression(field.get("expression"));
    return new Assignment(defined(field.get("name"), value.type()), value);
  }

  private Operator send(JsonInput json) {
    return new Operator.Send(
        json.get("routing").choice("routing", Operator.Routing.class),
        texts(json, "to"),
        mapAll(json.list("key"), this::expression),
        order(terms.order(json.list("order"))),
        heavyKeys(json),
        json.optional("copiesOf").or(() -> json.optional("shardsOf")).map(this::table).orElse(null),
        json.has("copiesOf"));
  }

  private Operator.Union union(JsonInput json) {
    ImmutableList<ImmutableList<Column>> sources =
        mapAll(json.list("source"), source -> columns(source.items()));
    return new Operator.Union(
        defined(json.list("field"), sources.isEmpty() ? List.of() : sources.get(0)), sources);
  }

  private Recursion.Label label(JsonInput json) {
    return labels.computeIfAbsent(json.get("name").text(), Recursion.Label::new);
  }

  private Operator generate(JsonInput json) {
    Functions.Resolved resolved =
        catalog
            .functions()
            .resolve(json.get("function").name(), mapAll(json.list("argument"), this::expression));
    if (!(resolved.function() instanceof TableFunction function)) {
      throw json.error(resolved.function().name() + " is not a table function");
    }
    return new CallOperator.Generate(
        new TableCall(
            function,
            resolved.arguments(),
            column(json.get("value")),
            column(json.get("position")),
            json.flag("outer", false)));
  }

  private static Operator.@Nullable HeavyKeys heavyKeys(JsonInput send) {
    if (send.has("spread") && send.has("replicate")) {
      throw send.error("a send spreads heavy keys or replicates them, not both");
    }
    List<JsonInput> values = concat(send.list("spread"), send.list("replicate"));
    return values.isEmpty()
        ? null
        : new Operator.HeavyKeys(mapAll(values, TermReader::literal), send.has("replicate"));
  }

  private Table table(JsonInput name) {
    return catalog
        .table(name.text())
        .orElseThrow(() -> new UnknownNameException("table", name.text(), catalog.names()));
  }

  private static ImmutableList<Integer> positionsIn(Table table, List<JsonInput> names) {
    return mapAll(names, name -> table.positionOf(name.text()));
  }

  private Operator store(JsonInput json) {
    return new Sink.Store(
        json.optional("table").map(JsonInput::text).orElse(null),
        columns(json.list("key")),
        texts(json, "buckets"),
        json.flag("replicated", false));
  }

  private Operator loop(JsonInput json) {
    return new LoopOperator.Loop(
        label(with(json, "name", "field", "source", "all", "rounds")),
        union(json),
        json.flag("all", false),
        json.get("rounds").integer(1, Integer.MAX_VALUE));
  }

  private Operator write(JsonInput json) {
    Table table = table(json.get("table"));
    Map<Integer, Column> row = new LinkedHashMap<>();
    for (JsonInput value : json.list("row")) {
      int position = table.positionOf(value.allowing("name", "column").get("column").text());
      if (row.put(position, column(value.get("name"))) != null) {
        throw value.error("a column has two values");
      }
    }
    return new Sink.Write(
        table,
        expression(json.get("action")),
        ImmutableMap.copyOf(row),
        positionsIn(table, json.list("key")),
        positionsIn(table, json.list("shardKey")),
        copies(json));
  }

  private Operator scan(JsonInput json) {
    Table table = table(json.get("table"));
    Map<Column, Integer> positions = new LinkedHashMap<>();
    for (JsonInput read : json.list("read")) {
      JsonInput id = read.allowing("name", "column").get("name");
      int position = table.positionOf(read.get("column").text());
      Type stored = table.columns().get(position).type();
      hasEarlierTypes |= isRefinedTo(column(id).type(), stored);
      positions.put(defined(id, stored), position);
    }
    return new Operator.Scan(
        table,
        json.get("as").text(),
        ImmutableMap.copyOf(positions),
        condition(json, "condition"),
        copies(json),
        index(json, table));
  }

  private @Nullable IndexRead index(JsonInput scan, Table table) {
    if (!scan.has("index") && !scan.has("sortedBy")) {
      return null;
    }
    JsonInput index = scan.get("index").allowing("columns", "method", "lookup");
    return new IndexRead(
        positionsIn(table, index.get("columns").items()),
        index.get("method").text(),
        columns(index.list("lookup")),
        sortedBy(scan));
  }

  private static ImmutableList<Operator.ShardRead> copies(JsonInput json) {
    return mapAll(
        json.list("shards"),
        copy ->
            new Operator.ShardRead(
                copy.allowing("shard", "machine").get("shard").integer(0, Integer.MAX_VALUE),
                copy.get("machine").text()));
  }

  private Operator join(JoinKind kind, JsonInput json) {
    ImmutableList<Operator.JoinKey> keys =
        mapAll(
            json.list("key"),
            key -> {
              if (!(expression(key) instanceof Comparison equality && equality.isEquality())) {
                throw key.error("a join key must be an equality");
              }
              return new Operator.JoinKey(
                  equality.left(), equality.right(), equality.comparator().isNullSafe());
            });
    return new Operator.Join(
        kind,
        json.get("algorithm").choice("join algorithm", Operator.JoinAlgorithm.class),
        json.get("build").choice("side", Operator.Side.class),
        keys,
        condition(json, "condition"),
        condition(json, "test"),
        json.optional("mark").map(this::column).orElse(null),
        json.flag("reduction", false),
        sortedBy(json));
  }

  private ImmutableList<SortKey> sortedBy(JsonInput json) {
    return order(terms.order(json.list("sortedBy")));
  }

  private AggregateCall aggregate(JsonInput field) {
    Invocation call = terms.invocation(field.get("expression"));
    Functions.Resolved resolved = resolve(call);
    if (!(resolved.function() instanceof AggregateFunction function)) {
      throw field.error(call.function() + " is not an aggregate");
    }
    return new AggregateCall(
        defined(field.get("name"), resultOf(resolved)),
        function,
        resolved.arguments(),
        call.distinct(),
        condition(field.get("expression"), "filter"),
        order(call.order()));
  }

  private Operator window(List<JsonInput> fields, ImmutableList<SortKey> sortedBy) {
    Set<List<?>> windows = new HashSet<>();
    List<WindowCall> calls = new ArrayList<>();
    ImmutableList<Column> partition = ImmutableList.of();
    ImmutableList<SortKey> order = ImmutableList.of();
    for (JsonInput field : fields) {
      Invocation call = terms.invocation(field.get("expression"));
      partition = columns(field.get("expression").get("over").list("partition"));
      Over over = requireNonNull(call.over());
      order = order(over.order());
      windows.add(List.of(partition, order));
      Functions.Resolved resolved = resolve(call);
      if (windows.size() > 1 || resolved.function() instanceof ScalarFunction) {
        throw field.error(
            "the calls of a window are window functions or aggregates with one partition and order");
      }
      calls.add(
          new WindowCall(
              defined(field.get("name"), resultOf(resolved)),
              resolved.function(),
              resolved.arguments(),
              condition(field.get("expression"), "filter"),
              over.frame()));
    }
    return new Operator.Window(partition, order, ImmutableList.copyOf(calls), sortedBy);
  }

  private Functions.Resolved resolve(Invocation call) {
    return catalog.functions().resolve(call.function(), mapAll(call.arguments(), this::resolve));
  }

  private static Type resultOf(Functions.Resolved call) {
    return call.function().signature().resultType(call.arguments());
  }

  private Expression resolve(Term term) {
    return builder.resolve(term);
  }

  private Expression expression(JsonInput json) {
    return resolve(terms.read(json));
  }

  private Expression condition(JsonInput owner, String field) {
    return resolve(terms.condition(owner, field));
  }

  private ImmutableList<SortKey> order(List<Order> keys) {
    return mapAll(
        keys,
        key -> {
          if (!(resolve(key.term()) instanceof Column column)) {
            throw new InvalidPlanException("a sort key must be a column");
          }
          return new SortKey(column, key.descending(), key.nullsFirst());
        });
  }

  /** A column where its values are made. In an older plan it takes their present type. */
  private Column defined(JsonInput id, Type actual) {
    Column declared = column(id);
    if (hasEarlierTypes && isRefinedTo(declared.type(), actual)) {
      columns.put(id.text(), new Column(declared.qualifier(), declared.name(), actual));
    }
    return column(id);
  }

  /**
   * Whether a state may now know more of a column than the plan did. An instant that was declared
   * as a timestamp was read in UTC, so in another zone the plan would mean something else.
   */
  private static boolean isRefinedTo(Type planned, Type present) {
    return (planned.equals(Type.OPAQUE) && !present.equals(Type.OPAQUE))
        || (planned.equals(Type.DOUBLE) && present.equals(Type.REAL))
        || (planned.equals(Type.TIMESTAMP) && present.equals(Type.TIMESTAMPTZ));
  }

  private ImmutableList<Column> defined(List<JsonInput> ids, List<Column> sources) {
    for (int i = 0; i < Math.min(ids.size(), sources.size()); i++) {
      defined(ids.get(i), sources.get(i).type());
    }
    return columns(ids);
  }

  private Column column(String id) {
    Column column = columns.get(id);
    if (column == null) {
      throw new InvalidPlanException(Names.unknown("column", id, columns.keySet()));
    }
    return column;
  }

  private Column column(JsonInput id) {
    return id.locating(() -> column(id.text()));
  }

  private ImmutableList<Column> columns(List<JsonInput> ids) {
    return mapAll(ids, this::column);
  }

  private static JsonInput with(JsonInput node, String... fields) {
    return node.allowing(ObjectArrays.concat(NODE_FIELDS, fields, String.class));
  }

  private static List<JsonInput> definitions(JsonInput owner, String field) {
    return mapAll(owner.list(field), definition -> definition.allowing("name", "expression"));
  }

  private static ImmutableList<String> texts(JsonInput owner, String field) {
    return mapAll(owner.list(field), JsonInput::text);
  }

  private static int fragment(JsonInput json) {
    return json.get("fragment").integer(0, Integer.MAX_VALUE);
  }

  private static long count(JsonInput json) {
    return json.optional("count").map(JsonInput::count).orElse(Sort.NO_LIMIT);
  }

  private static double amount(JsonInput owner, String field) {
    return owner.optional(field).map(JsonInput::amount).orElse(0.0);
  }

  /** A plan written by hand may leave its estimates out. */
  private static Estimate estimate(JsonInput owner) {
    return owner
        .optional("estimate")
        .map(
            json ->
                json.allowing(
                    "seconds",
                    "rows",
                    "bytes",
                    "cpuSeconds",
                    "diskSeconds",
                    "networkSeconds",
                    "networkBytes",
                    "peakMemoryBytes"))
        .map(
            json ->
                new Estimate(
                    amount(json, "rows"),
                    amount(json, "bytes"),
                    amount(json, "cpuSeconds"),
                    amount(json, "diskSeconds"),
                    amount(json, "networkSeconds"),
                    amount(json, "networkBytes"),
                    amount(json, "peakMemoryBytes")))
        .orElse(new Estimate(0, 0, 0, 0, 0, 0, 0));
  }
}
