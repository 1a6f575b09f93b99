package dev.shardplan.catalyst.parts;

import static dev.shardplan.algebra.expression.ForeignTrait.DETERMINISTIC;
import static dev.shardplan.algebra.expression.ForeignTrait.NEVER_FAILS;
import static dev.shardplan.algebra.expression.ForeignTrait.NULL_STRICT;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;
import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Trait;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.TrySumExpressionBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;

/**
 * Spark's aggregates as ours, and back. Counts and extremes mean the same in both. Sums and
 * averages are foreign, with parts that let them be grouped early. Of the others nothing is
 * promised.
 */
public final class SparkAggregates {
  /**
   * Spark gives a sum of decimals so many more digits, and takes that to be room for any number of
   * rows.
   */
  private static final int DIGITS_OF_ROWS = 10;

  /** Two calls compute the same only if they have the very same function. */
  private final Map<Template, AggregateFunction> functions = new HashMap<>();

  /** Apart, since one template may have room for one argument and not for another. */
  private final Map<Template, AggregateFunction> merges = new HashMap<>();

  private final Map<Template, AggregateFunction> plainSums = new HashMap<>();

  /**
   * Python's aggregates run in an operator of their own, and some take an order among their
   * arguments.
   */
  public static boolean canRead(AggregateExpression call) {
    return !Trees.holds(
        call, part -> part instanceof PythonFuncExpression || part instanceof SortOrder);
  }

  public AggregateCall read(AggregateExpression call, ExpressionReader reader) {
    Expression function = call.aggregateFunction();
    List<Expression> arguments = new ArrayList<>();
    Expression body =
        function.mapChildren(
            child -> {
              if (child.foldable()) {
                return child;
              }
              arguments.add(child);
              return Template.gap(arguments.size() - 1, child);
            });
    return new AggregateCall(
        new Column(function.prettyName(), SparkTypes.ours(call.dataType())),
        functionOf(body, arguments, call.isDistinct()),
        mapAll(arguments, reader::read),
        call.isDistinct(),
        optional(call.filter())
            .map(reader::read)
            .orElse(dev.shardplan.algebra.expression.Literal.TRUE),
        ImmutableList.of());
  }

  private AggregateFunction functionOf(
      Expression body, List<Expression> arguments, boolean isDistinct) {
    boolean takesOne = arguments.size() == 1 && body.children().size() == 1;
    if (body instanceof Count && takesOne) {
      return Aggregates.COUNT_VALUES;
    }
    if (body instanceof Count
        && arguments.isEmpty()
        && !isDistinct
        && !body.children().exists(Expression::nullable)) {
      return Aggregates.COUNT_ROWS;
    }
    if ((body instanceof Min || body instanceof Max) && takesOne) {
      return body instanceof Min ? Aggregates.MIN : Aggregates.MAX;
    }
    boolean addsNumbers =
        takesOne
            && body.dataType() instanceof NumericType
            && !Trees.modeOf(body).equals(Optional.of(EvalMode.TRY()));
    if (body instanceof Sum sum
        && addsNumbers
        && Traits.isAnsi(sum) == SQLConf.get().ansiEnabled()) {
      // Whether there is room rests on the argument, which the template does not have.
      return hasRoom(sum, arguments.get(0)) ? plainSum(sum) : overflowingSum(sum);
    }
    if (body instanceof Average average
        && addsNumbers
        && hasRoom(partOf(average), arguments.get(0))) {
      return average(average);
    }
    return known(
        called(body),
        template ->
            foreign(
                template,
                body.prettyName(),
                body instanceof Average || body instanceof CentralMomentAgg || body instanceof Count
                    ? new ForeignTrait[] {DETERMINISTIC}
                    : new ForeignTrait[0]));
  }

  private static boolean hasRoom(Sum sum, Expression argument) {
    if (sum.child().dataType() instanceof DecimalType decimal) {
      return decimal.precision() + DIGITS_OF_ROWS <= DecimalType.MAX_PRECISION();
    }
    return !sum.child().dataType().equals(DataTypes.LongType)
        || !Traits.isAnsi(sum)
        || (argument instanceof UnscaledValue unscaled
            && ((DecimalType) unscaled.child().dataType()).precision() + DIGITS_OF_ROWS
                <= Decimal.MAX_LONG_DIGITS());
  }

  private AggregateFunction known(Expression body, Function<Template, AggregateFunction> maker) {
    Template template = new Template(body);
    AggregateFunction function = functions.get(template);
    if (function == null) {
      function = maker.apply(template);
      functions.put(template, function);
    }
    return function;
  }

  private static AggregateFunction foreign(Template template, String name, ForeignTrait... traits) {
    dev.shardplan.algebra.expression.Expression none =
        new dev.shardplan.algebra.expression.Literal(
            null, SparkTypes.ours(template.body().dataType()));
    return AggregateFunction.foreign(
            name, template, ExpressionReader.signatureOf(template), none, traits)
        .having(Trait.SPLIT_BY_ENGINE);
  }

