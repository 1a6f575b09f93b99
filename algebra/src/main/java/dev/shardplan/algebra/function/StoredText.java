package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What keeps a write from cutting text, as a cast would. */
public final class StoredText {
  /**
   * {@code within_length(x, n)} is x, and fails if that is text of more than n characters or an
   * array that holds such. As in PostgreSQL, blanks at the end do not count.
   */
  public static final ScalarFunction WITHIN_LENGTH =
      new ScalarFunction(
          "within_length",
          Signature.likeFirst(ANY, INTEGER),
          in -> {
            check(in.value(0), in.integer(1));
            return in.value(0);
          });

  private StoredText() {}

  private static void check(@Nullable Object value, long most) {
    if (value instanceof List<?> elements) {
      elements.forEach(element -> check(element, most));
    } else if (value instanceof String text) {
      String unpadded = CharMatcher.is(' ').trimTrailingFrom(text);
      if (unpadded.codePointCount(0, unpadded.length()) > most) {
        throw new EvaluationException(
            Values.describe(text)
                + " has more than the "
                + most
                + " characters that its column holds");
      }
    }
  }
}
