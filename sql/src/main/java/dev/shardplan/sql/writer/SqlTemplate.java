package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.ParameterValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;

/**
 * A query with parameters, written but for the gaps in which their values stand. A gap is filled
 * just as if its values had been constants, so it is exact in the same cases.
 */
public final class SqlTemplate {
  private record Gap(Function<ParameterValues, SqlText> filling) {}

  private final List<Function<ParameterValues, SqlText>> pieces = new ArrayList<>();

  SqlTemplate(SqlText query) {
    Matcher found = SqlText.QUOTED_OR_MARK.matcher(query.text());
    int text = 0;
    int first = 0;
    for (int next = 0; found.find(); ) {
      if (found.group().equals("?") && query.parameters().get(next++) instanceof Gap gap) {
        addFixed(
            query.text().substring(text, found.start()),
            query.parameters().subList(first, next - 1));
        pieces.add(gap.filling);
        text = found.end();
        first = next;
      }
    }
    addFixed(
        query.text().substring(text), query.parameters().subList(first, query.parameters().size()));
  }

  private void addFixed(String text, ImmutableList<Object> parameters) {
    SqlText fixed = new SqlText(text, parameters);
    pieces.add(values -> fixed);
  }

  /**
   * Stands for SQL that can be written only once the values are known, and may be declined then.
   */
  static SqlText gap(Function<ParameterValues, SqlText> filling) {
    return SqlText.parameter(new Gap(filling));
  }

  /** The query for these values, unless the database cannot take one of them. */
  public Optional<SqlText> bind(ParameterValues values) {
    return Declined.attempt(() -> SqlText.join("", mapAll(pieces, piece -> piece.apply(values))));
  }
}