  private static AggregateFunction arithmetic(Template template, String name) {
    return foreign(template, name, DETERMINISTIC, NEVER_FAILS, NULL_STRICT)
        .having(Trait.RUNS_OVER_WINDOWS);
  }

  private AggregateFunction plainSum(Sum sum) {
    AggregateFunction part = arithmetic(new Template(called(sum)), "sum").having(Trait.ADDS_UP);
    return plainSums.computeIfAbsent(
        new Template(called(sum)),
        unused ->
            part.decomposedBy((arguments, parts) -> parts.merged(part, arguments, merging(sum))));
  }

  /** Adds up the sum's parts, and keeps their type. It fails only where the whole sum would. */
  private AggregateFunction merging(Sum sum) {
    Expression total = called(sum.withNewChildren(seq(List.of(Template.gap(0, sum)))));
    Expression typed =
        total.dataType().equals(sum.dataType())
            ? total
            : new CheckOverflow(total, (DecimalType) sum.dataType(), !Traits.isAnsi(sum));
    return merges.computeIfAbsent(
        new Template(typed), template -> arithmetic(template, "sum").mergedByItself());
  }

  /** An early group that the joins then drop must raise no error, so it only notes its overflow. */
  private AggregateFunction overflowingSum(Sum sum) {
    Expression tried = called(TrySumExpressionBuilder.build("try_sum", sum.children()));
    Expression overflows =
        new And(
            new IsNull(tried),
            new GreaterThan(called(new Count(sum.children())), Trees.constant(0)));
    Expression hasOverflowed = new BoundReference(1, DataTypes.BooleanType, true);
    Template finish =
        new Template(new If(hasOverflowed, overflowOf(sum, hasOverflowed), Template.gap(0, sum)));
    AggregateFunction part = known(tried, template -> arithmetic(template, "try_sum"));
    AggregateFunction flag = known(overflows, template -> arithmetic(template, "overflows"));
    return known(
        called(sum),
        template ->
            arithmetic(template, "sum")
                .having(Trait.ADDS_UP)
                .decomposedBy(
                    (arguments, parts) ->
                        ExpressionReader.call(
                            finish,
                            List.of(
                                parts.merged(part, arguments, merging(sum)),
                                parts.merged(flag, arguments, Aggregates.MAX)))));
  }

  /** Spark's own error, or its NULL. It reads the flag so that it is no constant. */
  private static Expression overflowOf(Sum sum, Expression flag) {
    Expression none = new Literal(null, sum.dataType());
    if (sum.dataType() instanceof DecimalType decimal) {
      return new CheckOverflowInSum(none, decimal, !Traits.isAnsi(sum), null);
    }
    return new Add(Trees.constant(Long.MAX_VALUE), Trees.cast(flag, DataTypes.LongType));
  }

  private static Sum partOf(Average average) {
    return new Sum(
        average.dataType() instanceof DecimalType
            ? average.child()
            : Trees.cast(average.child(), DataTypes.DoubleType));
  }

  /** Spark's own last step, on a sum and a count. */
  private AggregateFunction average(Average average) {
    Sum sum = partOf(average);
    Template finish =
        Template.of(
            average.evaluateExpression(), new ArrayList<>(list(average.aggBufferAttributes())));
    return known(
        called(average),
        template ->
            arithmetic(template, "avg")
                .decomposedBy(
                    (arguments, parts) ->
                        ExpressionReader.call(
                            finish,
                            List.of(
                                parts.merged(plainSum(sum), arguments, merging(sum)),
                                parts.merged(
                                    Aggregates.COUNT_VALUES, arguments, Aggregates.SUM_COUNTS)))));
  }

  private static Expression called(Expression function) {
    return ((org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction) function)
        .toAggregateExpression();
  }

  /**
   * The value of a call. The last argument gives each of Spark's aggregates in it its final form.
   */
  public static Expression write(
      FunctionDefinition function,
      List<Expression> arguments,
      Function<org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction, Expression>
          form) {
    return Trees.replace(
        plain((AggregateFunction) function, arguments),
        part ->
            part instanceof AggregateExpression call ? form.apply(call.aggregateFunction()) : null);
  }

  private static Expression plain(AggregateFunction function, List<Expression> arguments) {
    return function
        .handle()
        .map(template -> ((Template) template).fill(arguments))
        .orElseGet(
            () ->
                switch (function.name()) {
                  case "count" ->
                      called(
                          new Count(
                              seq(
                                  arguments.isEmpty()
                                      ? List.of(new Literal(1, DataTypes.IntegerType))
                                      : arguments)));
                  case "sum_counts" ->
                      new Coalesce(
                          seq(List.of(called(new Sum(arguments.get(0))), Trees.constant(0))));
                  case "min" -> called(new Min(arguments.get(0)));
                  case "max" -> called(new Max(arguments.get(0)));
                  default -> throw new Declined("our plan needs the aggregate " + function);
                });
  }
}
