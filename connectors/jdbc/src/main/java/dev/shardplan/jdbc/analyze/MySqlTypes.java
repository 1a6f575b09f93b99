package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.jdbc.SourceConnection;
import java.util.List;

/** The types that hold all values of MySQL's. */
final class MySqlTypes {
  private static final int DIGITS_OF_A_BIGINT = 20;
  private static final int BITS_OF_A_REAL = 24;

  private MySqlTypes() {}

  static Type of(Clause spelling) {
    String name = Names.fold(spelling.name());
    if (spelling.take("VARYING")) {
      name = "varchar";
    }
    List<Clause> sizes = spelling.isAt("(") ? spelling.list() : List.of();
    boolean isUnsigned = spelling.has("UNSIGNED") || spelling.has("ZEROFILL");
    return switch (name) {
      case "tinyint", "year" -> Type.SMALLINT;
      case "smallint" -> isUnsigned ? Type.INTEGER : Type.SMALLINT;
      case "mediumint" -> Type.INTEGER;
      case "int", "integer" -> isUnsigned ? Type.BIGINT : Type.INTEGER;
      case "bigint" -> isUnsigned ? Type.decimal(DIGITS_OF_A_BIGINT, 0) : Type.BIGINT;
      case "float" ->
          sizes.size() == 1 && number(sizes.get(0)) > BITS_OF_A_REAL ? Type.DOUBLE : Type.REAL;
      case "double", "real" -> Type.DOUBLE;
      case "tinytext", "text", "mediumtext", "longtext", "set" -> Type.VARCHAR;
      case "tinyblob", "mediumblob", "longblob" -> Type.BYTEA;
      case "json" -> Type.JSONB;
      case "enum" -> Type.enumOf("", mapAll(sizes, MySqlTypes::label));
      default ->
          SourceConnection.typeOf(
              sizes.isEmpty()
                  ? name
                  : sizes.stream()
                      .map(size -> Clause.text(size.rest()))
                      .collect(joining(",", name + "(", ")")));
    };
  }

  /** MySQL takes text in double quotes too. */
  private static String label(Clause item) {
    return item.next().checkedValue();
  }

  private static int number(Clause size) {
    return requireNonNullElse(Ints.tryParse(size.next().text()), 0);
  }
}
