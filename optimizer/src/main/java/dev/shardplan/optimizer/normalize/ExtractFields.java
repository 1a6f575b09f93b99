package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes the fields of a stored struct out right after its scan, if nothing reads it whole. The
 * others then never travel.
 *
 * <pre>
 * (a.s).x (a JOIN b)   x (x := (a.s).x (a) JOIN b)
 * </pre>
 *
 * <p>A field of NULL is NULL, so this may pass an outer join.
 */
final class ExtractFields {
  private final Set<Column> whole = new HashSet<>();

  /** Each outermost chain of fields, by the struct that it starts from. */
  private final SetMultimap<Column, Expression> paths = LinkedHashMultimap.create();

  private final Map<Expression, Column> extracted = new HashMap<>();

  private ExtractFields() {}

  static LogicalNode apply(LogicalNode root, RuleContext context) {
    if (!readsStruct(root)) {
      return root;
    }
    ExtractFields rule = new ExtractFields();
    rule.whole.addAll(context.neededOf(root));
    rule.addReadsIn(root);
    rule.paths.keySet().removeAll(rule.whole);
    return rule.paths.isEmpty() ? root : Subplans.ifChanged(root, rule.rewrite(root));
  }

  private static boolean readsStruct(LogicalNode node) {
    return node instanceof Scan
        ? Iterables.any(node.columns(), column -> column.type().kind() == Type.Kind.STRUCT)
        : !(node instanceof CteReference)
            && Iterables.any(node.inputs(), ExtractFields::readsStruct);
  }

  private static boolean isRead(LogicalNode node) {
    return Filter.inputOf(node) instanceof Scan;
  }

  private void addReadsIn(LogicalNode node) {
    if (!isRead(Project.inputOf(node)) && !(node instanceof CteReference)) {
      node.expressions().forEach(this::addReads);
      node.inputs().forEach(this::addReadsIn);
    }
  }

  private void addReads(Expression expression) {
    Expression start = expression;
    while (start instanceof Call call
        && call.function().name().equals("field")
        && Functions.standard().contains(call.function())) {
      start = call.operands().get(0);
    }
    if (!(start instanceof Column column)) {
      start.operands().forEach(this::addReads);
    } else if (start != expression) {
      paths.put(column, expression);
    } else if (column.type().kind() == Type.Kind.STRUCT) {
      whole.add(column);
    }
  }

  private LogicalNode rewrite(LogicalNode node) {
    if (node instanceof CteReference) {
      return node;
    }
    if (node instanceof Project project && isRead(node.input())) {
      // What it computes from fields is as early as it can be, and later readers get their own.
      List<Assignment> fields = fieldsOf(node.input());
      return fields.isEmpty()
          ? node
          : new Project(node.input(), concat(project.assignments(), fields));
    }
    return isRead(node)
        ? Project.of(node, fieldsOf(node))
        : node.rebuild(
            mapAll(node.inputs(), this::rewrite),
            Mapping.ofExpressions(expression -> expression.substitute(extracted)));
  }

  private List<Assignment> fieldsOf(LogicalNode read) {
    List<Assignment> fields = new ArrayList<>();
    for (Column column : read.columns()) {
      for (Expression path : paths.get(column)) {
        Assignment field =
            Assignment.of(String.valueOf(((Literal) path.operands().get(1)).value()), path);
        extracted.put(path, field.column());
        fields.add(field);
      }
    }
    return fields;
  }
}
