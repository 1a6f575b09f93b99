package dev.shardplan.catalyst.parts;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Scala;
import dev.shardplan.catalyst.trees.Trees;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;

/** Writes our expressions as Spark's. A foreign one comes back as it was read. */
public final class ExpressionWriter
    implements dev.shardplan.algebra.expression.Expression.Visitor<Expression> {
  /** From this many items on, Spark itself tests a list by a set. */
  private static final int LONG_LIST = 11;

  private final Function<Column, Expression> scope;

  public ExpressionWriter(Function<Column, Expression> scope) {
    this.scope = scope;
  }

  public Expression write(dev.shardplan.algebra.expression.Expression expression) {
    return expression.accept(this);
  }

  public List<Expression> write(
      List<? extends dev.shardplan.algebra.expression.Expression> expressions) {
    return mapAll(expressions, this::write);
  }

  /** As a value of a column's type. */
  public Expression writeAs(dev.shardplan.algebra.expression.Expression expression, Type type) {
    return Trees.cast(write(expression), SparkTypes.theirs(type));
  }

  @Override
  public Expression column(Column column) {
    return scope.apply(column);
  }

  @Override
  public Expression literal(dev.shardplan.algebra.expression.Literal literal) {
    return SparkTypes.theirConstant(literal.value(), SparkTypes.theirs(literal.type()));
  }

  @Override
  public Expression call(Call call) {
    List<Expression> arguments = write(call.operands());
    return call.function()
        .handle()
        .map(template -> ((Template) template).fill(arguments))
        .orElseGet(
            () ->
                switch (call.function().name()) {
                  case "+" -> new Add(arguments.get(0), arguments.get(1));
                  case "*" -> new Multiply(arguments.get(0), arguments.get(1));
                  case "range_bucket" -> Buckets.of(call.operands()).bucket(arguments.get(0));
                  default -> throw new Declined("our plan needs the function " + call.function());
                });
  }

  @Override
  public Expression comparison(Comparison comparison) {
    Type common = commonType(comparison.left(), comparison.right());
    Expression left = converted(comparison.left(), common);
    Expression right = converted(comparison.right(), common);
    return switch (comparison.comparator()) {
      case EQ -> new EqualTo(left, right);
      case NEQ -> new Not(new EqualTo(left, right));
      case LT -> new LessThan(left, right);
      case LTE -> new LessThanOrEqual(left, right);
      case GT -> new GreaterThan(left, right);
      case GTE -> new GreaterThanOrEqual(left, right);
      case NOT_DISTINCT -> new EqualNullSafe(left, right);
      case DISTINCT -> new Not(new EqualNullSafe(left, right));
    };
  }

  /**
   * Only integers meet others of another type. A column stays bare if it can, so that its source
   * can test it.
   */
  private static Type commonType(
      dev.shardplan.algebra.expression.Expression value,
      dev.shardplan.algebra.expression.Expression other) {
    if (!value.type().isInteger()) {
      return value.type();
    }
    long bound = 1L << (Byte.SIZE * value.type().fixedBytes() - 1);
    boolean fits =
        other.type().fitsIn(value.type())
            || (other instanceof dev.shardplan.algebra.expression.Literal literal
                && literal.value() instanceof Long whole
                && -bound <= whole
                && whole < bound);
    return fits ? value.type() : other.type();
  }

  private Expression converted(dev.shardplan.algebra.expression.Expression value, Type type) {
    if (value instanceof dev.shardplan.algebra.expression.Literal literal && type.isInteger()) {
      return SparkTypes.theirConstant(literal.value(), SparkTypes.theirs(type));
    }
    Expression written = write(value);
    if (!(type.isInteger() && value.type().isInteger())
        && !DataType.equalsStructurally(written.dataType(), SparkTypes.theirs(type), true)) {
      throw new Declined("our plan compares " + value.type() + " with " + type);
    }
    return type.isInteger() ? Trees.cast(written, SparkTypes.theirs(type)) : written;
  }

  @Override
  public Expression junction(Junction junction) {
    return Trees.combine(
        write(junction.operands()),
        junction.connective() == Junction.Connective.AND ? And::new : Or::new);
  }

  @Override
  public Expression not(dev.shardplan.algebra.expression.Not not) {
    return not.operand() instanceof dev.shardplan.algebra.expression.IsNull test
        ? new IsNotNull(write(test.operand()))
        : new Not(write(not.operand()));
  }

  @Override
  public Expression isNull(dev.shardplan.algebra.expression.IsNull test) {
    return new IsNull(write(test.operand()));
  }

  @Override
  public Expression inList(InList in) {
    Type common =
        Iterables.all(
                in.items(), item -> commonType(in.operand(), item).equals(in.operand().type()))
            ? in.operand().type()
            : Type.BIGINT;
    Expression operand = converted(in.operand(), common);
    List<Expression> items = mapAll(in.items(), item -> converted(item, common));
    return items.size() < LONG_LIST
        ? new In(operand, seq(items))
        : new InSet(operand, Scala.<Object>seq(mapAll(items, item -> item.eval(null))).toSet());
  }

  @Override
  public Expression like(dev.shardplan.algebra.expression.Like like) {
    throw new IllegalArgumentException("Spark's LIKE is a foreign function");
  }

  @Override
  public Expression caseWhen(Case choice) {
    Expression result = writeAs(choice.otherwise(), choice.type());
    for (int branch = choice.branchCount() - 1; branch >= 0; branch--) {
      result =
          new If(
              write(choice.condition(branch)),
              writeAs(choice.result(branch), choice.type()),
              result);
    }
    return result;
  }

  @Override
  public Expression coalesce(dev.shardplan.algebra.expression.Coalesce coalesce) {
    return new Coalesce(
        seq(mapAll(coalesce.operands(), operand -> writeAs(operand, coalesce.type()))));
  }

  /** Rules cast only numbers that they know to fit. */
  @Override
  public Expression cast(dev.shardplan.algebra.expression.Cast cast) {
    return writeAs(cast.operand(), cast.type());
  }
}
