package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Booleans;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.query.DataSources;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a query's {@code from} and {@code join}: data sources, and how they are joined. */
final class FromReader {
  /** Joins one more source to those before it. */
  private interface Step {
    Relation apply(Relation left, PlanBuilder builder);
  }

  /** The joins that {@code type} can name. */
  private enum Kind {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI,
    CROSS
  }

  private static final List<String> SOURCES =
      List.of("table", "lookup", "union", "inline", "query");
  private static final List<String> NAMING = List.of("as", "prefix");
  private static final List<String> JOINING = List.of("type", "on", "using", "natural", "lateral");

  private final QueryReader queries;
  private final Paths paths;
  private final @Nullable Paths enclosing;

  FromReader(QueryReader queries, Paths paths, @Nullable Paths enclosing) {
    this.queries = queries;
    this.paths = paths;
    this.enclosing = enclosing;
  }

  Terms.Subquery read(JsonInput query) {
    if (!query.has("from")) {
      return PlanBuilder::oneRow;
    }
    List<Terms.Subquery> product =
        mapAll(query.list("from"), source -> source(source, List.of(), enclosing));
    if (product.isEmpty()) {
      throw query.get("from").error("expected at least one source");
    }
    List<Step> joins = mapAll(query.list("join"), this::join);
    return builder -> {
      Relation rows =
          product.stream()
              .map(source -> source.build(builder))
              .reduce(Relation::crossJoin)
              .orElseThrow();
      for (Step join : joins) {
        rows = join.apply(rows, builder);
      }
      return rows;
    };
  }

  private Terms.Subquery source(JsonInput json, List<String> moreFields, @Nullable Paths visible) {
    boolean isName = json.node().isTextual();
    String kind = isName ? "table" : kindOf(json, moreFields);
    JsonInput body = isName ? json : json.get(kind);
    String name = kind.equals("table") || kind.equals("lookup") ? body.name() : null;
    String alias = json.optional("as").map(JsonInput::name).orElse(name);
    Terms.Subquery rows =
        switch (kind) {
          case "table" -> table(body.name(), requireNonNull(alias));
          case "lookup" -> builder -> DataSources.lookup(builder, body.name());
          case "union" ->
              builder -> DataSources.union(builder, mapAll(body.items(), JsonInput::name));
          case "inline" -> inline(body);
          default -> queries.query(body, visible);
        };
    String prefix = json.optional("prefix").map(JsonInput::text).orElse("");
    Paths.Source source =
        json.locating(
            () ->
                paths.add(
                    alias,
                    prefix,
                    kind.equals("table") && queries.named(body.name()) == null ? name : null));
    return builder ->
        body.locating(
            () -> {
              Relation built = rows.build(builder);
              return source
                  .withPaths(alias == null ? built : built.as(alias), builder)
                  .prefixed(prefix);
            });
  }

  private static String kindOf(JsonInput json, List<String> moreFields) {
    if (!json.node().isObject()) {
      throw json.expected("a table's name or a data source");
    }
    json.allowing(concat(concat(SOURCES, NAMING), moreFields).toArray(new String[0]));
    List<String> given = keepIf(SOURCES, json::has);
    if (given.size() != 1) {
      throw json.error("expected exactly one of " + SOURCES);
    }
    return given.get(0);
  }

  private Terms.Subquery table(String name, String alias) {
    Relation named = queries.named(name);
    return builder -> named == null ? builder.scan(name, alias) : builder.read(named, alias);
  }

  private Terms.Subquery inline(JsonInput json) {
    List<String> names =
        mapAll(json.allowing("columns", "rows", "types").get("columns").items(), JsonInput::name);
    List<Type> types =
        json.optional("types")
            .map(list -> mapAll(oneForEach(names, list), JsonInput::type))
            .orElse(null);
    List<List<Object>> rows =
        mapAll(
            json.get("rows").items(),
            row -> {
              List<JsonInput> cells = oneForEach(names, row);
              return IntStream.range(0, cells.size())
                  .mapToObj(i -> cell(cells.get(i), types == null ? null : types.get(i)))
                  .toList();
            });
    return builder ->
        types == null ? builder.values(names, rows) : builder.values(names, types, rows);
  }

  private Object cell(JsonInput json, @Nullable Type type) {
    if (json.has("param")) {
      return queries.parameters().one(json);
    }
    return type == null ? Parameters.constant(json) : new Literal(json.value(type), type);
  }

  private static List<JsonInput> oneForEach(List<String> columns, JsonInput list) {
    if (list.items().size() != columns.size()) {
      throw list.error(
          "expected "
              + columns.size()
              + " items, one for each column, but found "
              + list.items().size());
    }
    return list.items();
  }

  private Step join(JsonInput json) {
    Kind kind =
        json.optional("type").map(type -> type.choice("join type", Kind.class)).orElse(Kind.INNER);
    JoinType type = kind == Kind.CROSS ? JoinType.INNER : JoinType.valueOf(kind.name());
    boolean isLateral = json.flag("lateral", false);
    boolean isNatural = json.flag("natural", false);
    if (Booleans.countTrue(json.has("on"), json.has("using"), isNatural, kind == Kind.CROSS) > 1) {
      throw json.error(
          "expected at most one of \"on\", \"using\", \"natural\" and the type \"cross\"");
    }
    Terms.Subquery right = source(json, JOINING, isLateral ? paths : enclosing);
    Step step;
    if (isNatural || json.has("using")) {
      if (isLateral) {
        throw json.error("expected \"on\" with a lateral join");
      }
      List<String> shared = mapAll(json.list("using"), JsonInput::name);
      if (!isNatural && shared.isEmpty()) {
        throw json.get("using").error("expected at least one column");
      }
      step =
          (left, builder) ->
              isNatural
                  ? left.naturalJoin(type, right.build(builder))
                  : left.joinUsing(type, right.build(builder), shared);
    } else {
      Term condition =
          json.has("on")
              ? condition(json.get("on"))
              : kind == Kind.CROSS || isLateral
                  ? Terms.of(true)
                  : json.locating(paths::foreignKeyOfLast);
      step =
          (left, builder) ->
              isLateral
                  ? left.joinLateral(type, right, condition)
                  : left.join(type, right.build(builder), condition);
    }
    if (type == JoinType.SEMI || type == JoinType.ANTI) {
      paths.removeLast();
    }
    return (left, builder) -> json.locating(() -> step.apply(left, builder));
  }

  private Term condition(JsonInput json) {
    if (!json.node().isTextual()) {
      return new ExpressionReader(queries, paths).conditions().read(json);
    }
    try {
      return DataSources.condition(json.text()).within(json::path);
    } catch (InvalidInputException e) {
      throw e.inside(json.path());
    }
  }
}
