package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.GenericLimit;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An INSERT that has yet to get its rows; {@link PlanBuilder#insertInto} makes one. The columns
 * that it leaves out are NULL.
 */
public final class Insert {
  private final PlanBuilder builder;
  private final Table table;

  /** The positions of the columns that are named. If none is, a row fills the first ones. */
  private final ImmutableList<Integer> named;

  Insert(PlanBuilder builder, Table table, List<String> columns) {
    this.builder = builder;
    this.table = table;
    this.named = Writes.positions(table, ImmutableList.of(), columns);
  }

  /** Inserts rows of Java values or terms, among them {@link Terms#defaultValue}. */
  public Write values(List<? extends List<? extends @Nullable Object>> rows) {
    for (List<? extends @Nullable Object> row : rows) {
      if (row.size() != rows.get(0).size()) {
        throw new InvalidQueryException("the rows of VALUES must all have the same length");
      }
    }
    return of(
        builder.values(
            mapAll(table.columns(), Table.Attribute::name),
            mapAll(table.columns(), Table.Attribute::type),
            mapAll(rows, row -> wholeRow(Terms.all(row)))));
  }

  /** Inserts the rows of a query, whose columns pair with the table's by position. */
  public Write rowsOf(Relation query) {
    Map<Column, Expression> untyped = untypedConstants(query.node());
    List<Term> values =
        mapAll(
            query.scope().visibleColumns(),
            column -> Terms.resolved(untyped.getOrDefault(column, column)));
    return of(query.unordered().select(Select.of(wholeRow(values))));
  }

  /** A text constant or a parameter in the select list takes the type of the table's column. */
  private static Map<Column, Expression> untypedConstants(LogicalNode query) {
    Map<Column, Expression> found = new HashMap<>();
    for (LogicalNode node = query;
        node instanceof Project || node instanceof Sort || node instanceof GenericLimit;
        node = node.input()) {
      if (node instanceof Project project) {
        found.putAll(
            Assignment.asMap(
                keepIf(project.assignments(), computed -> Typing.isUntyped(computed.value()))));
      }
    }
    return found;
  }

  private List<Term> wholeRow(List<Term> values) {
    int width = table.columns().size();
    if (named.isEmpty() ? values.size() > width : values.size() != named.size()) {
      throw new InvalidQueryException(
          "the INSERT has "
              + values.size()
              + " values for "
              + (named.isEmpty() ? width : named.size())
              + " columns");
    }
    List<Term> row = new ArrayList<>(Collections.nCopies(width, Terms.defaultValue()));
    for (int i = 0; i < values.size(); i++) {
      row.set(named.isEmpty() ? i : named.get(i), values.get(i));
    }
    for (int i = 0; i < width; i++) {
      Table.Attribute column = table.columns().get(i);
      row.set(i, AssignmentCasts.to(column, row.get(i)).as(column.name()));
    }
    return row;
  }

  private Write of(Relation rows) {
    return new Write(Write.Kind.INSERT, table, rows.build(), ImmutableList.of());
  }
}
