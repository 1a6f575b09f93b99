package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;

import com.google.common.math.LongMath;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Functions on text. Positions count code points from 1. */
final class TextFunctions {
  private TextFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    all.add(
        new ScalarFunction(
                "upper",
                Signature.of(Type.VARCHAR, TEXT),
                in -> mapCodePoints(in.text(0), Character::toUpperCase))
            .neverFailing());
    all.add(
        new ScalarFunction(
                "lower",
                Signature.of(Type.VARCHAR, TEXT),
                in -> mapCodePoints(in.text(0), Character::toLowerCase))
            .neverFailing());
    for (Signature signature :
        List.of(Signature.of(Type.VARCHAR, TEXT, ANY), Signature.of(Type.VARCHAR, ANY, TEXT))) {
      all.add(
          new ScalarFunction(
                  "||", signature, in -> Values.toText(in.value(0)) + Values.toText(in.value(1)))
              .neverFailing());
    }
    for (String name : List.of("substring", "substr")) {
      all.add(
          new ScalarFunction(
                  name,
                  Signature.of(Type.VARCHAR, TEXT, INTEGER),
                  in -> slice(in.text(0), in.integer(1), Long.MAX_VALUE))
              .neverFailing());
      all.add(
          new ScalarFunction(
                  name,
                  Signature.of(Type.VARCHAR, TEXT, INTEGER, INTEGER),
                  TextFunctions::substring)
              .failingOnly(
                  arguments ->
                      !(arguments.get(2) instanceof Literal length
                          && length.value() instanceof Long count
                          && count >= 0)));
    }
    all.add(
        new ScalarFunction(
            "like_escape",
            Signature.of(Type.VARCHAR, TEXT, TEXT),
            in -> LikePattern.withBackslashEscape(in.text(0), in.text(1))));
    return all;
  }

  private static String mapCodePoints(String text, IntUnaryOperator change) {
    int[] codePoints = text.codePoints().map(change).toArray();
    return new String(codePoints, 0, codePoints.length);
  }

  private static String substring(Arguments in) {
    if (in.integer(2) < 0) {
      throw new EvaluationException("a substring cannot have a negative length");
    }
    return slice(in.text(0), in.integer(1), LongMath.saturatedAdd(in.integer(1), in.integer(2)));
  }

  /** The code points at positions from {@code start} up to, but without, {@code end}. */
  private static String slice(String text, long start, long end) {
    long from = Math.max(start, 1);
    long to = Math.min(end, text.codePointCount(0, text.length()) + 1L);
    return from >= to
        ? ""
        : text.substring(
            text.offsetByCodePoints(0, (int) from - 1), text.offsetByCodePoints(0, (int) to - 1));
  }
}
