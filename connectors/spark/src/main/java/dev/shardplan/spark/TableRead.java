package dev.shardplan.spark;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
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
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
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
  private final Function<Source, Optional<LogicalPlan>> relations;
  private final ClusterTable table;
  private final Placement placement;
  private final Operator.Scan scan;
  private final List<Column> outputs;

  /** The shards that each machine reads. */
  private final List<List<Integer>> shards;

  private final Interpreter interpreter;

  TableRead(
      org.apache.spark.sql.classic.SparkSession spark,
      Function<Source, Optional<LogicalPlan>> relations,
      ClusterTable table,
      Operator.Scan scan,
      List<Column> outputs,
      List<List<Integer>> shards,
      Interpreter interpreter) {
    this.spark = spark;
    this.relations = relations;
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
    if (scan.shards().isEmpty() || (isSplit && placement.kind() == Placement.Kind.RANGE)) {
      return Optional.empty();
    }
    if (isSplit && !placement.locatesRows()) {
      return read(0, List.of(), partitions -> Scans.deal(upTo(partitions), count, shards));
    }
    // Otherwise each machine reads whole sources, and of a split one keeps its own shards' rows.
    List<SparkPlan> parts = new ArrayList<>();
    List<Integer> readers = new ArrayList<>();
    for (int machine = 0; machine < shards.size(); machine++) {
      List<Integer> own = shards.get(machine);
      for (int shard : isSplit ? Iterables.limit(own, 1) : own) {
        Optional<Rows> part =
            read(shard, isSplit ? own : List.of(), partitions -> List.of(upTo(partitions)));
        if (part.isEmpty()) {
          return Optional.empty();
        }
        parts.add(part.get().plan());
        readers.add(machine);
      }
    }
    boolean isPlaced = parts.size() == 1 && shards.size() == 1;
    return Optional.of(
        new Rows(
            isPlaced
                ? parts.get(0)
                : PlaceExec.onto(
                    "Shards",
                    mapAll(upTo(shards.size()), String::valueOf),
                    parts,
                    mapAll(readers, String::valueOf)),
            outputs));
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /**
   * @param kept the shards whose rows are kept, if the source holds others too
   */
  private Optional<Rows> read(
      int shard, List<Integer> kept, IntFunction<List<List<Integer>>> assignment) {
    Optional<LogicalPlan> found = table.sourceOf(shard).flatMap(relations);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    LogicalPlan relation = found.get();
    boolean isBucketed =
        placement.function() != null && table.source().isPresent() && placement.shards().size() > 1;
    // Spark reads bucket by bucket only if it reads the buckets' key.
    List<Integer> keyPositions = isBucketed || !kept.isEmpty() ? placement.columns() : List.of();
    List<Column> keys =
        mapAll(keyPositions, position -> new Column("key", table.columns().get(position).type()));
    Map<Column, org.apache.spark.sql.catalyst.expressions.Expression> stored =
        new LinkedHashMap<>();
    for (Map.Entry<Column, Integer> read :
        Iterables.concat(
            scan.positions().entrySet(),
            Maps.asMap(ImmutableSet.copyOf(keys), key -> keyPositions.get(keys.indexOf(key)))
                .entrySet())) {
      Optional<org.apache.spark.sql.catalyst.expressions.Expression> value =
          storedColumn(relation, table.columns().get(read.getValue()));
      if (value.isEmpty()) {
        return Optional.empty();
      }
      stored.put(read.getKey(), value.get());
    }
    // Spark may reorder the conditions that it is given, so one that needs its guard stays here.
    Translator translator =
        new Translator(column -> requireNonNull(stored.get(column)), interpreter);
    List<Expression> given =
        keepIf(
            Junction.conjuncts(scan.filter()),
            conjunct ->
                conjunct.isMovable()
                    && !translator.value(conjunct).exists(part -> part instanceof Invoke));
    Expression rest =
        Junction.and(
            keepIf(Junction.conjuncts(scan.filter()), conjunct -> !given.contains(conjunct)));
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
                translator.condition(Junction.and(given)), relation));
    Rows scanned = new Rows(physical(query, assignment, isBucketed), needed);
    // Spark drops an alias that keeps its name, which would leave two scans of a table with the
    // same columns.
    Rows rows = scanned.project(needed, mapAll(needed, scanned::get));
    if (!kept.isEmpty()) {
      List<Integer> isKept =
          mapAll(upTo(placement.shards().size()), other -> kept.contains(other) ? 1 : 0);
      rows =
          rows.filter(
              new EqualTo(
                  Exchanges.lookUpBucket(mapAll(keys, rows::get), isKept), Catalyst.integer(1)));
    }
    return Optional.of(
        (rest.equals(Literal.TRUE)
                ? rows
                : rows.filter(new Translator(rows::get, interpreter).condition(rest)))
            .narrow(outputs));
  }

  /** Empty if each value would have to be checked against the declared type. */
  private Optional<org.apache.spark.sql.catalyst.expressions.Expression> storedColumn(
      LogicalPlan relation, TableColumn declared) {
    List<Attribute> all = list(relation.output());
    Attribute column =
        all.stream()
            .filter(other -> Names.fold(other.name()).equals(Names.fold(declared.name())))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidClusterException(
                        Names.unknown(
                            "stored column", declared.name(), mapAll(all, Attribute::name))));
    Type has = SparkValues.typeOf(column.dataType());
    Type wanted = declared.type();
    if (wanted.equals(Type.OPAQUE) && has.equals(Type.OPAQUE)) {
      return Optional.of(
          SparkValues.isBoxed(column.dataType())
              ? new Concat(
                  seq(
                      List.of(
                          Catalyst.constant(new byte[] {SparkValues.BYTES}, SparkValues.BOXED),
                          column)))
              : column);
    }
    boolean isExact =
        has.fitsIn(wanted)
            || (has.isText() && wanted.isText())
            || (has.isInteger() && wanted.isInteger());
    return isExact
        ? Optional.of(
            Catalyst.convert(
                Catalyst.cast(
                    column,
                    SparkValues.typeFor(has),
                    spark.sessionState().conf().sessionLocalTimeZone()),
                SparkValues.typeFor(wanted)))
        : Optional.empty();
  }

  private SparkPlan physical(
      LogicalPlan query, IntFunction<List<List<Integer>>> assignment, boolean isBucketed) {
    QueryExecution execution =
        org.apache.spark.sql.classic.Dataset.ofRows(spark, query).queryExecution();
    SparkPlan plan = execution.sparkPlan();
    SparkPlan leaf = plan;
    while (leaf instanceof ProjectExec || leaf instanceof FilterExec) {
      leaf = leaf.children().head();
    }
    if (isBucketed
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
