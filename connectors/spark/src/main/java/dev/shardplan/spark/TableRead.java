package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;

/** One scan, as Spark's executors read it. */
final class TableRead {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final Function<Source, Optional<StoredTable>> sources;
  private final ClusterTable table;
  private final Placement placement;
  private final Operator.Scan scan;
  private final List<Column> outputs;

  /** The shards that each machine reads. */
  private final List<List<Integer>> shards;

  private final Interpreter interpreter;

  TableRead(
      org.apache.spark.sql.classic.SparkSession spark,
      Function<Source, Optional<StoredTable>> sources,
      ClusterTable table,
      Operator.Scan scan,
      List<Column> outputs,
      List<List<Integer>> shards,
      Interpreter interpreter) {
    this.spark = spark;
    this.sources = sources;
    this.table = table;
    this.placement = table.placement();
    this.scan = scan;
    this.outputs = outputs;
    this.shards = shards;
    this.interpreter = interpreter;
  }

  /** Empty if they cannot. */
  Optional<Rows> rows() {
    int count = placement.shards().size();
    boolean isSplit = table.source().isPresent() && count > 1;
    if (scan.shards().isEmpty() || (isSplit && !canBeSplit())) {
      return Optional.empty();
    }
    if (isSplit && (isBucketed() || !placement.locatesRows())) {
      return read(0, List.of(), partitions -> Scans.deal(upTo(partitions), count, shards))
          .map(
              parts ->
                  place(
                      parts,
                      parts.stream().flatMap(part -> upTo(shards.size()).stream()).toList()));
    }
    // Otherwise each machine reads whole sources, and of a split one keeps its own shards' rows.
    List<SparkPlan> parts = new ArrayList<>();
    List<Integer> readers = new ArrayList<>();
    for (int machine = 0; machine < shards.size(); machine++) {
      List<Integer> own = shards.get(machine);
      for (int shard : isSplit ? Iterables.limit(own, 1) : own) {
        Optional<List<SparkPlan>> found =
            read(shard, isSplit ? own : List.of(), partitions -> List.of(upTo(partitions)));
        if (found.isEmpty()) {
          return Optional.empty();
        }
        parts.addAll(found.get());
        readers.addAll(Collections.nCopies(found.get().size(), machine));
      }
    }
    return Optional.of(place(parts, readers));
  }

