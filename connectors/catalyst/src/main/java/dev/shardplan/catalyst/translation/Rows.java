package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.catalyst.parts.ExpressionWriter;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import scala.Option;

/**
 * Part of our plan, written as Spark's.
 *
 * @param ids the attribute of the plan's output that holds each column
 * @param mostRows how many there could be if the joins and the tests that no sample has measured
 *     dropped none
 * @param isRepeatable whether a second copy of the plan is sure to give the same rows
 * @param operators how many the plan has, each copy counted
 * @param hint the user's, for the next join
 */
record Rows(
    LogicalPlan plan,
    Map<Column, ExprId> ids,
    double mostRows,
    boolean isRepeatable,
    int operators,
    Option<HintInfo> hint) {
  /** Spark has no temps, so plans that read each other twice double with each level. */
  private static final int MOST_OPERATORS = 3000;

  Rows {
    if (operators > MOST_OPERATORS) {
      throw new Declined("our plan has more than " + MOST_OPERATORS + " of Spark's operators");
    }
  }

  /** As the plan gives it: an outer join changes whether it is nullable. */
  Attribute attribute(Column column) {
    ExprId id = requireNonNull(ids.get(column), column::name);
    return plan.output().find(attribute -> attribute.exprId().equals(id)).get();
  }

  ExpressionWriter writer() {
    return new ExpressionWriter(this::attribute);
  }

  /** With one more operator on top. */
  Rows under(LogicalPlan top, Map<Column, ExprId> given) {
    return new Rows(
        top, given, mostRows, isRepeatable && Shapes.isRepeatable(top), operators + 1, hint);
  }

  Rows under(LogicalPlan top) {
    return under(top, ids);
  }

  /** With an operator on top that reads other rows too. */
  Rows with(Rows other, LogicalPlan top, Map<Column, ExprId> given, double most) {
    return new Rows(
        top,
        given,
        most,
        isRepeatable && other.isRepeatable && Shapes.isRepeatable(top),
        operators + other.operators + 1,
        Option.empty());
  }

  Rows atMost(double rows) {
    return new Rows(plan, ids, rows, isRepeatable, operators, hint);
  }

  Rows unrepeatable() {
    return new Rows(plan, ids, mostRows, false, operators, hint);
  }

  Rows hinted(Option<HintInfo> other) {
    return new Rows(plan, ids, mostRows, isRepeatable, operators, other);
  }

  /** The same attributes under other columns. */
  Rows renamed(Map<Column, Column> sources) {
    return new Rows(
        plan,
        ImmutableMap.copyOf(
            Maps.transformValues(sources, source -> requireNonNull(ids.get(source)))),
        mostRows,
        isRepeatable,
        operators,
        hint);
  }

  Rows filtered(List<Expression> conjuncts) {
    return conjuncts.isEmpty() ? this : under(Trees.filter(plan, conjuncts));
  }

  /** Just these columns, each with its value. */
  Rows projected(List<Column> columns, Function<Column, Expression> values) {
    Map<Expression, NamedExpression> results = new LinkedHashMap<>();
    Map<Column, ExprId> given = new HashMap<>();
    for (Column column : columns) {
      given.put(
          column,
          results
              .computeIfAbsent(
                  values.apply(column),
                  value ->
                      value instanceof Attribute attribute
                          ? attribute
                          : Trees.named(column.name(), value))
              .exprId());
    }
    List<NamedExpression> all = ImmutableList.copyOf(results.values());
    return all.size() == plan.output().size() && Iterables.all(all, Attribute.class::isInstance)
        ? new Rows(plan, given, mostRows, isRepeatable, operators, hint)
        : under(new Project(seq(all), plan), given);
  }

  Rows keeping(List<Column> columns) {
    return projected(columns, this::attribute);
  }

  /** Under new attributes, so that it can meet another copy of itself. */
  Rows copied() {
    Map<ExprId, NamedExpression> copies = new LinkedHashMap<>();
    list(plan.output())
        .forEach(
            attribute -> copies.put(attribute.exprId(), Trees.named(attribute.name(), attribute)));
    return under(
        new Project(seq(ImmutableList.copyOf(copies.values())), plan),
        ImmutableMap.copyOf(
            Maps.transformValues(ids, id -> requireNonNull(copies.get(id)).exprId())));
  }

  /** Each column under the attribute that Spark's own operator above expects. */
  LogicalPlan as(List<Column> columns, List<Attribute> wanted) {
    for (int i = 0; i < wanted.size(); i++) {
      // Spark would take what it knows of an attribute's old values, such as how they are
      // partitioned, to hold of the new.
      if (plan.outputSet().contains(wanted.get(i))
          && !attribute(columns.get(i)).exprId().equals(wanted.get(i).exprId())) {
        return copied().as(columns, wanted);
      }
    }
    List<NamedExpression> results =
        Streams.zip(
                columns.stream(), wanted.stream(), (column, like) -> as(attribute(column), like))
            .toList();
    return results.equals(list(plan.output())) ? plan : new Project(seq(results), plan);
  }

  private static NamedExpression as(Attribute own, Attribute wanted) {
    if (own.exprId().equals(wanted.exprId())) {
      return own.withName(wanted.name())
          .withMetadata(wanted.metadata())
          .withQualifier(wanted.qualifier());
    }
    Expression value = Trees.cast(own, wanted.dataType());
    return new Alias(
        value.nullable() && !wanted.nullable() ? new KnownNotNull(value) : value,
        wanted.name(),
        wanted.exprId(),
        wanted.qualifier(),
        Option.apply(wanted.metadata()),
        seq(List.of()));
  }
}
