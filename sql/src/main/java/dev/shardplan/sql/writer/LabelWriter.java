package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;

/** Compares an enum or a citext with constants, where the database may hold it as plain text. */
final class LabelWriter {
  private LabelWriter() {}

  /** The comparison, if it is one of those. */
  static Optional<SqlText> write(ColumnComparison test, SqlText column, Dialect dialect) {
    Type type = test.column().type();
    if (!writes(type, test.comparator(), dialect)) {
      return Optional.empty();
    }
    return Optional.of(
        type.equals(Type.CITEXT) ? ofCitext(test, column) : ofEnum(test, column, type));
  }

  static boolean writes(Type type, Comparator comparator, Dialect dialect) {
    return (type.kind() == Type.Kind.ENUM && !dialect.has(type))
        || (type.equals(Type.CITEXT) && !comparator.needsOrder());
  }

  /** A constant without a cast takes the column's type, whose index then serves. */
  private static SqlText ofEnum(ColumnComparison test, SqlText column, Type type) {
    if (!test.comparator().needsOrder()) {
      return among(column, test.comparator(), mapAll(test.values(), type::toText));
    }
    Object bound = test.values().get(0);
    List<String> passing =
        keepIf(type.labels(), label -> test.comparator().holds(type.fromText(label), bound));
    return passing.isEmpty()
        ? SqlText.of("(%s <> %s)", column, column)
        : among(column, Comparator.EQ, passing);
  }

  /** Folds just the letters that the constants have: lower() would follow the locale. */
  private static SqlText ofCitext(ColumnComparison test, SqlText column) {
    List<Citext> texts = mapAll(test.values(), Citext.class::cast);
    StringBuilder from = new StringBuilder();
    StringBuilder to = new StringBuilder();
    texts.stream()
        .flatMap(text -> CaseFolding.lettersOf(text).stream())
        .distinct()
        .forEach(
            letter -> {
              List<String> variants = CaseFolding.variantsOf(letter);
              variants.forEach(from::append);
              to.append(letter.repeat(variants.size()));
            });
    return among(
        SqlText.of(
            "translate(%s, %s, %s)",
            column, Constants.text(from.toString()), Constants.text(to.toString())),
        test.comparator(),
        mapAll(texts, Citext::folded));
  }

  private static SqlText among(SqlText value, Comparator comparator, List<String> texts) {
    return SqlText.of(
        comparator == Comparator.EQ ? "(%s IN (%s))" : "(%s NOT IN (%s))",
        value,
        SqlText.join(", ", mapAll(texts, Constants::text)));
  }
}
