package dev.shardplan.catalyst.parts;

import com.google.common.collect.Iterables;
import dev.shardplan.catalyst.trees.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** An expression of Spark's, with a numbered gap in the place of each argument. */
final class Template {
  private final Expression body;

  Template(Expression body) {
    this.body = body;
  }

  static Expression gap(int number, Expression like) {
    return new BoundReference(number, like.dataType(), like.nullable());
  }

  /**
   * The expression with gaps for its attributes, which are added to the list in the order of the
   * gaps.
   */
  static Template of(Expression expression, List<Attribute> attributes) {
    return new Template(
        Trees.replace(
            expression,
            part -> {
              if (!(part instanceof AttributeReference attribute)) {
                return null;
              }
              int known = Iterables.indexOf(attributes, attribute::semanticEquals);
              if (known < 0) {
                attributes.add(attribute);
              }
              return gap(known < 0 ? attributes.size() - 1 : known, attribute);
            }));
  }

  Expression body() {
    return body;
  }

  /** A rewrite may have put a number in the place of an equal one of another width. */
  Expression fill(List<Expression> arguments) {
    return Trees.replace(
        body,
        part ->
            part instanceof BoundReference gap
                ? Trees.cast(arguments.get(gap.ordinal()), gap.dataType())
                : null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Template that
        && body.dataType().equals(that.body.dataType())
        && body.semanticEquals(that.body);
  }

  @Override
  public int hashCode() {
    return body.semanticHash();
  }
}
