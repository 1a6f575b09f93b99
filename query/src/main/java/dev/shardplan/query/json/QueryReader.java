package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.logical.SetOperation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the clauses of queries. A whole query is read before any of it is built, because a path in
 * any clause, even one of a subquery, can add a join to a source.
 */
final class QueryReader {
  private static final List<String> DOCUMENT_FIELDS = List.of("$schema", "params", "with");
  private static final List<String> FINAL_CLAUSES = List.of("orderBy", "limit", "offset");
  private static final List<String> SELECT_CLAUSES =
      List.of("from", "join", "where", "select", "groupBy", "having", "distinct");
  private static final ImmutableMap<String, SetOperation.Kind> SET_OPERATIONS =
      ImmutableMap.of(
          "union",
          SetOperation.Kind.UNION,
          "intersect",
          SetOperation.Kind.INTERSECTION,
          "except",
          SetOperation.Kind.DIFFERENCE);
  private static final List<String> COMBINATIONS =
      concat(SET_OPERATIONS.keySet(), List.of("divide"));

  private final PlanBuilder root;
  private final Parameters parameters;
  private final Map<String, Relation> named = new HashMap<>();

  QueryReader(PlanBuilder root, Parameters parameters) {
    this.root = root;
    this.parameters = parameters;
  }

  Relation document(JsonInput json) {
    json.optional("with")
        .map(JsonInput::fields)
        .orElse(ImmutableMap.of())
        .forEach(
            (name, query) -> {
              if (named.put(Names.fold(name), query(query, null).build(root)) != null) {
                throw query.error("\"" + name + "\" is defined twice");
              }
            });
    return query(json, null, DOCUMENT_FIELDS).build(root);
  }

  Catalog catalog() {
    return root.catalog();
  }

  Parameters parameters() {
    return parameters;
  }

  /** The query that {@code with} gives this name. */
  @Nullable Relation named(String name) {
    return named.get(Names.fold(name));
  }

  Terms.Subquery query(JsonInput json, @Nullable Paths enclosing) {
    return query(json, enclosing, List.of());
  }

  private Terms.Subquery query(JsonInput json, @Nullable Paths enclosing, List<String> moreFields) {
    String combination = COMBINATIONS.stream().filter(json::has).findFirst().orElse(null);
    List<String> own =
        combination == null
            ? concat(SELECT_CLAUSES, COMBINATIONS)
            : SET_OPERATIONS.containsKey(combination)
                ? List.of(combination, "all")
                : List.of(combination);
    json.allowing(concat(concat(own, FINAL_CLAUSES), moreFields).toArray(new String[0]));
    Terms.Subquery rows =
        combination == null ? select(json, enclosing) : combine(json, combination, enclosing);
    Term limit = json.optional("limit").map(parameters::count).orElse(Terms.of(null));
    Term offset = json.optional("offset").map(parameters::count).orElse(Terms.of(null));
    return builder ->
        json.locating(
            () ->
                json.has("limit") || json.has("offset")
                    ? rows.build(builder).limit(limit, offset)
                    : rows.build(builder));
  }

  private Terms.Subquery select(JsonInput json, @Nullable Paths enclosing) {
    if (!json.has("from") && (json.has("join") || !json.has("select"))) {
      throw json.error("expected a query, with \"from\" or one of " + COMBINATIONS);
    }
    Paths paths = new Paths(catalog(), enclosing);
    Terms.Subquery from = new FromReader(this, paths, enclosing).read(json);
    ExpressionReader expressions = new ExpressionReader(this, paths);
    Term where = json.optional("where").map(expressions.conditions()::read).orElse(null);
    Map<String, Term> aliases = new HashMap<>();
    List<Term> groupBy = mapAll(json.list("groupBy"), expressions::read);
    Select select =
        new Select(
            json.optional("select")
                .map(list -> items(list, expressions, aliases))
                .orElse(groupBy.isEmpty() ? List.of(Terms.allColumns()) : groupBy),
            json.flag("distinct", false),
            List.of(),
            groupBy.isEmpty() ? List.of() : List.of(groupBy),
            false,
            json.optional("having")
                .map(new ConditionReader(expressions, aliases)::read)
                .orElse(null),
            expressions.order(json));
    return builder ->
        (where == null ? from.build(builder) : from.build(builder).where(where)).select(select);
  }

  private static List<Term> items(
      JsonInput list, ExpressionReader expressions, Map<String, Term> aliases) {
    List<Term> items = new ArrayList<>();
    for (JsonInput item : list.items()) {
      if (item.node().isObject()) {
        item.fields()
            .forEach(
                (alias, value) -> {
                  Term term = expressions.read(value).as(alias);
                  aliases.putIfAbsent(Names.fold(alias), term);
                  items.add(term);
                });
      } else if (item.node().isTextual()) {
        items.add(expressions.columns(item));
      } else {
        throw item.expected("a column, or an object of aliases and expressions");
      }
    }
    if (items.isEmpty()) {
      throw list.error("expected at least one column");
    }
    return items;
  }

  private Terms.Subquery combine(JsonInput json, String combination, @Nullable Paths enclosing) {
    JsonInput list = json.get(combination);
    SetOperation.Kind kind = SET_OPERATIONS.get(combination);
    if (list.items().size() < 2 || (kind == null && list.items().size() > 2)) {
      throw list.error("expected a list of two " + (kind == null ? "" : "or more ") + "queries");
    }
    List<Terms.Subquery> inputs = mapAll(list.items(), input -> query(input, enclosing));
    boolean all = json.flag("all", false);
    Order[] order =
        new ExpressionReader(this, new Paths(catalog(), enclosing))
            .order(json)
            .toArray(new Order[0]);
    return builder -> {
      Relation rows = inputs.get(0).build(builder);
      for (int i = 1; i < inputs.size(); i++) {
        Relation left = rows;
        Relation right = inputs.get(i).build(builder);
        rows =
            list.items()
                .get(i)
                .locating(
                    () ->
                        kind == null
                            ? left.divide(right)
                            : left.combine(kind, all, List.of(right)));
      }
      return order.length == 0 ? rows : rows.orderBy(order);
    };
  }
}
