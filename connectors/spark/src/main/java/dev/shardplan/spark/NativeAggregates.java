package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Pow;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Restates aggregate calls as Spark's sums, counts and extremes, and expressions over those. A
 * grouping and a window both use it.
 */
final class NativeAggregates {
  /** One of Spark's aggregates, and the column that stands for its result. */
  record Part(Column column, DeclarativeAggregate function) {}

  private static final Literal NO_DECIMAL = new Literal(null, Type.DECIMAL);

  private final Translator input;
  private final List<Part> parts = new ArrayList<>();

  /** The sums that are computed in pieces, each from the columns of its parts. */
  private final Map<Column, Function<Rows, org.apache.spark.sql.catalyst.expressions.Expression>>
      totals = new HashMap<>();

  NativeAggregates(Translator input) {
    this.input = input;
  }

  List<Part> parts() {
    return parts;
  }

  /** What the calls' values read, given rows that have the {@link #parts}. */
  org.apache.spark.sql.catalyst.expressions.Expression valueOf(Column column, Rows results) {
    return totals.containsKey(column) ? totals.get(column).apply(results) : results.get(column);
  }

  /** The call's value, as an expression over the {@link #parts}, unless Spark cannot compute it. */
  Optional<Expression> add(
      AggregateFunction function, List<Expression> arguments, Expression filter) {
    if (!Functions.standard().contains(function) || arguments.size() > 1) {
      return Optional.empty();
    }
    org.apache.spark.sql.catalyst.expressions.Expression argument =
        arguments.isEmpty() ? Catalyst.integer(1) : input.value(arguments.get(0));
    DataType held = argument.dataType();
    if (function.name().equals("sum") && held.equals(SparkTypes.BOXED)) {
      return sumByBranch(function, arguments.get(0), filter);
    }
    boolean looksAtValues = !List.of("count", "any_value").contains(function.name());
    if (looksAtValues
        && !arguments.stream().allMatch(own -> SparkTypes.ordersAlike(own.type(), held))) {
      return Optional.empty();
    }
    org.apache.spark.sql.catalyst.expressions.Expression counted =
        filter.equals(Literal.TRUE)
            ? argument
            : new If(input.condition(filter), argument, Catalyst.constant(null, held));
    Type type = function.signature().resultType(arguments);
    if (type.equals(Type.REAL) && function.name().equals("sum")) {
      // Spark adds reals as doubles.
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (function.name()) {
          case "count" -> part(new Count(seq(List.of(counted))), type);
          case "sum" -> sum(counted, type);
          case "sum_counts" ->
              new Coalesce(type, List.of(sum(counted, type), new Literal(0L, type)));
          case "min", "bool_and", "every" -> part(new Min(counted), type);
          case "max", "bool_or" -> part(new Max(counted), type);
          case "any_value" -> part(new First(counted, true), type);
          case "avg" ->
              requireNonNull(function.decomposition())
                  .apply(
                      arguments,
                      (partial, same, merge) ->
                          partial == Aggregates.COUNT_VALUES
                              ? part(new Count(seq(List.of(counted))), Type.BIGINT)
                              : sum(counted, type));
          default -> null;
        });
  }

  /**
   * Where the branches of a CASE or COALESCE have different scales, each is added up on its own.
   * The total then has the greatest scale of those that some row took.
   */
  private Optional<Expression> sumByBranch(
      AggregateFunction sum, Expression argument, Expression filter) {
    List<Expression> branches = branchesOf(argument);
    if (branches.isEmpty()
        || argument.isVolatile()
        || filter.isVolatile()
        || !branches.stream()
            .allMatch(branch -> input.value(branch).dataType() instanceof DecimalType)) {
      return Optional.empty();
    }
    List<Expression> sums = mapAll(branches, own -> add(sum, List.of(own), filter).orElseThrow());
    Expression zero = new Literal(BigDecimal.ZERO, Type.DECIMAL);
    Expression total =
        sums.stream()
            .<Expression>map(own -> new Coalesce(Type.DECIMAL, List.of(own, zero)))
            .reduce(NativeAggregates::plus)
            .orElseThrow();
    return Optional.of(
        new Case(
            Type.DECIMAL, List.of(Junction.and(mapAll(sums, IsNull::new)), NO_DECIMAL, total)));
  }

  /** For each branch, an expression that has its value where it is taken, and is else NULL. */
  private static List<Expression> branchesOf(Expression choice) {
    List<Expression> operands = choice.operands();
    List<Expression> branches = new ArrayList<>();
    List<Expression> skipped = new ArrayList<>();
    if (choice instanceof Case cases) {
      for (int i = 0; i < cases.branchCount(); i++) {
        branches.add(
            new Case(
                Type.DECIMAL,
                concat(skipped, List.of(cases.condition(i), cases.result(i), NO_DECIMAL))));
        skipped.addAll(List.of(cases.condition(i), NO_DECIMAL));
      }
      branches.add(new Case(Type.DECIMAL, concat(skipped, List.of(cases.otherwise()))));
    } else if (choice instanceof Coalesce) {
      for (Expression operand : operands) {
        branches.add(
            skipped.isEmpty()
                ? operand
                : new Case(Type.DECIMAL, concat(skipped, List.of(operand))));
        skipped.addAll(List.of(new Not(new IsNull(operand)), NO_DECIMAL));
      }
    }
    return branches;
  }

  private static Expression plus(Expression left, Expression right) {
    Functions.Resolved call = Functions.standard().resolve("+", List.of(left, right));
    return new Call((ScalarFunction) call.function(), call.arguments());
  }

  /** Spark starts from 0, and so would lose the sign where all values are -0. */
  private Column signedSum(org.apache.spark.sql.catalyst.expressions.Expression value) {
    org.apache.spark.sql.catalyst.expressions.Expression zero =
        Catalyst.constant(0.0, DataTypes.DoubleType);
    org.apache.spark.sql.catalyst.expressions.Expression inverse =
        new Pow(value, Catalyst.constant(-1.0, DataTypes.DoubleType));
    Column unsigned = part(new Sum(value, Catalyst.EXACT), Type.DOUBLE);
    Column allNegativeZero =
        part(new Min(new And(new EqualTo(value, zero), new LessThan(inverse, zero))), Type.BOOLEAN);
    Column total = new Column("sum", Type.DOUBLE);
    totals.put(
        total,
        results ->
            new If(
                results.get(allNegativeZero),
                Catalyst.constant(-0.0, DataTypes.DoubleType),
                results.get(unsigned)));
    return total;
  }

  Column anyValue(Column column) {
    return part(new First(input.value(column), true), column.type());
  }

  private Column sum(org.apache.spark.sql.catalyst.expressions.Expression value, Type type) {
    if (type.equals(Type.DOUBLE) && value.deterministic()) {
      return signedSum(Catalyst.cast(value, DataTypes.DoubleType));
    }
    Optional<DecimalSum> inPieces = DecimalSum.of(value);
    if (inPieces.isPresent()) {
      List<Column> pieces = mapAll(inPieces.get().sums(), sum -> part(sum, Type.BIGINT));
      Column total = new Column("sum", type);
      totals.put(total, results -> inPieces.get().total(mapAll(pieces, results::get)));
      return total;
    }
    return part(
        new Sum(
            type.equals(Type.DECIMAL)
                ? NativeFunctions.asDecimal(value)
                : Catalyst.cast(value, SparkTypes.typeFor(type)),
            Catalyst.EXACT),
        type);
  }

  private Column part(DeclarativeAggregate function, Type type) {
    Part part = new Part(new Column(function.prettyName(), type), function);
    parts.add(part);
    return part.column();
  }
}
