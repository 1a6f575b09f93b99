package dev.shardplan.catalyst.trees;

import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;
import scala.Product;

/**
 * Small steps on Catalyst's trees. A class whose fields differ between releases is read and copied
 * by the values of its fields, never by their places.
 */
public final class Trees {
  private Trees() {}

  public static NamedExpression named(String name, Expression value, ExprId id) {
    return new Alias(value, name, id, seq(List.of()), Option.empty(), seq(List.of()));
  }

  public static NamedExpression named(String name, Expression value) {
    return named(name, value, NamedExpression.newExprId());
  }

  public static Attribute attribute(String name, DataType type, boolean nullable) {
    return new AttributeReference(
        name, type, nullable, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
  }

  public static Expression constant(long value) {
    return new Literal(value, DataTypes.LongType);
  }

  /** One that raises no error, for values that are known to fit. */
  public static Expression cast(Expression value, DataType type) {
    // Types that differ only in whether their collation was named are equal, but are spelled apart.
    return DataType.equalsIgnoreNullability(value.dataType(), type)
            && value.dataType().catalogString().equals(type.catalogString())
        ? value
        : new Cast(value, type, Option.apply("UTC"), EvalMode.LEGACY());
  }

  public static List<Expression> conjuncts(Expression condition) {
    return split(condition, And.class);
  }

  /** The operands of nested operators of one class, from the left. */
  public static List<Expression> split(
      Expression expression, Class<? extends BinaryOperator> operator) {
    List<Expression> operands = new ArrayList<>();
    for (Deque<Expression> open = new ArrayDeque<>(List.of(expression)); !open.isEmpty(); ) {
      Expression next = open.pop();
      if (operator.isInstance(next)) {
        Lists.reverse(Scala.<Expression>list(next.children())).forEach(open::push);
      } else {
        operands.add(next);
      }
    }
    return operands;
  }

  /** The operands under a balanced tree of the operator, so that thousands need no deep stack. */
  public static Expression combine(
      List<Expression> operands, BiFunction<Expression, Expression, Expression> operator) {
    int half = (operands.size() + 1) / 2;
    return operands.size() == 1
        ? operands.get(0)
        : operator.apply(
            combine(operands.subList(0, half), operator),
            combine(operands.subList(half, operands.size()), operator));
  }

  public static LogicalPlan filter(LogicalPlan input, List<Expression> conjuncts) {
    return conjuncts.isEmpty()
        ? input
        : new Filter(combine(ImmutableSet.copyOf(conjuncts).asList(), And::new), input);
  }

  /** Replaces each outermost part for which the function has a replacement. */
  public static Expression replace(
      Expression expression, Function<Expression, @Nullable Expression> replacement) {
    Expression other = replacement.apply(expression);
    return other != null ? other : expression.mapChildren(child -> replace(child, replacement));
  }

  public static boolean holds(
      Expression expression, java.util.function.Predicate<Expression> test) {
    return expression.exists(test::test);
  }

  /** A copy of the node, in which each field of the class is changed. */
  public static <N extends TreeNode<N>, F> N withFields(
      N node, Class<F> type, UnaryOperator<F> change) {
    Object[] fields = new Object[node.productArity()];
    Arrays.setAll(
        fields,
        i ->
            type.isInstance(node.productElement(i))
                ? change.apply(type.cast(node.productElement(i)))
                : node.productElement(i));
    return node.makeCopy(fields);
  }

  /**
   * What an arithmetic operator, a cast or a sum does on overflow: one of {@link EvalMode}'s
   * values.
   */
  public static Optional<Enumeration.Value> modeOf(Product expression) {
    for (int i = 0; i < expression.productArity(); i++) {
      Object field = expression.productElement(i);
      Optional<Enumeration.Value> mode =
          field instanceof Enumeration.Value own
              ? Optional.of(own)
              : field instanceof Product context
                      && !(field instanceof TreeNode)
                      && context.productPrefix().equals("NumericEvalContext")
                  ? modeOf(context)
                  : Optional.empty();
      if (mode.isPresent()) {
        return mode;
      }
    }
    return Optional.empty();
  }
}
