package dev.shardplan.sql.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One SELECT, up to its ORDER BY. */
public record Select(
    boolean isDistinct,
    List<Expr> distinctOn,
    List<Item> items,
    List<FromItem> from,
    @Nullable Expr where,
    @Nullable GroupBy groupBy,
    @Nullable Expr having,
    List<NamedWindow> windows)
    implements Query.Body {
  /** What {@code TABLE name} stands for. */
  public static Select allOf(Place place, List<Name> table) {
    return new Select(
        false,
        List.of(),
        List.of(new Item(new Expr.Star(place, List.of()), null)),
        List.of(new FromItem.Table(place, table)),
        null,
        null,
        null,
        List.of());
  }

  @Override
  public <R> R accept(Query.Visitor<R> visitor) {
    return visitor.select(this);
  }

  /** An item of the select list. */
  public record Item(Expr value, @Nullable Name alias) {}

  /**
   * Its elements are keys, rows of keys, and calls of {@code rollup}, {@code cube} and {@link
   * #SETS}.
   */
  public record GroupBy(boolean isDistinct, List<Expr> elements) {
    public static final String SETS = "grouping sets";
  }

  /** An item of the WINDOW clause. */
  public record NamedWindow(Name name, Window window) {}
}
