package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves SQL's dotted names. */
final class Paths {
  private Paths() {}

  /** The path read as a column, after the name of its table. */
  static Term.Named column(List<String> parts) {
    int last = parts.size() - 1;
    return new Term.Named(
        last == 0 ? null : last == 1 ? parts.get(0) : String.join(".", parts.subList(0, last)),
        parts.get(last),
        true);
  }

  static Expression resolve(Term.Named column, List<String> parts, Binding binding) {
    Expression found = binding.find(column);
    if (found == null) {
      found = parts.size() == 1 ? findWholeRow(column.name(), binding) : findField(parts, binding);
    }
    if (found == null) {
      throw binding.unknown(column);
    }
    return found;
  }

  private static @Nullable Expression findField(List<String> parts, Binding binding) {
    List<String> outer = parts.subList(0, parts.size() - 1);
    Expression struct = binding.find(column(outer));
    if (struct == null && outer.size() > 1) {
      struct = findField(outer, binding);
    }
    return struct == null || struct.type().kind() != Type.Kind.STRUCT
        ? null
        : Terms.call("field", Terms.resolved(struct), parts.get(parts.size() - 1)).resolve(binding);
  }

  static Expression wholeRow(String table, Binding binding) {
    Expression row = findWholeRow(table, binding);
    if (row == null) {
      throw new UnknownNameException(
          "table",
          table,
          binding.scope().fields().stream()
              .map(Scope.Field::qualifier)
              .filter(Objects::nonNull)
              .toList());
    }
    return row;
  }

  private static @Nullable Expression findWholeRow(String table, Binding binding) {
    for (Scope scope : binding.scopes()) {
      Scope.Field marker = scope.find(table, Scope.ROW_MARKER);
      if (marker != null && scope.visibleColumns().contains(marker.column())) {
        return binding.note(marker.column());
      }
      if (marker != null) {
        scope.expand(table).forEach(field -> binding.note(field.column()));
        Object[] fields =
            scope.expand(table).stream()
                .flatMap(field -> Stream.of(field.name(), Terms.resolved(field.column())))
                .toArray();
        return Terms.when(Terms.resolved(marker.column()), Terms.call("named_struct", fields), null)
            .resolve(binding);
      }
    }
    return null;
  }
}
