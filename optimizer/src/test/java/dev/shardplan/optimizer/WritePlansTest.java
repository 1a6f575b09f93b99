package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.text.PlanText;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class WritePlansTest {
  private static Write write(Write.Kind kind, String table, String rows, Integer... assigned) {
    return new Write(
        kind,
        Shop.CLUSTER.table(table).orElseThrow(),
        Shop.query(rows),
        ImmutableList.copyOf(assigned));
  }

  private static Planned plan(Statement statement) {
    return Shop.checked(Shop.OPTIMIZER.optimize(statement));
  }

  private static Sink.Write sink(Planned planned) {
    return planned.all(Sink.Write.class).get(0);
  }

  @Test
  void aRowWithAKnownKeyGoesToTheCopiesOfOneShard() {
    Write insert =
        write(
            Write.Kind.INSERT,
            "orders",
            "SELECT $1::bigint, 1::bigint, 2::bigint, 3, timestamp '2026-01-01'");
    ParameterValues values = ParameterValues.inOrder(42);
    Plan bound = Shop.OPTIMIZER.prepare(insert).bind(values);
    PlanChecker.check(bound, Shop.CLUSTER);
    Planned delete =
        plan(write(Write.Kind.DELETE, "orders", "SELECT * FROM orders WHERE user_id = 42"));
    for (Planned planned : List.of(plan(insert.bind(values)), new Planned(bound), delete)) {
      assertThat(sink(planned).copies()).hasSize(3).isEqualTo(sink(delete).copies());
      assertThat(planned.plan().result().machines()).hasSize(3);
    }
  }

  @Test
  void aTableWithOneCopyIsChangedWhereItIsRead() {
    assertThat(
            plan(write(Write.Kind.UPDATE, "products", "SELECT *, 'x' FROM products", 1)).routings())
        .isEmpty();
    assertThat(plan(write(Write.Kind.DELETE, "log", "SELECT * FROM log WHERE at < 5")).routings())
        .isEmpty();
    assertThat(plan(write(Write.Kind.INSERT, "clicks", "SELECT * FROM visits")).routings())
        .isEmpty();
  }

  @Test
  void aNewShardKeyMovesTheRow() {
    Planned planned =
        plan(write(Write.Kind.UPDATE, "products", "SELECT *, id + 1 FROM products", 0));
    assertThat(planned.all(Operator.Send.class)).singleElement().matches(Operator.Send::toCopies);
    assertThat(PlanText.of(planned.plan())).contains("Delete from and insert into products");
  }

  @Test
  void aReplicatedTableGetsEachRowOnEachMachine() {
    Planned planned =
        plan(write(Write.Kind.INSERT, "countries", "SELECT line, line FROM log WHERE at = 1"));
    assertThat(planned.routings()).containsExactly(Operator.Routing.BROADCAST);
    assertThat(sink(planned).copies()).hasSize(16);
  }

  @Test
  void theCheckerRefusesAWriteThatMissesACopy() {
    Plan plan =
        plan(write(Write.Kind.DELETE, "users", "SELECT * FROM users WHERE country = 'x'")).plan();
    ObjectNode json = PlanJson.write(plan);
    json.withArray("/fragments/1/root/shards").remove(0);
    assertThatThrownBy(() -> Shop.OPTIMIZER.price(PlanJson.read(json.toString(), Shop.CLUSTER)))
        .hasMessageContaining("other copies");
  }

  @Test
  void aResultArrivesWhereTheCallerSays() {
    LogicalPlan query = Shop.query("SELECT user_id, count(*) AS n FROM orders GROUP BY user_id");
    Function<Destination, Planned> to =
        destination -> Shop.checked(Shop.OPTIMIZER.optimize(query, destination));
    assertThat(to.apply(Destination.distributed()).routings()).isEmpty();
    assertThat(to.apply(Destination.machine("n-9")).plan().result().machines())
        .containsExactly("n-9");
    assertThat(to.apply(Destination.hashedOn(List.of("n"))).routings())
        .containsExactly(Operator.Routing.HASH);
    assertThat(
            Shop.checked(
                    Shop.OPTIMIZER.optimize(
                        Shop.query("SELECT * FROM countries"),
                        Destination.replicated().on(List.of("n-2", "n-3"))))
                .plan()
                .result()
                .machines())
        .containsExactly("n-2", "n-3");
    assertThat(plan(new CreateTable("counts", query, Destination.distributed())).routings())
        .isEmpty();
    assertThatThrownBy(() -> to.apply(Destination.machine("n-99"))).hasMessageContaining("machine");
  }
}
