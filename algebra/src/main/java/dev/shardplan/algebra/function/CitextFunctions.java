package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.CITEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.total;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions that ignore case when given a citext. All others take it as text. */
final class CitextFunctions {
  private CitextFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        total("strpos", Signature.of(Type.INTEGER, CITEXT, CITEXT), CitextFunctions::position),
        total(
            "replace",
            Signature.of(Type.VARCHAR, CITEXT, CITEXT, CITEXT),
            in -> String.join(written(in, 2), pieces(in))),
        new ScalarFunction(
            "split_part",
            Signature.of(Type.VARCHAR, CITEXT, CITEXT, INTEGER),
            CitextFunctions::splitPart),
        total(
            "translate",
            Signature.of(Type.VARCHAR, CITEXT, CITEXT, TEXT),
            CitextFunctions::translate),
        regexpReplace(Signature.of(Type.VARCHAR, CITEXT, CITEXT, TEXT)),
        regexpReplace(Signature.of(Type.VARCHAR, CITEXT, CITEXT, TEXT, TEXT)));
  }

  private static String written(Arguments in, int index) {
    return in.value(index).toString();
  }

  private static String folded(Arguments in, int index) {
    return ((Citext) in.value(index)).folded();
  }

  private static long position(Arguments in) {
    int index = folded(in, 0).indexOf(folded(in, 1));
    return index < 0 ? 0 : folded(in, 0).codePointCount(0, index) + 1L;
  }

  /** The first argument, cut wherever the second stands in it. */
  private static List<String> pieces(Arguments in) {
    return written(in, 1).isEmpty()
        ? List.of(written(in, 0))
        : Splitter.on(
                Pattern.compile(
                    written(in, 1),
                    Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE))
            .splitToList(written(in, 0));
  }

  /** Unlike that of text, it gives NULL for a part that is not there. */
  private static @Nullable String splitPart(Arguments in) {
    List<String> pieces = pieces(in);
    return in.integer(2) >= 1 && in.integer(2) <= pieces.size()
        ? pieces.get((int) in.integer(2) - 1)
        : null;
  }

  private static Object translate(Arguments in) {
    Object once =
        TextFunctions.translate(
            new Arguments(new Object[] {written(in, 0), folded(in, 1), in.text(2)}));
    String capitals = TextFunctions.mapCodePoints(written(in, 1), Character::toUpperCase);
    return TextFunctions.translate(new Arguments(new Object[] {once, capitals, in.text(2)}));
  }

  /** The flag {@code c}, which comes later, overrides {@code i}. */
  private static ScalarFunction regexpReplace(Signature signature) {
    return new ScalarFunction(
        "regexp_replace",
        signature,
        in ->
            RegexFunctions.apply(
                new Arguments(
                    new Object[] {
                      written(in, 0),
                      written(in, 1),
                      in.text(2),
                      "i" + (in.count() > 3 ? in.text(3) : "")
                    }),
                3,
                RegexFunctions::replace));
  }
}
