package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.tree.Select;
import dev.shardplan.sql.tree.Window;
import java.util.List;

/** Binds what follows OVER, under the windows that one SELECT names. */
final class WindowBinder {
  private final ExpressionBinder expressions;
  private final List<Select.NamedWindow> windows;

  WindowBinder(ExpressionBinder expressions, List<Select.NamedWindow> windows) {
    this.expressions = expressions;
    this.windows = windows;
  }

  Over bind(Window window) {
    return bind(window, windows);
  }

  /** A named window can extend only an earlier one, so there are no cycles. */
  private Over bind(Window window, List<Select.NamedWindow> known) {
    List<Order> order = expressions.order(window.order());
    Frame frame = window.frame() == null ? Frame.DEFAULT : frame(window.frame());
    if (window.base() == null) {
      return new Over(
          window.partition().stream().flatMap(keys -> expressions.valuesOf(keys).stream()).toList(),
          order,
          frame);
    }
    int position = find(window.base().text(), known);
    Window extended = known.get(position).window();
    Over base = bind(extended, known.subList(0, position));
    if (!window.isExtension()) {
      return base;
    }
    String obstacle =
        extended.frame() != null
            ? "has a frame"
            : !window.partition().isEmpty()
                ? "alone decides the partition"
                : !order.isEmpty() && !base.order().isEmpty() ? "has its own ORDER BY" : null;
    if (obstacle != null) {
      throw new InvalidQueryException(
          "cannot extend the window " + window.base().text() + ", which " + obstacle);
    }
    return new Over(base.partition(), concat(base.order(), order), frame);
  }

  private static int find(String name, List<Select.NamedWindow> known) {
    List<String> names = mapAll(known, window -> window.name().text());
    if (names.indexOf(name) != names.lastIndexOf(name)) {
      throw new InvalidQueryException("WINDOW defines " + name + " twice");
    }
    if (!names.contains(name)) {
      throw new UnknownNameException("window", name, names);
    }
    return names.indexOf(name);
  }

  private Frame frame(Window.Extent frame) {

    return new Frame(frame.unit(), bound(frame.start()), bound(frame.end()), frame.exclusion());
  }

  /** Only an interval is written as bare text. */
  private Frame.Bound bound(Window.Bound bound) {
    Object offset =
        bound.offset() == null ? null : expressions.constant(bound.offset(), "a frame's offset");
    if (offset instanceof String text) {
      offset =
          Terms.of(text)
              .cast(CharMatcher.inRange('0', '9').matchesAllOf(text) ? Type.BIGINT : Type.INTERVAL)
              .constant()
              .orElseThrow()
              .value();
    }
    return new Frame.Bound(bound.direction(), offset);
  }
}
