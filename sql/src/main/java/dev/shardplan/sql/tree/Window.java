package dev.shardplan.sql.tree;

import dev.shardplan.algebra.expression.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows OVER.
 *
 * @param base the named window that this is or, in parentheses, extends
 */
public record Window(
    @Nullable Name base,
    boolean isExtension,
    List<Expr> partition,
    List<SortItem> order,
    @Nullable Extent frame) {
  public static Window named(Name name) {
    return new Window(name, false, List.of(), List.of(), null);
  }

  /** A frame whose offsets are not yet known. */
  public record Extent(Frame.Unit unit, Bound start, Bound end, Frame.Exclusion exclusion) {}

  /** One end of a frame. */
  public record Bound(Frame.Direction direction, @Nullable Expr offset) {
    public static final Bound CURRENT_ROW = new Bound(Frame.Direction.CURRENT_ROW, null);
  }
}
