package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.builder.TypedTerms.sum;

import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.query.RelationalStreams;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/**
 * Joins two streams of objects on a key and sums by group, as a relational stream and by hand. The
 * relational time includes building and optimizing the query. The hand-written version knows what
 * the query does not: that the key is unique.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"})
@Warmup(iterations = 4, time = 2)
@Measurement(iterations = 5, time = 2)
public class StreamJoin {
  private record Customer(long id, String city) {}

  private record Purchase(long customer, long cents) {}

  private static final Field<Long> ID = Field.of("id", Long.class);
  private static final Field<String> CITY = Field.of("city", String.class);
  private static final Field<Long> CUSTOMER = Field.of("customer", Long.class);
  private static final Field<Long> CENTS = Field.of("cents", Long.class);
  private static final int CITIES = 1000;

  /** The objects in each stream. */
  @Param({"10", "1000000"})
  public int objects;

  private final List<Customer> customers = new ArrayList<>();
  private final List<Purchase> purchases = new ArrayList<>();

  @Setup
  public void prepare() {
    Random random = new Random(1);
    List<String> cities = IntStream.range(0, CITIES).mapToObj(i -> "city " + i).toList();
    long[] ids = random.longs(objects).toArray();
    for (long id : ids) {
      customers.add(new Customer(id, cities.get(random.nextInt(CITIES))));
    }
    for (int i = 0; i < objects; i++) {
      purchases.add(new Purchase(ids[random.nextInt(objects)], random.nextInt(10_000)));
    }
    checkState(relational().equals(byHand()), "the two versions disagree");
  }

  @Benchmark
  public Map<String, Long> relational() {
    RelationalStreams streams = RelationalStreams.local();
    Relation left =
        streams
            .from("purchases", purchases.stream())
            .field(CUSTOMER, Purchase::customer)
            .field(CENTS, Purchase::cents)
            .relation();
    Relation right =
        streams
            .from("customers", customers.stream())
            .field(ID, Customer::id)
            .field(CITY, Customer::city)
            .relation();
    return streams.stream(
            left.join(right, CUSTOMER.eq(ID)).groupBy(List.of(CITY), sum(CENTS).as(CENTS)))
        .collect(Collectors.toMap(row -> row.get(CITY), row -> row.get(CENTS)));
  }

  @Benchmark
  public Map<String, Long> byHand() {
    Map<Long, Customer> byId = new HashMap<>();
    for (Customer customer : customers) {
      byId.put(customer.id, customer);
    }
    Map<String, Long> sums = new HashMap<>();
    for (Purchase purchase : purchases) {
      Customer customer = byId.get(purchase.customer);
      if (customer != null) {
        sums.merge(customer.city, purchase.cents, Long::sum);
      }
    }
    return sums;
  }

  /** Takes JMH's options, such as {@code -p objects=10}. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(StreamJoin.class, arguments);
  }
}
