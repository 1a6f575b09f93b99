package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * Turns our expressions into Spark's where those mean exactly the same, and hands any other, whole,
 * to the {@link Interpreter}. A visit gives nothing if Spark has no such expression.
 */
final class Translator
    implements Expression.Visitor<Optional<org.apache.spark.sql.catalyst.expressions.Expression>> {
  private static final int LONGEST_SEARCHED_LIST = 10;
  private static final Pattern SIMPLE_PATTERN = Pattern.compile("(%?)([^%_\\\\]*)(%?)");

  private final Function<Column, org.apache.spark.sql.catalyst.expressions.Expression> inputs;
  private final Interpreter interpreter;

  /** A function that is sent to the executors. */
  interface ValueFunction extends Function<@Nullable Object[], @Nullable Object>, Serializable {}

  Translator(
      Function<Column, org.apache.spark.sql.catalyst.expressions.Expression> inputs,
      Interpreter interpreter) {
    this.inputs = inputs;
    this.interpreter = interpreter;
  }

  org.apache.spark.sql.catalyst.expressions.Expression value(Expression expression) {
    return expression.accept(this).orElseGet(() -> interpreter.evaluate(expression, inputs));
  }

  /** As {@link Evaluator#condition}: a conjunct that is not TRUE guards those after it. */
  org.apache.spark.sql.catalyst.expressions.Expression condition(Expression condition) {
    org.apache.spark.sql.catalyst.expressions.Expression rest = null;
    boolean needsGuard = false;
    for (Expression conjunct : Junction.conjuncts(condition).reverse()) {
      org.apache.spark.sql.catalyst.expressions.Expression own =
          Catalyst.cast(value(conjunct), DataTypes.BooleanType);
      rest =
          rest == null
              ? own
              : needsGuard ? new If(own, rest, value(Literal.FALSE)) : new And(own, rest);
      needsGuard |= !conjunct.isMovable();
    }
    return rest == null ? value(Literal.TRUE) : rest;
  }

  /** Calls Java code on our values of the arguments. It gives a value in Spark's form. */
  org.apache.spark.sql.catalyst.expressions.Expression apply(
      List<? extends Expression> arguments, ValueFunction function, DataType type) {
    List<org.apache.spark.sql.catalyst.expressions.Expression> values =
        mapAll(arguments, this::value);
    List<Codec> codecs = Codec.of(arguments, values);
    return Catalyst.apply(row -> function.apply(Codec.read(row, codecs)), values, type, true);
  }

  /** The values in one type, if Spark compares them there as we do. */
  Optional<List<org.apache.spark.sql.catalyst.expressions.Expression>> comparable(
      List<? extends Expression> operands, BiPredicate<Type, DataType> isAlike) {
    return valuesIf(operands, isAlike).flatMap(Translator::unify);
  }

  private static Optional<List<org.apache.spark.sql.catalyst.expressions.Expression>> unify(
      List<org.apache.spark.sql.catalyst.expressions.Expression> values) {
    Optional<DataType> common = Optional.of(values.get(0).dataType());
    for (org.apache.spark.sql.catalyst.expressions.Expression value : values) {
      common = common.flatMap(type -> SparkTypes.common(type, value.dataType()));
    }
    return common.map(
        type ->
            mapAll(
                values,
                value ->
                    value.foldable() && value.children().isEmpty()
                        ? Catalyst.constant(Catalyst.cast(value, type).eval(null), type)
                        : Catalyst.cast(value, type)));
  }

  private Optional<List<org.apache.spark.sql.catalyst.expressions.Expression>> valuesIf(
      List<? extends Expression> operands, BiPredicate<Type, DataType> test) {
    List<org.apache.spark.sql.catalyst.expressions.Expression> values =
        mapAll(operands, this::value);
    return IntStream.range(0, values.size())
            .allMatch(i -> test.test(operands.get(i).type(), values.get(i).dataType()))
        ? Optional.of(values)
        : Optional.empty();
  }

  /** The results of a CASE or COALESCE, all held in one way. */
  private List<org.apache.spark.sql.catalyst.expressions.Expression> results(
      List<Expression> given, Type type) {
    List<Expression> results =
        mapAll(
            given,
            result ->
                result instanceof Literal constant && constant.value() == null
                    ? new Literal(null, Type.NULL)
                    : result);
    List<org.apache.spark.sql.catalyst.expressions.Expression> values =
        mapAll(results, this::value);
    Codec common = Codec.meeting(type, Codec.of(results, values));
    return Streams.zip(
            values.stream(),
            results.stream(),
            (value, result) -> Catalyst.convert(value, result.type(), common))
        .toList();
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> column(Column column) {
    return Optional.of(inputs.apply(column));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> literal(Literal literal) {
    DataType type = SparkTypes.typeFor(literal.type());
    if (literal.type().equals(Type.DECIMAL)) {
      BigDecimal number = literal.value() instanceof BigDecimal given ? given : BigDecimal.ZERO;
      int scale = Math.max(0, number.scale());
      int digits = Math.max(1, Math.max(0, number.precision() - number.scale()) + scale);
      type = digits > SparkTypes.MOST_DIGITS ? type : new DecimalType(digits, scale);
    }
    return Optional.of(
        Catalyst.constant(Codec.of(literal.type(), type).write(literal.value()), type));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> call(Call call) {
    return Functions.standard().contains(call.function())
        ? valuesIf(call.operands(), SparkTypes::ordersAlike)
            .flatMap(arguments -> NativeFunctions.of(call, arguments))
        : Optional.empty();
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> comparison(
      Comparison comparison) {
    return comparable(
            comparison.operands(),
            comparison.comparator().needsOrder()
                ? SparkTypes::ordersAlike
                : SparkTypes::equatesAlike)
        .map(
            sides -> {
              org.apache.spark.sql.catalyst.expressions.Expression left = sides.get(0);
              org.apache.spark.sql.catalyst.expressions.Expression right = sides.get(1);
              return switch (comparison.comparator()) {
                case EQ -> new EqualTo(left, right);
                case NEQ -> Catalyst.not(new EqualTo(left, right));
                case LT -> new LessThan(left, right);
                case LTE -> new LessThanOrEqual(left, right);
                case GT -> new GreaterThan(left, right);
                case GTE -> new GreaterThanOrEqual(left, right);
                case NOT_DISTINCT -> new EqualNullSafe(left, right);
                case DISTINCT -> Catalyst.not(new EqualNullSafe(left, right));
              };
            });
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> junction(
      Junction junction) {
    return Optional.of(
        balanced(
            mapAll(junction.operands(), this::value),
            junction.connective() == Junction.Connective.AND ? And::new : Or::new));
  }

  /** Spark recurses over expressions, so a long chain would overflow its stack. */
  private static org.apache.spark.sql.catalyst.expressions.Expression balanced(
      List<org.apache.spark.sql.catalyst.expressions.Expression> operands,
      BinaryOperator<org.apache.spark.sql.catalyst.expressions.Expression> connect) {
    int half = operands.size() / 2;
    return half == 0
        ? operands.get(0)
        : connect.apply(
            balanced(operands.subList(0, half), connect),
            balanced(operands.subList(half, operands.size()), connect));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> not(Not not) {
    return Optional.of(Catalyst.not(value(not.operand())));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> isNull(IsNull isNull) {
    return Optional.of(Catalyst.isNull(value(isNull.operand())));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> inList(InList inList) {
    return comparable(concat(inList.operands(), inList.items()), SparkTypes::equatesAlike)
        .map(
            all -> {
              List<org.apache.spark.sql.catalyst.expressions.Expression> items =
                  all.subList(1, all.size());
              return items.size() <= LONGEST_SEARCHED_LIST
                      || SparkTypes.isFloating(all.get(0).dataType())
                  ? new In(all.get(0), seq(items))
                  : new InSet(all.get(0), seq(mapAll(items, item -> item.eval(null))).toSet());
            });
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> like(Like like) {
    if (!(like.operand().type().isText()
        && like.pattern() instanceof Literal literal
        && literal.value() instanceof String pattern)) {
      return Optional.empty();
    }
    Matcher parts = SIMPLE_PATTERN.matcher(pattern);
    if (!parts.matches()) {
      return Optional.empty();
    }
    org.apache.spark.sql.catalyst.expressions.Expression text = value(like.operand());
    org.apache.spark.sql.catalyst.expressions.Expression piece = value(Literal.of(parts.group(2)));
    boolean openEnd = !parts.group(3).isEmpty();
    return Optional.of(
        parts.group(1).isEmpty()
            ? (openEnd ? new StartsWith(text, piece) : new EqualTo(text, piece))
            : (openEnd ? new Contains(text, piece) : new EndsWith(text, piece)));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> caseWhen(Case caseWhen) {
    int count = caseWhen.branchCount();
    List<org.apache.spark.sql.catalyst.expressions.Expression> results =
        results(
            concat(
                IntStream.range(0, count).mapToObj(caseWhen::result).toList(),
                List.of(caseWhen.otherwise())),
            caseWhen.type());
    return Optional.of(
        new CaseWhen(
            seq(
                IntStream.range(0, count)
                    .mapToObj(i -> new Tuple2<>(value(caseWhen.condition(i)), results.get(i)))
                    .toList()),
            Option.apply(results.get(count))));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> coalesce(
      Coalesce coalesce) {
    return Optional.of(Catalyst.firstNotNull(results(coalesce.operands(), coalesce.type())));
  }

  @Override
  public Optional<org.apache.spark.sql.catalyst.expressions.Expression> cast(Cast cast) {
    Type from = cast.operand().type();
    Type to = cast.type();
    boolean fromExact = from.isNumber() && !from.isFloatingPoint();
    // Spark cuts a fraction off where we round it, and makes a real infinite where we fail.
    boolean isAlike =
        (from.isText() && Casts.changesNothing(from, to))
            || (to.isInteger()
                ? from.isInteger()
                : to.isNumber() && !to.equals(Type.REAL) && fromExact)
            || (from.equals(Type.REAL) && to.equals(Type.DOUBLE))
            || (from.equals(Type.DATE) && to.equals(Type.TIMESTAMP))
            || (from.kind() == Type.Kind.TIMESTAMPTZ && to.kind() == Type.Kind.TIMESTAMPTZ);
    if (!isAlike) {
      return Optional.empty();
    }
    return valuesIf(cast.operands(), SparkTypes::ordersAlike)
        .map(operands -> operands.get(0))
        .flatMap(
            operand ->
                to.equals(Type.DECIMAL)
                    ? Optional.of(NativeFunctions.asDecimal(operand))
                    : Optional.of(SparkTypes.typeFor(to))
                        .filter(type -> SparkTypes.ordersAlike(to, type))
                        .map(type -> Catalyst.cast(operand, type)));
  }
}
