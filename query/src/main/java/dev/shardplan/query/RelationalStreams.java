package dev.shardplan.query;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.builder.Header;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Row;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Caller;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import java.util.Collection;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes relations of streams and collections, and streams of relations. In between, a query is
 * built, optimized and run as any other, so objects can be joined with a cluster's tables.
 * Immutable and thread-safe.
 *
 * <pre>{@code
 * RelationalStreams streams = RelationalStreams.local();
 * Relation words = streams.from("words", list).field(WORD, w -> w).field(LENGTH, String::length).relation();
 * Stream<Row> rows = streams.stream(words.groupBy(List.of(LENGTH), count().as(WORDS)));
 * }</pre>
 */
public final class RelationalStreams {
  private static final Supplier<RelationalStreams> LOCAL =
      Suppliers.memoize(
          () -> on(Cluster.parse("{\"machines\": [{\"name\": \"caller\"}]}", Adapters.builtIn())));

  private final Optimizer optimizer;
  private final PlanBuilder builder;
  private final EmbeddedExecutor executor;

  private RelationalStreams(Optimizer optimizer) {
    this.optimizer = optimizer;
    this.builder = PlanBuilder.over(optimizer.cluster());
    this.executor = EmbeddedExecutor.forCluster(optimizer.cluster());
  }

  /** For queries of the caller's objects alone. */
  public static RelationalStreams local() {
    return LOCAL.get();
  }

  public static RelationalStreams on(Cluster cluster) {
    return using(Optimizer.forCluster(cluster));
  }

  public static RelationalStreams using(Optimizer optimizer) {
    return new RelationalStreams(optimizer);
  }

  /** Makes the relations of the cluster's tables. */
  public PlanBuilder builder() {
    return builder;
  }

  /** Starts a relation of a collection, which is read anew each time a query runs. */
  public <T> FieldMapping<T> from(String name, Collection<? extends T> objects) {
    return new FieldMapping<>(this, name, ObjectSource.of(objects), ImmutableList.of());
  }

  /**
   * Starts a relation of a stream. One query can read it, however often that query names it, and
   * closes it after reading.
   */
  public <T> FieldMapping<T> from(String name, Stream<? extends T> objects) {
    return new FieldMapping<>(this, name, ObjectSource.of(objects), ImmutableList.of());
  }

  /** Stored rows as a relation again, with the fields that they had. */
  public Relation from(RowSet stored) {
    Header header = stored.header();
    return header.naming(
        scan(
            "stored",
            header.names(),
            header.types(),
            OptionalDouble.of(stored.size()),
            () -> stored.stream().map(row -> row.values().toArray())));
  }

  /** The plan that {@link #stream} would run. */
  public Plan plan(Relation query) {
    return optimizer.optimize(query.build());
  }

  /**
   * The query's rows. Nothing is read until the first is wanted. Close the stream if it may not be
   * read to its end.
   */
  public Stream<Row> stream(Relation query) {
    Plan plan = plan(query);
    keepWhatIsReadTwice(plan);
    return executor.stream(plan).map(query.header()::row);
  }

  /** The query's rows as records, whose components name the fields. */
  public <R extends Record> Stream<R> stream(Relation query, Class<R> shape) {
    Function<Row, R> mapper = query.header().mapperTo(shape);
    return stream(query).map(mapper);
  }

  /** Runs the query now, and keeps its rows. */
  public RowSet store(Relation query) {
    try (Stream<Row> rows = stream(query)) {
      return new RowSet(query.header(), rows.collect(toImmutableList()));
    }
  }

  Relation scan(
      String name,
      List<String> columnNames,
      List<Type> types,
      OptionalDouble rows,
      ScannableTable source) {
    return builder.scan(
        Caller.table(optimizer.cluster(), name, columnNames, types, rows, source), name);
  }

  /** Only the finished plan tells, because a rewrite may copy a scan. */
  private static void keepWhatIsReadTwice(Plan plan) {
    Multiset<ObjectSource<?>> scans = HashMultiset.create();
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        if (node.operator() instanceof Operator.Scan scan
            && ((ClusterTable) scan.table()).source().map(Source::table).orElse(null)
                instanceof FieldMapping.Rows<?> rows
            && scans.add(rows.objects(), 1) == 1) {
          rows.objects().keep();
        }
      }
    }
  }
}