  /**
   * @param readers the machine of each partition of the parts, in order
   */
  private Rows place(List<SparkPlan> parts, List<Integer> readers) {
    return new Rows(
        parts.size() == 1 && readers.equals(upTo(shards.size()))
            ? parts.get(0)
            : PlaceExec.onto(
                "Shards",
                mapAll(upTo(shards.size()), String::valueOf),
                parts,
                mapAll(readers, String::valueOf)),
        outputs);
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /**
   * @param kept the shards whose rows are kept, if the source holds others too
   */
  private Optional<List<SparkPlan>> read(
      int shard, List<Integer> kept, IntFunction<List<List<Integer>>> assignment) {
    // Spark reads bucket by bucket only if it reads the buckets' key.
    List<Integer> keyPositions = isBucketed() || !kept.isEmpty() ? placement.columns() : List.of();
    List<Column> keys =
        mapAll(keyPositions, position -> new Column("key", table.columns().get(position).type()));
    Map<Column, Integer> positions = new LinkedHashMap<>(scan.positions());
    Streams.forEachPair(keys.stream(), keyPositions.stream(), positions::put);
    return table
        .sourceOf(shard)
        .flatMap(sources)
        .flatMap(stored -> stored.parts(table.columns(), positions, scan.filter()))
        .map(parts -> mapAll(parts, part -> read(part, keys, kept, assignment).plan()));
  }

  private boolean isBucketed() {
    return placement.shards().size() > 1
        && table
            .source()
            .filter(
                source ->
                    placement.isForeign()
                        || (source.type().equals(SparkCluster.SOURCE)
                            && SparkCluster.namesBuckets(placement)))
            .isPresent();
  }

  /** The executors know only our own hash, and not a table's bounds, lists or function. */
  private boolean canBeSplit() {
    return isBucketed()
        || (placement.kind() != Placement.Kind.RANGE && placement.locator() == null);
  }

  private Rows read(
      StoredTable.Part part,
      List<Column> keys,
      List<Integer> kept,
      IntFunction<List<List<Integer>>> assignment) {
    Translator translator = new Translator(column -> part.column(column).value(), interpreter);
    ScanFilter filter =
        ScanFilter.split(
            Junction.and(
                concat(
                    List.of(scan.filter()),
                    table.partitions().boundsImpliedBy(scan.positions(), scan.filter()))),
            part,
            translator);
    Expression rest = filter.rest();
    List<Column> needed =
        ImmutableSet.<Column>builder()
            .addAll(outputs)
            .addAll(rest.columns())
            .addAll(keys)
            .build()
            .asList();
    LogicalPlan query =
        new org.apache.spark.sql.catalyst.plans.logical.Project(
            seq(mapAll(needed, column -> Catalyst.named(column.name(), translator.value(column)))),
            new org.apache.spark.sql.catalyst.plans.logical.Filter(
                filter.given(), part.relation()));
    Rows scanned = new Rows(physical(query, assignment), needed);
    // Spark drops an alias that keeps its name, which would leave two scans of a table with the
    // same columns.
    Rows rows = scanned.project(needed, mapAll(needed, scanned::get));
    Translator over = new Translator(rows::get, interpreter);
    if (!kept.isEmpty()) {
      List<Integer> isKept =
          mapAll(upTo(placement.shards().size()), other -> kept.contains(other) ? 1 : 0);
      rows =
          rows.filter(new EqualTo(Exchanges.lookUpBucket(over, keys, isKept), Catalyst.integer(1)));
    }
    return (rest.equals(Literal.TRUE) ? rows : rows.filter(over.condition(rest))).narrow(outputs);
  }

  private SparkPlan physical(LogicalPlan query, IntFunction<List<List<Integer>>> assignment) {
    QueryExecution execution =
        org.apache.spark.sql.classic.Dataset.ofRows(spark, query).queryExecution();
    SparkPlan plan = execution.sparkPlan();
    SparkPlan leaf = plan;
    while (leaf instanceof ProjectExec || leaf instanceof FilterExec) {
      leaf = leaf.children().head();
    }
    if (isBucketed()
        && !(leaf instanceof FileSourceScanExec files
            ? SparkCluster.isBucketedAs(files, table)
            : leaf instanceof LocalTableScanExec empty && empty.rows().isEmpty())) {
      throw new InvalidClusterException(
          "Spark does not read it in the buckets that its placement states");
    }
    if (leaf instanceof FileSourceScanExec && plan.subqueriesAll().isEmpty()) {
      return placeLeaf(plan, assignment);
    }
    // Such as a view, which Spark plans and runs as it likes.
    List<Attribute> output = list(query.output());
    DataType[] types = output.stream().map(Attribute::dataType).toArray(DataType[]::new);
    return new PlaceExec(
        "Place",
        List.of(
            new JavaExec(
                "SparkQuery " + table.name(),
                output,
                List.of(),
                none -> packed(execution.toRdd(), types))),
        assignment);
  }

  private static JavaRDD<InternalRow> packed(RDD<InternalRow> rows, DataType[] types) {
    return JavaRDD.fromRDD(rows, Scala.rowTag())
        .mapPartitions(
            own -> {
              UnsafeProjection pack = UnsafeProjection.create(types);
              return Iterators.transform(own, row -> pack.apply(row));
            });
  }

  private static SparkPlan placeLeaf(SparkPlan plan, IntFunction<List<List<Integer>>> assignment) {
    return plan.children().isEmpty()
        ? new PlaceExec("Place", List.of(plan), assignment)
        : plan.withNewChildren(seq(List.of(placeLeaf(plan.children().head(), assignment))));
  }
}
