package dev.shardplan.catalyst.translation;

import static dev.shardplan.catalyst.trees.Scala.list;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** One of Spark's operators that a region holds as a foreign one. */
final class ForeignStep {
  private ForeignStep() {}

  /**
   * The attributes that it makes. An {@code Expand} may give other values under an attribute of its
   * input.
   */
  static List<Attribute> resultsOf(LogicalPlan node) {
    List<Attribute> outputs = list(node.output());
    AttributeSet given = node.children().head().outputSet();
    return IntStream.range(0, outputs.size())
        .filter(
            i ->
                !given.contains(outputs.get(i))
                    || (node instanceof Expand expand
                        && expand
                            .projections()
                            .exists(row -> !row.apply(i).semanticEquals(outputs.get(i)))))
        .mapToObj(outputs::get)
        .toList();
  }
}
