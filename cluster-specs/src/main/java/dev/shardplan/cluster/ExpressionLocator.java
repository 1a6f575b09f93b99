package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds shards by a SQL expression, whose integer is taken modulo their number. */
final class ExpressionLocator implements ShardLocator {
  /** Unless it fails, each gives the same on a wider integer. A shift or to_hex does not. */
  private static final ImmutableSet<String> OF_ANY_WIDTH =
      ImmutableSet.of("+", "-", "*", "/", "%", "mod", "abs", "&");

  private final ImmutableList<Type> types;
  private final int shards;
  private final Evaluator evaluator;

  /** The expression with numbered parameters for the key's columns, whatever those are called. */
  private final Expression form;

  private ExpressionLocator(KeyExpression bound, int shards) {
    this.types = mapAll(bound.key(), Column::type);
    this.shards = shards;
    this.evaluator = Evaluator.of(bound.value(), bound.key()::indexOf);
    Map<Column, Expression> numbered = new HashMap<>();
    for (Column column : bound.key()) {
      numbered.put(column, new Parameter(String.valueOf(numbered.size() + 1), column.type()));
    }
    this.form = bound.value().substitute(numbered);
  }

  /** The zone is that of the state, so that no query's zone moves a row. */
  static ExpressionLocator read(JsonInput sql, List<TableColumn> key, int shards, ZoneId zone) {
    for (TableColumn column : key) {
      if (!column.type().equalValuesAreSame()) {
        throw sql.error(
            "an expression cannot place rows by \"%s\", since it could tell equal values of type %s apart"
                .formatted(column.name(), column.type()));
      }
    }
    List<TableColumn> declared = retyped(key, type -> type.isText() ? Type.VARCHAR : type);
    KeyExpression bound = KeyExpression.bind(sql, declared, zone);
    if (!bound.value().type().isInteger()) {
      throw sql.error("the expression must give an integer, not " + bound.value().type());
    }
    // So an integer key is co-located with a bigint that refers to it.
    return new ExpressionLocator(
        ignoresWidth(bound.value())
            ? KeyExpression.bind(
                sql, retyped(declared, type -> type.isInteger() ? Type.BIGINT : type), zone)
            : bound,
        shards);
  }

  private static List<TableColumn> retyped(List<TableColumn> key, UnaryOperator<Type> change) {
    return mapAll(key, column -> column.withType(change.apply(column.type())));
  }

  private static boolean ignoresWidth(Expression expression) {
    return (!(expression instanceof Call call) || OF_ANY_WIDTH.contains(call.function().name()))
        && Iterables.all(expression.operands(), ExpressionLocator::ignoresWidth);
  }

  @Override
  public int find(List<? extends @Nullable Object> key) {
    try {
      return evaluator.evaluate(KeyValues.as(types, key)) instanceof Long hash
          ? Math.floorMod(hash, shards)
          : NO_SHARD;
    } catch (ShardplanException e) {
      return NO_SHARD;
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ExpressionLocator that
        && shards == that.shards
        && types.equals(that.types)
        && form.equals(that.form);
  }

  @Override
  public int hashCode() {
    return form.hashCode();
  }
}
