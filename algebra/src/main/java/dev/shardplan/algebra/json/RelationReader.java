package dev.shardplan.algebra.json;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads a logical plan's JSON through the plan builder. */
final class RelationReader {
  private static final List<String> TYPES =
      concat(
          mapAll(EnumSet.allOf(JoinKind.class), AlgebraJson::typeOf),
          List.of(
              "scan",
              "inline",
              "shared",
              "selection",
              "projection",
              "renaming",
              "cross-product",
              "natural-join",
              "right-join",
              "grouping",
              "distinct",
              "union",
              "intersection",
              "difference",
              "division",
              "sort",
              "limit",
              "generate",
              "recursion"));

  private final Map<String, Relation> shared = new LinkedHashMap<>();
  private final TermReader terms =
      new TermReader(
          path ->
              path.equals("*")
                  ? Terms.allColumns()
                  : path.endsWith(".*")
                      ? Terms.allColumns(path.substring(0, path.length() - 2))
                      : Terms.column(path),
          json -> builder -> read(json, builder));

  private int depth;

  Relation document(JsonInput json, PlanBuilder builder) {
    if (!json.has("plan")) {
      return read(json, builder);
    }
    json.checkVersion(AlgebraJson.VERSION);
    define(json.allowing("version", "with", "plan"), builder);
    return read(json.get("plan"), builder);
  }

  private void define(JsonInput owner, PlanBuilder builder) {
    for (JsonInput definition : owner.list("with")) {
      JsonInput name = definition.allowing("name", "relation").get("name");
      if (shared.put(Names.fold(name.name()), read(definition.get("relation"), builder)) != null) {
        throw name.error("\"" + name.text() + "\" is defined twice");
      }
    }
  }

  private Relation read(JsonInput json, PlanBuilder builder) {
    depth++;
    try {
      Limits.PLAN_DEPTH.check(depth);
      return json.node().isTextual()
          ? named(json.text(), json.text(), builder)
          : operator(json, builder);
    } catch (InvalidInputException | EvaluationException e) {
      throw json.located(e);
    } finally {
      depth--;
    }
  }

  private Relation named(String name, String alias, PlanBuilder builder) {
    Relation definition = shared.get(Names.fold(name));
    return definition == null ? builder.scan(name, alias) : builder.read(definition, alias);
  }

  private Relation operator(JsonInput json, PlanBuilder builder) {
    String type =
        json.has("field") && !json.has("type") ? "projection" : Names.fold(json.get("type").text());
    return switch (type) {
      case "scan" ->
          builder.scan(
              json.allowing("type", "table", "as").get("table").name(),
              json.optional("as").orElse(json.get("table")).name());
      case "shared" ->
          named(
              json.allowing("type", "name", "as").get("name").name(),
              json.optional("as").orElse(json.get("name")).name(),
              builder);
      case "inline" -> inline(json.allowing("type", "field", "row"), builder);
      case "selection" ->
          read(json.allowing("type", "condition", "table").get("table"), builder)
              .where(terms.condition(json, "condition"));
      case "projection" ->
          product(
                  mapAll(
                      json.allowing("type", "field", "selection").list("selection"),
                      input -> read(input, builder)),
                  builder)
              .select(Select.of(fields(json.get("field").items())));
      case "renaming" ->
          product(
              mapAll(
                  json.allowing("type", "mapping").get("mapping").items(),
                  mapping -> renamed(mapping, builder)),
              builder);
      case "cross-product" ->
          product(inputs(json.allowing("type", "base", "head", "input"), builder), builder);
      case "natural-join" ->
          base(json.allowing("type", "base", "head"), builder)
              .naturalJoin(read(json.get("head"), builder));
      case "grouping" ->
          base(json.allowing("type", "base", "key", "aggregate"), builder)
              .groupBy(
                  fields(json.list("key")), fields(json.list("aggregate")).toArray(new Term[0]));
      case "distinct" -> base(json.allowing("type", "base"), builder).distinct();
      case "union", "intersection", "difference" ->
          setOperation(json.allowing("type", "base", "head", "input", "all"), builder);
      case "division" ->
          base(json.allowing("type", "base", "head"), builder)
              .divide(read(json.get("head"), builder));
      case "sort" ->
          base(json.allowing("type", "base", "order"), builder)
              .orderBy(terms.order(json.get("order").items()).toArray(new Order[0]));
      case "limit" ->
          base(json.allowing("type", "base", "count", "offset"), builder)
              .limit(terms.count(json, "count"), terms.count(json, "offset"));
      case "generate" ->
          generate(
              json.allowing("type", "base", "function", "argument", "value", "position", "outer"),
              builder);
      case "recursion" ->
          recursion(json.allowing("type", "name", "base", "head", "all", "with"), builder);
      default -> join(json, type, builder);
    };
  }

  private Relation generate(JsonInput json, PlanBuilder builder) {
    String function = json.get("function").name();
    return (json.has("base") ? base(json, builder) : builder.oneRow())
        .generate(
            function,
            terms.readAll(json.list("argument")),
            json.optional("value").map(JsonInput::name).orElse(function),
            json.optional("position").map(JsonInput::name).orElse(null),
            json.flag("outer", false));
  }

