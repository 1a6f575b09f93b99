package dev.shardplan.catalyst.parts;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Scala;
import dev.shardplan.catalyst.trees.Trees;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Reads Spark's expressions. Logic and comparisons become ours, so that rules and estimates see
 * them. Any other expression is one foreign function of the columns that it reads.
 */
public final class ExpressionReader {
  private final Map<ExprId, Column> scope;

  public ExpressionReader(Map<ExprId, Column> scope) {
    this.scope = scope;
  }

  public Expression read(org.apache.spark.sql.catalyst.expressions.Expression expression) {
    if (expression instanceof Attribute attribute) {
      Column column = scope.get(attribute.exprId());
      if (column == null) {
        throw new Declined("it reads " + attribute.name() + " from outside");
      }
      return column;
    }
    if (expression instanceof Alias alias) {
      return read(alias.child());
    }
    if (expression instanceof And) {
      return Junction.and(mapAll(Trees.split(expression, And.class), this::read));
    }
    if (expression instanceof Or) {
      return Junction.or(mapAll(Trees.split(expression, Or.class), this::read));
    }
    if (expression instanceof org.apache.spark.sql.catalyst.expressions.Not not) {
      return new Not(read(not.child()));
    }
    if (expression instanceof org.apache.spark.sql.catalyst.expressions.IsNull test) {
      return new IsNull(read(test.child()));
    }
    if (expression instanceof IsNotNull test) {
      return new Not(new IsNull(read(test.child())));
    }
    return own(expression).map(Expression.class::cast).orElseGet(() -> foreign(expression));
  }

  private Optional<? extends Expression> own(
      org.apache.spark.sql.catalyst.expressions.Expression expression) {
    if (expression instanceof org.apache.spark.sql.catalyst.expressions.Literal literal) {
      return constant(literal.value(), literal.dataType());
    }
    if (expression instanceof In in
        && in.list().forall(org.apache.spark.sql.catalyst.expressions.Literal.class::isInstance)) {
      return inList(
          in.value(),
          Lists.transform(
              Scala.<org.apache.spark.sql.catalyst.expressions.Expression>list(in.list()),
              item -> ((org.apache.spark.sql.catalyst.expressions.Literal) item).value()));
    }
    if (expression instanceof InSet in) {
      return inList(in.child(), CollectionConverters.asJava(in.hset()));
    }
    return expression instanceof BinaryComparison test
            && !SparkTypes.isCollated(test.left().dataType())
        ? comparatorOf(test)
            .map(
                comparator ->
                    new Comparison(comparator, compared(test.left()), compared(test.right())))
        : Optional.empty();
  }

  private static Optional<Literal> constant(@Nullable Object value, DataType dataType) {
    Type type = SparkTypes.ours(dataType);
    return value == null
        ? Optional.of(new Literal(null, type))
        : SparkTypes.ourValue(value, type).map(own -> new Literal(own, type));
  }

  /** Spark's sets of floats have a meaning of their own for zeros. */
  private Optional<InList> inList(
      org.apache.spark.sql.catalyst.expressions.Expression operand, Collection<?> values) {
    List<Literal> items = new ArrayList<>();
    values.forEach(
        value ->
            constant(value, operand.dataType())
                .filter(item -> !item.isNull() && item.type().equalValuesAreSame())
                .ifPresent(items::add));
    return items.isEmpty() || items.size() < values.size()
        ? Optional.empty()
        : Optional.of(new InList(read(operand), items));
  }

  private static Optional<Comparison.Comparator> comparatorOf(BinaryComparison test) {
    return Optional.ofNullable(
        switch (test.symbol()) {
          case "=" -> Comparison.Comparator.EQ;
          case "<=>" -> Comparison.Comparator.NOT_DISTINCT;
          case "<" -> Comparison.Comparator.LT;
          case "<=" -> Comparison.Comparator.LTE;
          case ">" -> Comparison.Comparator.GT;
          case ">=" -> Comparison.Comparator.GTE;
          default -> null;
        });
  }

  /** We compare integers of two widths as they are, which leaves a join's keys plain columns. */
  private Expression compared(org.apache.spark.sql.catalyst.expressions.Expression side) {
    boolean widens =
        side instanceof Cast cast
            && SparkTypes.ours(cast.child().dataType()).isInteger()
            && SparkTypes.ours(cast.dataType()).isInteger()
            && Cast.canUpCast(cast.child().dataType(), cast.dataType());
    return read(widens ? side.children().head() : side);
  }

  private Expression foreign(org.apache.spark.sql.catalyst.expressions.Expression expression) {
    List<Attribute> attributes = new ArrayList<>();
    Template template = Template.of(expression, attributes);
    return call(template, mapAll(attributes, this::read));
  }

  static Expression call(Template template, List<? extends Expression> arguments) {
    return new Call(
        ScalarFunction.foreign(
            template.body().prettyName(),
            template,
            signatureOf(template),
            Traits.of(template.body(), arguments.size())),
        arguments);
  }

  static Signature signatureOf(Template template) {
    return Signature.of(SparkTypes.ours(template.body().dataType()), Signature.Parameter.ANY)
        .repeatingLast();
  }
}
