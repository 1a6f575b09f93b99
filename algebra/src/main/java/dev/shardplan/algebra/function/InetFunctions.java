package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.INET;
import static dev.shardplan.algebra.function.Definitions.total;

import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Inet;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.BiPredicate;

/** Functions on addresses, and the tests of whether one network lies in another. */
final class InetFunctions {
  private static final int IPV4_BITS = 32;

  private InetFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        test("<<", (a, b) -> a > b),
        test("<<=", (a, b) -> a >= b),
        test(">>", (a, b) -> a < b),
        test(">>=", (a, b) -> a <= b),
        test("&&", (a, b) -> true),
        total("host", Signature.of(Type.VARCHAR, INET), in -> inet(in, 0).host()),
        total("masklen", Signature.of(Type.INTEGER, INET), in -> (long) inet(in, 0).prefixLength()),
        total(
            "family",
            Signature.of(Type.INTEGER, INET),
            in -> inet(in, 0).bits() == IPV4_BITS ? 4L : 6L));
  }

  private static Inet inet(Arguments in, int index) {
    return (Inet) in.value(index);
  }

  /**
   * The two agree as far as the shorter prefix reaches, and the prefixes' lengths pass the test.
   */
  private static ScalarFunction test(String symbol, BiPredicate<Integer, Integer> lengths) {
    return total(
        symbol,
        Signature.of(Type.BOOLEAN, INET, INET),
        in -> {
          Inet a = inet(in, 0);
          Inet b = inet(in, 1);
          return a.bits() == b.bits()
              && lengths.test(a.prefixLength(), b.prefixLength())
              && a.address().xor(b.address()).bitLength()
                  <= a.bits() - Math.min(a.prefixLength(), b.prefixLength());
        });
  }
}
