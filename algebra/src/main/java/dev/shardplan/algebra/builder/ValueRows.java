package dev.shardplan.algebra.builder;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds inline rows. A row that is not constant becomes a branch of a union. */
final class ValueRows {
  private ValueRows() {}

  static Relation build(
      PlanBuilder builder,
      List<String> names,
      @Nullable List<Type> declared,
      List<? extends List<? extends @Nullable Object>> rows) {
    List<Binding> bindings =
        mapAll(rows, row -> new Binding(builder, Scope.of(ImmutableList.of()), "VALUES"));
    List<List<Expression>> cells = new ArrayList<>();
    for (List<? extends @Nullable Object> row : rows) {
      if (row.size() != names.size()) {
        throw new InvalidQueryException(
            "row "
                + (cells.size() + 1)
                + " has "
                + row.size()
                + " values where "
                + names.size()
                + " are expected");
      }
      cells.add(bindings.get(cells.size()).resolve(Terms.all(row)));
    }
    List<Column> header =
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new Column(
                        names.get(i),
                        declared != null
                            ? declared.get(i).inZone(builder.catalog().timeZone())
                            : Typing.commonType(
                                mapAll(cells, row -> row.get(i)), "combine in one column")))
            .toList();

    List<ImmutableList<Literal>> constantRows = new ArrayList<>();
    List<LogicalNode> branches = new ArrayList<>();
    List<List<Column>> sources = new ArrayList<>();
    for (int number = 0; number < cells.size(); number++) {
      List<Expression> row = cells.get(number);
      List<Expression> values =
          IntStream.range(0, names.size())
              .mapToObj(i -> Typing.cast(row.get(i), header.get(i).type()))
              .toList();
      ImmutableList<Literal> constants =
          values.stream()
              .flatMap(value -> Evaluator.constant(value).stream())
              .collect(toImmutableList());
      if (constants.size() == values.size()) {
        constantRows.add(constants);
      } else {
        Binding binding = bindings.get(number);
        sources.add(mapAll(values, value -> binding.column(Term.UNNAMED, value)));
        branches.add(binding.steps().applyTo(InlineRows.oneRow()));
      }
    }
    LogicalNode node =
        new InlineRows(branches.isEmpty() ? header : mapAll(header, Column::copy), constantRows);
    if (!branches.isEmpty()) {
      node =
          SetOperation.unionAll(
              concat(ImmutableList.of(node), branches),
              concat(ImmutableList.of(node.columns().asList()), sources),
              header);
    }
    return new Relation(
        builder,
        node,
        Scope.of(mapAll(header, column -> new Scope.Field(null, column.name(), column))));
  }
}
