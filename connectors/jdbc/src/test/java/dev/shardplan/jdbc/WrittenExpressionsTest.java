package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.SqlWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link SqlWriter} writes gives our own values, to the last digit, in a real database. */
class WrittenExpressionsTest {
  private static final Cluster CLUSTER = Sample.cluster();
  private static final List<Object[]> ROWS = Sample.rows();
  private static final String FAILS = "fails";

  @TempDir Path folder;

  static Stream<String> lines() throws IOException {
    return Sample.lines("expressions.txt");
  }

  @ParameterizedTest
  @MethodSource("lines")
  void isWrittenForTheMarkedDialectsAndFailsOnlyIfItSaysSo(String line) {
    Expression expression = bind(line);
    String marks =
        Arrays.stream(Dialect.values())
            .map(
                dialect ->
                    write(expression, dialect).isPresent() ? dialect.name().substring(0, 1) : "-")
            .collect(joining());
    assertThat(line).startsWith(marks + " ");
    if (!expression.canFail()) {
      assertThat(mapAll(ROWS, row -> ours(expression, row))).doesNotContain(FAILS);
    }
  }

  @ParameterizedTest
  @EnumSource
  void givesOurValues(Dialect dialect) throws IOException, SQLException {
    SoftAssertions all = new SoftAssertions();
    String url = Servers.create(dialect, folder, "written");
    try (Connection connection = Servers.connect(url)) {
      Sample.load(connection);
    }
    try (Session session = Servers.database(url).open()) {
      for (String line : lines().toList()) {
        Expression expression = bind(line);
        write(expression, dialect)
            .ifPresent(
                sql ->
                    all.assertThat(theirs(session, sql, expression))
                        .as("%s as %s", line, sql.text())
                        .isEqualTo(mapAll(ROWS, row -> ours(expression, row))));
      }
    }
    all.assertAll();
  }

  private static Expression bind(String line) {
    LogicalNode root = Sql.parse("SELECT " + line.split(" ", 2)[1] + " FROM t", CLUSTER).root();
    return Iterables.getOnlyElement(root.expressions());
  }

  private static Optional<SqlText> write(Expression expression, Dialect dialect) {
    return new SqlWriter(dialect).expression(expression, column -> SqlText.name(column.name()));
  }

  private static String ours(Expression expression, Object[] row) {
    try {
      return Sources.text(
          Collections.singletonList(
              Evaluator.of(expression, column -> CLUSTER.tables().get(0).positionOf(column.name()))
                  .evaluate(row)));
    } catch (EvaluationException e) {
      return FAILS;
    }
  }

  /** Row by row where one may fail. */
  private static List<String> theirs(Session session, SqlText sql, Expression expression) {
    List<SqlText> filters =
        expression.canFail()
            ? mapAll(ROWS, row -> SqlText.of("id = %s", SqlText.parameter(row[0])))
            : List.of(SqlText.of("true"));
    List<String> values = new ArrayList<>();
    for (SqlText filter : filters) {
      try (Session.Cursor<Object[]> rows =
          session.values(
              SqlText.of("SELECT %s FROM t WHERE %s ORDER BY id", sql, filter),
              RowReader.of(List.of(new Column("", expression.type()))))) {
        for (Object[] row = rows.next(); row != null; row = rows.next()) {
          values.add(Sources.text(Arrays.asList(row)));
        }
      } catch (SQLException e) {
        values.add(FAILS);
      }
    }
    return values;
  }
}
