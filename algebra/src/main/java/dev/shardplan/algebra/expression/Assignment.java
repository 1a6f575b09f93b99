package dev.shardplan.algebra.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A new column and the expression that computes it. */
public record Assignment(Column column, Expression value) {
  public static Assignment of(String name, Expression value) {
    return new Assignment(new Column(name, value.type()), value);
  }

  /** What to substitute for each of the columns. */
  public static Map<Column, Expression> asMap(List<Assignment> assignments) {
    Map<Column, Expression> values = new HashMap<>();
    for (Assignment assignment : assignments) {
      values.put(assignment.column, assignment.value);
    }
    return values;
  }

  public Assignment map(Mapping mapping) {
    return new Assignment(mapping.column(column), mapping.expression(value));
  }
}
