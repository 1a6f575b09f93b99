package dev.shardplan.conformance;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.MemoryTables;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryTablesTest {
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"machines": [{"name": "m", "count": 3}],
       "tables": [
        {"name": "users", "primaryKey": ["id"], "indexes": [{"columns": ["name"], "unique": true}],
         "columns": [{"name": "id", "type": "int"}, {"name": "name", "type": "varchar(3)"}, {"name": "boss", "type": "bigint"}],
         "foreignKeys": [{"columns": ["boss"], "references": {"table": "users"}}],
         "placement": {"type": "hash", "columns": ["id"], "replicas": 2},
         "source": {"type": "inline", "rows": [[1, "Ada", null], [2, "Bo", 1], [3, "Cy", 1]]}},
        {"name": "visits", "columns": [{"name": "who", "type": "double"}, {"name": "n", "type": "decimal"}],
         "foreignKeys": [{"columns": ["who"], "references": {"table": "users"}}],
         "source": {"type": "inline", "rows": [[3, "1.0"], [3, "1.0"], [3, "1.00"]]}},
        {"name": "tenants", "columns": [{"name": "name", "type": "text"}],
         "placement": {"type": "list", "columns": ["name"], "values": [["a"], ["b"]]}},
        {"name": "archive", "columns": [{"name": "id", "type": "int"}], "source": {"type": "file", "path": "archive.csv"}}]}""");

  private final MemoryTables tables = MemoryTables.of(CLUSTER);

  private Plan plan(String sql) {
    return plan(Sql.parseStatement(sql, tables.cluster()));
  }

  private Plan plan(Statement statement) {
    return Optimizer.forCluster(tables.cluster()).optimize(statement);
  }

  private long write(String sql) {
    return tables.write(plan(sql)).rows();
  }

  private String rows(String query) {
    return tables.run(plan(query)).rows().stream()
        .map(Object::toString)
        .sorted()
        .toList()
        .toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INSERT INTO users VALUES (4, 'Di'), (1, 'Ed') | table users: two rows would have the key (id) = (1)
      UPDATE users SET name = 'Bo' WHERE id = 3 | two rows would have the key (name) = (Bo)
      UPDATE users SET id = boss WHERE id = 1 | column id is not nullable
      UPDATE users SET name = concat(name, 'x') | "Adax" (String) has more than the 3 characters
      UPDATE users SET boss = 6 / (id - 3) | division by zero
      INSERT INTO visits VALUES (2, 1), (2.5, 1) | table visits: the foreign key (who) = (2.5) would have no row in users
      DELETE FROM users WHERE id = 3 | table visits: the foreign key (who) = (3) would have no row in users
      UPDATE users SET id = 7 WHERE id = 1 | table users: the foreign key (boss) = (1)
      INSERT INTO tenants VALUES ('a'), ('c') | table tenants: no shard holds a row with (name) = (c)
      DELETE FROM archive | a write to archive (its source is of the type file)
      CREATE TABLE copy AS SELECT 1 / (id - 3) FROM users | division by zero
      """)
  void aWriteThatFailsChangesNothing(String sql, String message) {
    Cluster before = tables.cluster();
    assertThatThrownBy(() -> write(sql))
        .isInstanceOf(ShardplanException.class)
        .hasMessageContaining(message);
    assertThat(tables.cluster()).isSameAs(before);
    assertThat(rows("TABLE users")).isEqualTo("[[1, Ada, null], [2, Bo, 1], [3, Cy, 1]]");
  }

  @Test
  void keysNeedHoldOnlyWhenTheWriteEnds() {
    assertThat(write("UPDATE users SET id = 4 - id")).isEqualTo(3);
    assertThat(rows("SELECT name FROM users WHERE id = 3")).isEqualTo("[[Ada]]");
    assertThat(write("INSERT INTO users VALUES (8, NULL, 9), (9, NULL, 8)")).isEqualTo(2);
  }

  @Test
  void withoutAKeyDuplicatesKeepTheirNumberAndEqualValuesStayApart() {
    assertThat(write("UPDATE visits SET who = 2 FROM users WHERE id < who")).isEqualTo(3);
    assertThat(rows("TABLE visits")).isEqualTo("[[2.0, 1.00], [2.0, 1.0], [2.0, 1.0]]");
    assertThat(write("DELETE FROM visits USING users WHERE n::text = '1.0'")).isEqualTo(2);
    assertThat(rows("TABLE visits")).isEqualTo("[[2.0, 1.00]]");
  }

  @Test
  void aVolatileValueIsTheSameOnEveryCopy() {
    assertThat(
            write(
                "INSERT INTO users SELECT i * 1000 + random() * 900 FROM generate_series(1, 9) i"))
        .isEqualTo(9);
    assertThat(write("UPDATE users SET boss = 1 + random() * 2")).isEqualTo(12);
    assertThat(write("CREATE TABLE r AS SELECT random() FROM users DISTRIBUTED REPLICATED"))
        .isEqualTo(12);
    assertThat(write("UPDATE r SET random = random()")).isEqualTo(12);
  }

  @Test
  void aPlanThatMissesACopyIsRefused() {
    Plan plan = plan("UPDATE users SET boss = 2");
    PhysicalNode root = plan.result().root();
    Sink.Write write = (Sink.Write) root.operator();
    Plan faulty =
        plan.withFragments(
            concat(
                plan.fragments().subList(0, plan.result().id()),
                List.of(
                    new Fragment(
                        plan.result().id(),
                        root.with(
                            write.withCopies(
                                keepIf(write.copies(), copy -> copy.machine().equals("m-1"))),
                            root.inputs())))));
    assertThatThrownBy(() -> tables.write(faulty))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContaining("the plan leaves the copies on");
  }

  @Test
  void aCopyThatIsDownIsLeftOutButAShardNeedsOne() {
    MemoryTables degraded = MemoryTables.of(CLUSTER.withMachineDown("m-1"));
    Function<String, Plan> planner =
        sql -> Optimizer.forCluster(degraded.cluster()).optimize(Sql.parseStatement(sql, CLUSTER));
    assertThat(degraded.write(planner.apply("UPDATE users SET id = 4 - id")).rows()).isEqualTo(3);
    assertThatThrownBy(() -> degraded.write(planner.apply("INSERT INTO tenants VALUES ('a')")))
        .hasMessageContaining("down");
  }

  @Test
  void writesAreBuiltInJava() {
    PlanBuilder builder = PlanBuilder.over(CLUSTER);
    Relation visited = builder.scan("visits", "v");
    for (Statement statement :
        List.of(
            builder.insertInto("users", List.of("name", "id")).values(List.of(List.of("Di", 4))),
            builder
                .change("users", "u")
                .using(visited)
                .where(column("u.id").eq(column("who")))
                .set("boss", column("boss").plus(1))
                .update(),
            builder.change("users").where(column("name").eq("Di")).delete(),
            builder.scan("users").createTable("staff", Destination.hashedOn(List.of("boss"))))) {
      tables.write(plan(statement));
    }
    assertThat(rows("SELECT name FROM staff WHERE boss = 2")).isEqualTo("[[Cy]]");
    assertThat(rows("SELECT count(*) FROM staff")).isEqualTo("[[3]]");
    assertThat(tables.cluster().table("staff").orElseThrow().placement().columns())
        .containsExactly(2);
  }

  @Property(tries = 60, seed = "18")
  void aParameterIsStoredWholeOrRefused(
      @ForAll @StringLength(max = 5) @Chars({'x', 'é', ' '}) String name) {
    Plan plan = plan("UPDATE users SET name = $1 WHERE id = 1").bind(ParameterValues.inOrder(name));
    if (name.stripTrailing().length() > 3) {
      assertThatThrownBy(() -> tables.write(plan)).hasMessageContaining("3 characters");
    } else {
      tables.write(plan);
      assertThat(rows("SELECT name FROM users WHERE id = 1"))
          .isEqualTo("[[" + name.substring(0, Math.min(3, name.length())) + "]]");
    }
  }
}
