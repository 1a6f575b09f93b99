package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.SMALL_INTEGER;
import static dev.shardplan.algebra.function.Definitions.total;

import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Operators and aggregates on the bits of integers. */
final class BitFunctions {
  private BitFunctions() {}

  static List<FunctionDefinition> all() {
    return List.of(
        operator("&", (a, b) -> a & b),
        operator("|", (a, b) -> a | b),
        operator("#", (a, b) -> a ^ b),
        total("~", Signature.likeFirst(INTEGER), in -> ~in.integer(0)),
        total(
            "<<",
            Signature.likeFirst(INTEGER, SMALL_INTEGER),
            in -> wrapped(in.integer(0) << count(in), in.type(0))),
        total(">>", Signature.likeFirst(INTEGER, SMALL_INTEGER), in -> in.integer(0) >> count(in)),
        total(
            "to_hex",
            Signature.of(Type.VARCHAR, INTEGER),
            in ->
                in.type(0).equals(Type.BIGINT)
                    ? Long.toHexString(in.integer(0))
                    : Integer.toHexString((int) in.integer(0))),
        aggregate("bit_and", (a, b) -> a & b, AggregateFunction.Trait.IGNORES_DUPLICATES),
        aggregate("bit_or", (a, b) -> a | b, AggregateFunction.Trait.IGNORES_DUPLICATES),
        aggregate("bit_xor", (a, b) -> a ^ b));
  }

  private static ScalarFunction operator(String symbol, LongBinaryOperator operation) {
    return total(
        symbol,
        Signature.of(Definitions::commonType, INTEGER, INTEGER),
        in -> operation.applyAsLong(in.integer(0), in.integer(1)));
  }

  /** As a processor takes it: a smallint is shifted as an integer. */
  private static int count(Arguments in) {
    return Math.floorMod(in.integer(1), in.type(0).equals(Type.BIGINT) ? Long.SIZE : Integer.SIZE);
  }

  private static long wrapped(long bits, Type type) {
    int unused = Long.SIZE - type.fixedBytes() * Byte.SIZE;
    return (bits << unused) >> unused;
  }

  private static AggregateFunction aggregate(
      String name, LongBinaryOperator operation, AggregateFunction.Trait... traits) {
    return new AggregateFunction(
            name, Signature.likeFirst(INTEGER), () -> new Bits(operation), traits)
        .mergedByItself();
  }

  private static final class Bits implements AggregateFunction.Accumulator {
    private final LongBinaryOperator operation;
    private @Nullable Long bits;

    Bits(LongBinaryOperator operation) {
      this.operation = operation;
    }

    @Override
    public void add(Arguments in) {
      bits = bits == null ? in.integer(0) : operation.applyAsLong(bits, in.integer(0));
    }

    @Override
    public @Nullable Object result() {
      return bits;
    }
  }
}
