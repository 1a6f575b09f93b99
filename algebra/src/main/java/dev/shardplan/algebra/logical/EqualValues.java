package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.function.Functions;
import java.util.HashSet;
import java.util.Set;

/**
 * Which expressions can tell equal values apart, as a cast to text does with {@code 1} and {@code
 * 1.0}, and a date's {@code +} with a month and 30 days. Where none can, a rewrite may let one
 * value stand for all that equal it.
 */
public final class EqualValues {
  private static final ImmutableSet<String> EXACT_ARITHMETIC =
      ImmutableSet.of("+", "-", "*", "abs");

  private EqualValues() {}

  /** The columns for whose equal values the expression may give results that are not the same. */
  public static Set<Column> shownBy(Expression expression) {
    Set<Column> found = new HashSet<>();
    collect(expression, true, found);
    return found;
  }

  /** The columns for whose equal values the expression may give results that are not even equal. */
  public static Set<Column> toldApartBy(Expression expression) {
    Set<Column> found = new HashSet<>();
    collect(expression, false, found);
    return found;
  }

  private static void collect(Expression expression, boolean mustBeSame, Set<Column> found) {
    boolean isShown = mustBeSame && !expression.type().equalValuesAreSame();
    if (isShown && expression instanceof Column column) {
      found.add(column);
    }
    for (int i = 0; i < expression.operands().size(); i++) {
      collect(expression.operands().get(i), isShown || !keepsEquality(expression), found);
    }
  }

  /** A quotient does not, since its operands' scales decide how many digits it has. */
  private static boolean keepsEquality(Expression expression) {
    if (expression instanceof Call || expression instanceof Cast) {
      return expression.type().isNumber()
          && Iterables.all(expression.operands(), operand -> operand.type().isNumber())
          && (!(expression instanceof Call call)
              || (EXACT_ARITHMETIC.contains(call.function().name())
                  && Functions.standard().contains(call.function())));
    }
    return expression instanceof Comparison
        || expression instanceof InList
        || expression instanceof IsNull
        || expression instanceof Case
        || expression instanceof Coalesce;
  }
}