  /** Within the head, the name stands for the rows of the round before. */
  private Relation recursion(JsonInput json, PlanBuilder builder) {
    String name = json.get("name").name();
    return base(json, builder)
        .recursively(
            name,
            json.flag("all", false),
            working -> {
              Map<String, Relation> outside = new LinkedHashMap<>(shared);
              shared.put(Names.fold(name), working);
              define(json, builder);
              Relation step = read(json.get("head"), builder);
              shared.clear();
              shared.putAll(outside);
              return step;
            });
  }

  private Relation base(JsonInput json, PlanBuilder builder) {
    return read(json.get("base"), builder);
  }

  /** The two under {@code base} and {@code head}, or any number under {@code input}. */
  private List<Relation> inputs(JsonInput json, PlanBuilder builder) {
    if (json.has("input") && (json.has("base") || json.has("head"))) {
      throw json.error("give either \"input\", or \"base\" and \"head\"");
    }
    return mapAll(
        json.has("input") ? json.list("input") : List.of(json.get("base"), json.get("head")),
        input -> read(input, builder));
  }

  private static Relation product(List<Relation> inputs, PlanBuilder builder) {
    return inputs.stream().reduce(Relation::crossJoin).orElseGet(builder::oneRow);
  }

  private List<Term> fields(List<JsonInput> fields) {
    return mapAll(
        fields,
        field ->
            field.has("name") && !field.has("type")
                ? terms
                    .read(field.allowing("name", "expression").get("expression"))
                    .as(field.get("name").text())
                : terms.read(field));
  }

  private Relation renamed(JsonInput mapping, PlanBuilder builder) {
    mapping.allowing("type", "base", "head", "attribute");
    Map<String, String> names = new LinkedHashMap<>();
    mapping
        .list("attribute")
        .forEach(
            attribute ->
                names.put(
                    attribute.allowing("type", "base", "head").get("base").text(),
                    attribute.get("head").name()));
    Relation relation = mapping.locating(() -> base(mapping, builder).rename(names));
    return mapping.optional("head").map(alias -> relation.as(alias.name())).orElse(relation);
  }

  private static Relation inline(JsonInput json, PlanBuilder builder) {
    List<JsonInput> fields = json.list("field");
    if (fields.stream().allMatch(field -> field.node().isTextual())) {
      return builder.values(
          mapAll(fields, JsonInput::name),
          mapAll(json.list("row"), row -> mapAll(row.items(), TermReader::literal)));
    }
    List<Type> types = mapAll(fields, field -> field.allowing("name", "type").get("type").type());
    return builder.values(
        mapAll(fields, field -> field.get("name").name()), types, rows(json, types));
  }

  static ImmutableList<ImmutableList<Literal>> rows(JsonInput json, List<Type> types) {
    return mapAll(
        json.list("row"),
        row -> {
          List<JsonInput> cells = row.items();
          if (cells.size() != types.size()) {
            throw row.error("expected " + types.size() + " values, but found " + cells.size());
          }
          return IntStream.range(0, cells.size())
              .mapToObj(i -> new Literal(cells.get(i).value(types.get(i)), types.get(i)))
              .collect(toImmutableList());
        });
  }

  private Relation setOperation(JsonInput json, PlanBuilder builder) {
    SetOperation.Kind kind = json.get("type").choice("set operation", SetOperation.Kind.class);
    List<Relation> inputs = inputs(json, builder);
    if (inputs.size() < 2 || (kind != SetOperation.Kind.UNION && inputs.size() > 2)) {
      throw json.error("expected two inputs, but found " + inputs.size());
    }
    return inputs.get(0).combine(kind, json.flag("all", false), inputs.subList(1, inputs.size()));
  }

  private Relation join(JsonInput json, String type, PlanBuilder builder) {
    if (!TYPES.contains(type)) {
      throw json.get("type").error(Names.unknown("operator", type, TYPES));
    }
    JoinKind kind = AlgebraJson.joinKindOf(type).orElse(JoinKind.LEFT);
    json.allowing("type", "base", "head", "condition", "attribute", "lateral", "test", "mark");
    if ((json.has("test") && !kind.hasTest())
        || (json.has("mark") && kind != JoinKind.MARK)
        || (json.has("attribute") && json.has("condition"))) {
      throw json.error(
          "\"test\" is for mark and null-aware anti joins, \"mark\" for mark joins, and \"attribute\" stands in place of \"condition\"");
    }
    Relation left = base(json, builder);
    Terms.Subquery right = inner -> read(json.get("head"), inner);
    Term condition = terms.condition(json, "condition");
    if (json.has("test") || kind == JoinKind.MARK || kind == JoinKind.SINGLE) {
      return left.join(
          kind,
          right,
          condition,
          terms.condition(json, "test"),
          json.optional("mark").map(JsonInput::name).orElse("mark"));
    }
    JoinType joinType = type.equals("right-join") ? JoinType.RIGHT : JoinType.valueOf(kind.name());
    // A theta join that forgot its condition must not turn into a natural one.
    if (json.flag("lateral", false) || (kind == JoinKind.INNER && !json.has("attribute"))) {
      json.get("condition");
    }
    if (json.flag("lateral", false)) {
      return left.joinLateral(joinType, right, condition);
    }
    if (json.has("condition")) {
      return left.join(joinType, right.build(builder), condition);
    }
    return json.has("attribute")
        ? left.joinUsing(
            joinType, right.build(builder), mapAll(json.list("attribute"), JsonInput::name))
        : left.naturalJoin(joinType, right.build(builder));
  }
}
