package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * An immutable SQL expression over a shard key's columns. It is bound as a view's query is, since
 * that is how this module reaches the parser.
 */
record KeyExpression(ImmutableList<Column> key, Expression value) {
  private static final String TABLE = "shard_key";
  private static final String VIEW = "shard expression";

  private record KeyTable(String name, List<TableColumn> columns, List<Integer> primaryKey)
      implements Table {}

  private record KeyCatalog(Table key, View query, ZoneId timeZone) implements Catalog {
    @Override
    public Optional<Table> table(String name) {
      return Optional.of(key).filter(unused -> name.equals(TABLE));
    }

    @Override
    public Optional<View> view(String name) {
      return Optional.of(query).filter(unused -> name.equals(VIEW));
    }

    @Override
    public List<String> names() {
      return List.of(TABLE);
    }
  }

  static KeyExpression bind(JsonInput sql, List<TableColumn> key, ZoneId zone) {
    LogicalPlan query = query(sql, key, zone);
    Expression value = query.outputs().get(0).column();
    LogicalNode node = query.root();
    for (; node instanceof Project project; node = node.input()) {
      value = value.substitute(Assignment.asMap(project.assignments()));
    }
    if (!(node instanceof Scan) || query.outputs().size() > 1 || !query.parameters().isEmpty()) {
      throw sql.error(
          "expected one expression on the key's columns, with no subquery, aggregate or parameter");
    }
    if (value.isVolatile() || value.hasParameters()) {
      throw sql.error("the expression must be immutable, and so use no clock or random value");
    }
    return new KeyExpression(node.columns().asList(), value);
  }

  private static LogicalPlan query(JsonInput sql, List<TableColumn> key, ZoneId zone) {
    View view = new View(VIEW, "SELECT (" + sql.name() + "\n) FROM " + TABLE);
    try {
      return PlanBuilder.over(new KeyCatalog(new KeyTable(TABLE, key, List.of()), view, zone))
          .scan(VIEW)
          .build();
    } catch (InvalidInputException e) {
      // Its own place is in a query that the user did not write.
      throw sql.error(e.problem());
    }
  }
}
