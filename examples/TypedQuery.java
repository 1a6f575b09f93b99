import static dev.shardplan.algebra.builder.TypedTerms.sum;

import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Reference;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.query.RelationalStreams;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;

/** java -cp 'cli/target/lib/*' examples/TypedQuery.java examples/shop.json */
public class TypedQuery {
  static final Field<String> NAME = Field.of("customers.name", String.class);
  static final Field<BigDecimal> TOTAL = Field.of("orders.total", BigDecimal.class);
  static final Field<BigDecimal> SPENT = Field.of("spent", BigDecimal.class);
  static final Reference BUYER =
      Field.of("orders.customer_id", Long.class).references(Field.of("customers.id", Long.class));

  record Spending(String name, BigDecimal spent) {}

  public static void main(String[] arguments) {
    RelationalStreams streams = RelationalStreams.on(Cluster.load(Path.of(arguments[0])));
    PlanBuilder tables = streams.builder();
    Relation spending =
        tables
            .scan("orders")
            .join(tables.scan("customers"), BUYER)
            .groupBy(List.of(NAME), sum(TOTAL).as(SPENT))
            .orderBy(SPENT.descending());
    streams.stream(spending, Spending.class).forEach(System.out::println);
    // prints Spending[name=Ada, spent=112.50]
    // prints Spending[name=Bo, spent=27.25]
  }
}
