package dev.shardplan.conformance.random;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** A family of types, with so few values that joins match and groups repeat. */
enum Kind {
  WHOLE(List.of("bigint", "integer", "smallint"), List.of(-1, 0, 1, 1, 2, 2, 3, 4)),
  DECIMAL(
      List.of("decimal(12,2)", "decimal(8,1)"),
      Stream.of("-1.0", "0.0", "0.5", "1.0", "2.0", "2.5").map(BigDecimal::new).toList()),
  /** Halves, so that a sum is the same in any order. */
  DOUBLE(List.of("double precision"), List.of(-1.0, 0.0, 0.5, 1.0, 2.0, 2.5)),
  TEXT(List.of("varchar", "varchar(5)"), List.of("", "A", "a", "ab", "b", "é")),
  DATE(
      List.of("date"),
      Stream.of("2023-12-31", "2024-01-01", "2024-01-02", "2024-02-29")
          .map(LocalDate::parse)
          .toList()),
  BOOLEAN(List.of("boolean"), List.of(false, true));

  /** The widest comes first. */
  final List<String> types;

  /** In ascending order. */
  final List<Object> values;

  Kind(List<String> types, List<?> values) {
    this.types = types;
    this.values = List.copyOf(values);
  }

  static Kind draw(Dice dice) {
    return dice.oneIn(2) ? WHOLE : dice.oneOf(values());
  }

  boolean isNumber() {
    return this == WHOLE || this == DECIMAL || this == DOUBLE;
  }

  String cast(String expression) {
    return "CAST(" + expression + " AS " + types.get(0) + ")";
  }

  String literal(Object value) {
    if (value == null || this == DOUBLE) {
      return cast(value == null ? "NULL" : value.toString());
    }
    return switch (this) {
      case TEXT -> "'" + value + "'";
      case DATE -> "DATE '" + value + "'";
      default -> value.toString();
    };
  }
}
