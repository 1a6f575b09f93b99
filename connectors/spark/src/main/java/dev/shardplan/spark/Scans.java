package dev.shardplan.spark;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.embedded.EmbeddedExecutor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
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
import org.jspecify.annotations.Nullable;

/**
 * Reads tables. Spark's executors read Parquet files and the session's own tables themselves. The
 * driver reads any other source through the embedded executor, and hands each machine its rows.
 */
final class Scans {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final Cluster cluster;

  /** Listing files and reading their schema costs a job, so it is done once. */
  private final Map<JsonNode, Optional<LogicalPlan>> relations = new ConcurrentHashMap<>();

  Scans(org.apache.spark.sql.classic.SparkSession spark, Cluster cluster) {
    this.spark = spark;
    this.cluster = cluster;
  }

  Rows read(Operator.Scan scan, PhysicalNode node, Interpreter interpreter) {
    String name = scan.table().name();
    ClusterTable table =
        cluster
            .table(name)
            .filter(found -> signature(found).equals(signature(scan.table())))
            .orElseThrow(
                () ->
                    new InvalidPlanException(
                        "the cluster has no table "
                            + name
                            + " with the columns that the plan was made for"));
    List<String> machines = Lowering.machinesOf(node);
    List<List<Integer>> shards =
        mapAll(
            machines,
            machine ->
                mapAll(
                    keepIf(scan.shards(), read -> read.machine().equals(machine)),
                    Operator.ShardRead::shard));
    try {
      return new TableRead(table, scan, node.columns(), shards, interpreter)
          .rows()
          .orElseGet(
              () ->
                  Rows.given(
                      "DriverScan " + name,
                      node.columns(),
                      spark.sparkContext(),
                      () -> readOnDriver(table, scan, node)));
    } catch (InvalidInputException e) {
      throw e.inside("table " + name);
    }
  }

  private static List<String> signature(Table table) {
    return mapAll(table.columns(), column -> Names.fold(column.name()) + " " + column.type());
  }

  /** Whether any machine may take any row: one source is split, and not by a key. */
  private static boolean isDealt(ClusterTable table) {
    return table.source().isPresent()
        && table.placement().kind() == Placement.Kind.RANDOM
        && table.placement().shards().size() > 1;
  }

  /** Deals the items out to the shards in turn, and gives those of each machine's shards. */
  private static <T> List<List<T>> deal(List<T> items, int count, List<List<Integer>> shards) {
    return mapAll(
        shards,
        own ->
            IntStream.range(0, items.size())
                .filter(i -> own.contains(i % count))
                .mapToObj(items::get)
                .toList());
  }

  private List<List<List<@Nullable Object>>> readOnDriver(
      ClusterTable table, Operator.Scan scan, PhysicalNode node) {
    EmbeddedExecutor embedded = EmbeddedExecutor.forCluster(cluster);
    List<String> machines = Lowering.machinesOf(node);
    if (isDealt(table)) {
      // Read once: a source need not give its rows in the same order twice.
      ImmutableList<String> first = ImmutableList.of(machines.get(0));
      Operator gather =
          new Operator.Send(Operator.Routing.GATHER, first, ImmutableList.of(), ImmutableList.of());
      List<List<@Nullable Object>> rows =
          embedded
              .run(
                  Interpreter.planOf(
                      Interpreter.node(gather, List.of(node), node.columns(), machines),
                      Interpreter.node(new Operator.Receive(0), List.of(), node.columns(), first)))
              .rows();
      return deal(
          rows, machines.size(), IntStream.range(0, machines.size()).mapToObj(List::of).toList());
    }
    return mapAll(
        machines,
        machine -> {
          Operator own =
              new Operator.Scan(
                  table,
                  scan.alias(),
                  scan.positions(),
                  scan.filter(),
                  keepIf(scan.shards(), read -> read.machine().equals(machine)));
          return embedded
              .run(
                  Interpreter.planOf(
                      Interpreter.node(own, List.of(), node.columns(), List.of(machine))))
              .rows();
        });
  }

  private Optional<LogicalPlan> relationOf(Source source) {
    return relations.computeIfAbsent(
        source.json().node(),
        unused -> {
          JsonInput json = source.json();
          try {
            if (Names.fold(source.type()).equals(SparkCluster.SOURCE)) {
              return Optional.of(
                  spark
                      .table(json.allowing("type", "table").get("table").name())
                      .queryExecution()
                      .analyzed());
            }
            if (!Names.fold(source.type()).equals("file")) {
              return Optional.empty();
            }
            String path = json.get("path").name();
            boolean isParquet =
                json.optional("format")
                    .map(format -> Names.fold(format.text()).equals("parquet"))
                    .orElse(Names.fold(path).matches(".*\\.(parquet|parq|pq)"));
            // Spark takes a path as a pattern; this one matches the file alone.
            String pattern =
                "file:"
                    + cluster
                        .directory()
                        .resolve(path)
                        .toAbsolutePath()
                        .normalize()
                        .toString()
                        .replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
            return isParquet
                ? Optional.of(spark.read().parquet(pattern).queryExecution().analyzed())
                : Optional.empty();
          } catch (InvalidInputException e) {
            throw e;
          } catch (Exception e) {
            // Scala throws checked exceptions without declaring them.
            throw json.error(
                "Spark cannot read it: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
          }
        });
  }

  private final class TableRead {
    private final ClusterTable table;
    private final Placement placement;
    private final Operator.Scan scan;
    private final List<Column> outputs;

    /** The shards that each machine reads. */
    private final List<List<Integer>> shards;

    private final Interpreter interpreter;

    TableRead(
        ClusterTable table,
        Operator.Scan scan,
        List<Column> outputs,
        List<List<Integer>> shards,
        Interpreter interpreter) {
      this.table = table;
      this.placement = table.placement();
      this.scan = scan;
      this.outputs = outputs;
      this.shards = shards;
      this.interpreter = interpreter;
    }

    Optional<Rows> rows() {
      int count = placement.shards().size();
      boolean isSplit = table.source().isPresent() && count > 1;
      if (scan.shards().isEmpty() || (isSplit && placement.kind() == Placement.Kind.RANGE)) {
        return Optional.empty();
      }
      if (isSplit && !placement.locatesRows()) {
        return read(
            0,
            List.of(),
            partitions ->
                deal(
                    upTo(partitions),
                    placement.function() == null ? shards.size() : count,
                    placement.function() == null ? mapAll(upTo(shards.size()), List::of) : shards));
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
      Optional<LogicalPlan> found = table.sourceOf(shard).flatMap(Scans.this::relationOf);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      LogicalPlan relation = found.get();
      boolean isBucketed =
          placement.function() != null
              && table.source().isPresent()
              && placement.shards().size() > 1;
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
              seq(
                  mapAll(
                      needed, column -> Catalyst.named(column.name(), translator.value(column)))),
              new org.apache.spark.sql.catalyst.plans.logical.Filter(
                  translator.condition(Junction.and(given)), relation));
      Rows rows = new Rows(physical(query, assignment, isBucketed), needed);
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

    private static SparkPlan placeLeaf(
        SparkPlan plan, IntFunction<List<List<Integer>>> assignment) {
      return plan.children().isEmpty()
          ? new PlaceExec("Place", List.of(plan), assignment)
          : plan.withNewChildren(seq(List.of(placeLeaf(plan.children().head(), assignment))));
    }
  }
}
