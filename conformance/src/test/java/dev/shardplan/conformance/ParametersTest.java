package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A parameter takes its type from its use, and a generic plan gives the rows of its values. */
class ParametersTest {
  private static final Cluster CLUSTER = cluster();
  private static final Optimizer OPTIMIZER = Optimizer.forCluster(CLUSTER);

  private static Cluster cluster() {
    try {
      return Cluster.parse(
          Resources.toString(
              Resources.getResource("cases/answers/cluster.json"), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Object> firstColumn(Plan plan) {
    PlanChecker.check(plan, CLUSTER);
    return EmbeddedExecutor.forCluster(CLUSTER).run(plan).rows().stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** The same from the generic plan, stored and read back, as from the bound query. */
  private static List<Object> run(LogicalPlan query, ParameterValues values) {
    Plan generic = OPTIMIZER.optimize(AlgebraJson.read(AlgebraJson.write(query), CLUSTER));
    Plan stored = PlanJson.read(PlanJson.write(generic), CLUSTER);
    assertThat(OPTIMIZER.price(stored).estimate().seconds())
        .isCloseTo(generic.estimate().seconds(), Percentage.withPercentage(1e-6));
    List<Object> rows = firstColumn(stored.bind(values));
    assertThat(firstColumn(OPTIMIZER.optimize(query.bind(values)))).isEqualTo(rows);
    return rows;
  }

  private static List<Object> run(String sql, Object... values) {
    return run(Sql.parse(sql, CLUSTER), ParameterValues.inOrder(values));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT 1 FROM x WHERE u = $1 | uuid",
        "SELECT 1 FROM x WHERE $1 < st | enum mood('sad','ok','happy')",
        "SELECT n * ? FROM m | integer",
        "SELECT k * :factor FROM m | decimal",
        "SELECT 1 FROM a WHERE k = ANY($1) | integer[]",
        "SELECT 1 FROM a WHERE k IN (1, $1) | integer",
        "SELECT 1 FROM a LIMIT $1 | bigint",
        "SELECT 1 FROM a WHERE $1 | boolean",
        "SELECT d - $1 FROM ev | date",
        "SELECT k - $1::interval FROM ev | interval",
        "SELECT coalesce($1, d) FROM ev | date",
        "SELECT * FROM generate_series(1, $1) | integer",
        "SELECT $1 | varchar"
      })
  void itsUseDecidesItsType(String sql, String type) {
    assertThat(mapAll(Sql.parse(sql, CLUSTER).parameters(), Expression::type))
        .containsExactly(Type.parse(type));
  }

  @Test
  void javasValuesAndTextsAreTakenAlike() {
    String id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    assertThat(run("SELECT min(n) FROM x WHERE u = ?", UUID.fromString(id)))
        .isEqualTo(run("SELECT min(n) FROM x WHERE u = ?", id))
        .containsExactly(1L);
    assertThat(run("SELECT n FROM ev WHERE d = $1", LocalDate.of(2024, 2, 1))).containsExactly(2L);
    assertThat(run("SELECT id FROM p WHERE id = ANY($1) ORDER BY id", List.of(2, 4L, "3")))
        .containsExactly(2L, 3L, 4L);
    assertThat(run("SELECT id FROM p WHERE id = ANY($1)", List.of())).isEmpty();
    assertThat(run("SELECT id FROM p WHERE name LIKE $1 || '%'", "b")).containsExactly(2L);
  }

  @Test
  void aBoundPlanReadsAllShardsThatItsConstantsLeave() {
    for (int key = 1; key < 9; key++) {
      assertThat(run("SELECT count(*) FROM p WHERE id = $1 AND id = 3", key))
          .containsExactly(key == 3 ? 1L : 0L);
    }
  }

  @Test
  void aValueIsNeverReadAsSql() {
    assertThat(run("SELECT id FROM p WHERE name = $1", "' OR true --")).isEmpty();
  }

  @Test
  void oneParameterMayHaveSeveralTypes() {
    String sql = "SELECT count(*) FROM p WHERE $1 IS NULL OR grp = $1";
    assertThat(run(sql, 1)).containsExactly(2L);
    assertThat(run(sql, (Object) null)).containsExactly(4L);
  }

  @Test
  void aNumberIsNotComparedAsTextInAnotherPlace() {
    String sql = "SELECT count(*) FROM p WHERE id < $1 AND ";
    assertThatThrownBy(() -> run(sql + "$1 < $2", 9, 10))
        .isInstanceOf(TypeMismatchException.class)
        .hasMessageContaining("$1 is integer elsewhere");
    assertThat(run(sql + "$1::int < $2", 9, 10)).containsExactly(4L);
    assertThat(run(sql + "$1 <> ''", 9)).containsExactly(4L);
  }

  @Test
  void paddingDoesNotCountBesideAChar() {
    String sql = "SELECT count(*) FROM p WHERE left(name, 1)::char(3) ";
    assertThat(run(sql + "= $1", "b  ")).containsExactly(1L);
    assertThat(run(sql + "IN ($1, $2)", "b  ", "b  longer")).containsExactly(1L);
    assertThat(run(sql + "= $1", "b  longer")).containsExactly(0L);
  }

  @Test
  void aLimitAndAnOffsetAreBoundToo() {
    String page = "SELECT k FROM n ORDER BY k LIMIT $1 OFFSET $2";
    assertThat(run(page, 2, 3)).containsExactly(4L, 5L);
    assertThat(run(page, 1, null)).containsExactly(1L);
    assertThat(run(page, 0, 0)).isEmpty();
    assertThat(run("SELECT k FROM r ORDER BY k LIMIT $1 OFFSET $2", Long.MAX_VALUE, 1))
        .containsExactly(4L);
    assertThat(
            run(
                "SELECT s.id FROM p, LATERAL (SELECT id FROM ch WHERE pid = p.id ORDER BY id DESC LIMIT $1) s ORDER BY 1",
                1))
        .containsExactly(11L, 12L, 15L);
    assertThatThrownBy(() -> run(page, -1, 0))
        .hasMessageContaining("cannot be negative, but $1 is -1");
  }

  @Test
  void aValueThatWouldChangeIsRefused() {
    assertThatThrownBy(() -> run("SELECT 1 FROM a WHERE k = $1", 2.5))
        .isInstanceOf(TypeMismatchException.class)
        .hasMessageContaining("$1 is used as integer");
    assertThatThrownBy(
            () -> run("SELECT 1 FROM ev WHERE d = $1", LocalDateTime.of(2024, 2, 1, 10, 0)))
        .hasMessageContaining("its value is of the type timestamp");
  }

  @Test
  void aGenericPlanRunsOnlyWithAllItsValues() {
    Plan generic =
        OPTIMIZER.optimize(Sql.parse("SELECT k FROM a WHERE k = :key LIMIT :most", CLUSTER));
    assertThatThrownBy(() -> firstColumn(generic))
        .hasMessageContaining("needs a value for :key, :most");
    assertThatThrownBy(() -> generic.bind(ParameterValues.of(Map.of("key", 1))))
        .hasMessageContaining(":most has no value");
  }

  @Test
  void aGuardKeepsAwayAValueThatFails() {
    assertThat(run("SELECT CASE WHEN k > 9 THEN 1 / $1 ELSE 0 END FROM r", 0))
        .containsExactly(0L, 0L);
  }

  @Test
  void queryJsonAndTheBuilderHaveThemToo() {
    ParameterValues values = ParameterValues.of(Map.of("ids", List.of(1, 2, 3), "most", 2));
    LogicalPlan json =
        QueryJson.read(
            "{from: 'p', select: ['id'], where: {id: {in: {param: 'ids'}}}, orderBy: ['id'], limit: {param: 'most'}}",
            CLUSTER);
    LogicalPlan built =
        PlanBuilder.over(CLUSTER)
            .scan("p")
            .where(Terms.column("id").inArray(Terms.parameter("ids")))
            .orderBy(Terms.column("id").ascending())
            .limit(Terms.parameter("most"), Terms.of(0))
            .build();
    assertThat(run(json, values)).isEqualTo(run(built, values)).containsExactly(1L, 2L);
  }

  @Test
  void aUsersTableFunctionTakesOne() {
    Cluster cluster =
        CLUSTER.withFunctions(
            List.of(
                new TableFunction(
                    "letters",
                    Signature.of(Type.VARCHAR, Signature.Parameter.TEXT),
                    in -> Splitter.fixedLength(1).split(in.text(0)).iterator(),
                    5)));
    Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(
                Sql.parse(
                    "SELECT l FROM p, letters(name || $1) l WHERE id = 3 ORDER BY l", cluster));
    assertThat(
            firstColumn(
                PlanJson.read(PlanJson.write(plan), cluster).bind(ParameterValues.inOrder("a"))))
        .containsExactly("a", "c", "y");
  }
}
