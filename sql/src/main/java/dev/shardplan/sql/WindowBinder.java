package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;
import static dev.shardplan.sql.Syntax.refuse;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.expression.Frame;
import java.util.List;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.expression.WindowOffset;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.schema.Column;

/** Binds what follows OVER, under the windows that one SELECT names. */
final class WindowBinder {
  private final ExpressionBinder expressions;
  private final List<WindowDefinition> windows;

  WindowBinder(ExpressionBinder expressions, List<WindowDefinition> windows) {
    this.expressions = expressions;
    this.windows = windows;
  }

  Over named(String name) {
    return over(find(name, windows));
  }

  Over over(WindowDefinition window) {
    ExpressionList<?> partition = window.getPartitionExpressionList();
    List<Order> order = expressions.order(window.getOrderByElements());
    Frame frame =
        window.getWindowElement() == null ? Frame.DEFAULT : frame(window.getWindowElement());
    if (orEmpty(partition).size() != 1
        || !(partition.get(0) instanceof Column key
            && key.getColumnName().startsWith(Tokens.EXTENDS))) {
      return new Over(
          orEmpty(partition).stream().flatMap(keys -> expressions.row(keys).stream()).toList(),
          order,
          frame);
    }
    // A named window can extend only an earlier one, so there are no cycles.
    String name = key.getColumnName().substring(Tokens.EXTENDS.length());
    WindowDefinition extended =
        find(
            name, windows.contains(window) ? windows.subList(0, windows.indexOf(window)) : windows);
    Over base = over(extended);
    if (extended.getWindowElement() != null || !(order.isEmpty() || base.order().isEmpty())) {
      throw new InvalidQueryException(
          "cannot extend the window "
              + name
              + ", which has "
              + (extended.getWindowElement() != null ? "a frame" : "its own ORDER BY"));
    }
    return new Over(base.partition(), concat(base.order(), order), frame);
  }

  private static WindowDefinition find(String name, List<WindowDefinition> among) {
    List<WindowDefinition> found =
        keepIf(
            among,
            window ->
                Syntax.unquoted(window.getWindowName()).equalsIgnoreCase(Syntax.unquoted(name)));
    if (found.isEmpty()) {
      throw new UnknownNameException(
          "window", name, mapAll(among, WindowDefinition::getWindowName));
    }
    if (found.size() > 1) {
      throw new InvalidQueryException("WINDOW defines " + name + " twice");
    }
    return found.get(0);
  }

  private Frame frame(WindowElement frame) {
    refuse(
        "EXCLUDE in a window frame",
        frame.getExclusion() != null && frame.getExclusion() != WindowElement.Exclusion.NO_OTHERS);
    Frame.Unit unit = Frame.Unit.valueOf(frame.getType().name());
    return frame.getRange() == null
        ? new Frame(unit, bound(frame.getOffset()), Frame.Bound.CURRENT_ROW)
        : new Frame(unit, bound(frame.getRange().getStart()), bound(frame.getRange().getEnd()));
  }

  private Frame.Bound bound(WindowOffset offset) {
    if (offset.getType() == WindowOffset.Type.CURRENT) {
      return Frame.Bound.CURRENT_ROW;
    }
    boolean precedes = offset.getType() == WindowOffset.Type.PRECEDING;
    if (offset.getExpression() == null) {
      return precedes ? Frame.Bound.UNBOUNDED_PRECEDING : Frame.Bound.UNBOUNDED_FOLLOWING;
    }
    return new Frame.Bound(
        precedes ? Frame.Direction.PRECEDING : Frame.Direction.FOLLOWING,
        expressions.constant(offset.getExpression(), "a frame's offset"));
  }
}
