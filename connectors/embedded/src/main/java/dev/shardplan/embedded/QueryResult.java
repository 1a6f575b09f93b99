package dev.shardplan.embedded;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a query gave.
 *
 * @param rows values of the classes that {@link Type.Kind} names, and null for NULL
 */
public record QueryResult(
    ImmutableList<Heading> columns, ImmutableList<List<@Nullable Object>> rows, Profile profile) {
  /** The name and type of a column. */
  public record Heading(String name, Type type) {}
}
