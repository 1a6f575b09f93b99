package dev.shardplan.catalyst.statistics;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;
import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.shardplan.catalyst.trees.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.V1ScanWrapper;
import org.apache.spark.sql.internal.SQLConf;

/**
 * What a region reads: a relation with the tests that choose its partitions, or a subplan that we
 * do not look into.
 */
public final class Input {
  private final LogicalPlan relation;
  private final List<Expression> partitionTests;
  private final Supplier<List<FileStatus>> files = Suppliers.memoize(this::listFiles);

  private Input(LogicalPlan relation, List<Expression> partitionTests) {
    this.relation = relation;
    this.partitionTests = partitionTests;
  }

  /** Takes those of the conjuncts that the catalog can answer. */
  public static Input of(LogicalPlan relation, List<Expression> conjuncts) {
    List<String> partitionColumns =
        relation instanceof HiveTableRelation hive
            ? list(hive.tableMeta().partitionColumnNames())
            : filesOf(relation)
                .map(stored -> Arrays.asList(stored.partitionSchema().fieldNames()))
                .orElse(List.of());
    return new Input(
        relation,
        keepIf(
            conjuncts,
            test ->
                !test.references().isEmpty()
                    && !SubqueryExpression.hasSubquery(test)
                    && !Trees.holds(
                        test,
                        part ->
                            part instanceof Attribute column
                                && !partitionColumns.contains(column.name()))));
  }

  private static Optional<HadoopFsRelation> filesOf(LogicalPlan plan) {
    return plan instanceof LogicalRelation logical
            && logical.relation() instanceof HadoopFsRelation stored
        ? Optional.of(stored)
        : Optional.empty();
  }

  public LogicalPlan relation() {
    return relation;
  }

  public List<Expression> partitionTests() {
    return partitionTests;
  }

  public Optional<HadoopFsRelation> stored() {
    return filesOf(relation);
  }

  public LogicalPlan plan() {
    return Trees.filter(relation, partitionTests);
  }

  /** A relation of files is cut into splits by the settings of its own session. */
  LogicalPlan planIn(SparkSession session) {
    return Trees.filter(
        relation instanceof LogicalRelation logical
            ? Trees.withFields(
                (LogicalPlan) logical,
                HadoopFsRelation.class,
                own ->
                    new HadoopFsRelation(
                        own.location(),
                        own.partitionSchema(),
                        own.dataSchema(),
                        own.bucketSpec(),
                        own.fileFormat(),
                        own.options(),
                        session))
            : relation,
        partitionTests);
  }

  public Optional<CatalogTable> catalogTable() {
    return relation instanceof LogicalRelation logical
        ? optional(logical.catalogTable())
        : relation instanceof HiveTableRelation hive
            ? Optional.of(hive.tableMeta())
            : Optional.empty();
  }

  public String name() {
    return catalogTable()
        .map(table -> table.identifier().table())
        .or(
            () ->
                stored()
                    .flatMap(own -> optional(own.location().rootPaths().headOption()))
                    .map(
                        path -> com.google.common.io.Files.getNameWithoutExtension(path.getName())))
        .orElse(relation instanceof NamedRelation named ? named.name() : relation.nodeName());
  }

  /** Those that the query reads. Other relations than of files have none. */
  List<FileStatus> files() {
    return files.get();
  }

  private List<FileStatus> listFiles() {
    List<FileStatus> found = new ArrayList<>();
    stored()
        .ifPresent(
            own ->
                list(own.location().listFiles(seq(partitionTests), seq(List.of())))
                    .forEach(
                        partition ->
                            list(partition.files()).forEach(file -> found.add(file.fileStatus()))));
    return keepIf(found, file -> file.getLen() > 0);
  }

  Optional<Footers> footers(SparkSession spark) {
    return stored()
        .filter(own -> own.fileFormat() instanceof ParquetFileFormat)
        .map(
            own ->
                Footers.of(files(), spark.sessionState().newHadoopConfWithOptions(own.options())));
  }

  /** As stored, which is mostly compressed. For a subplan it is Spark's guess. */
  public double bytes() {
    return stored().isPresent()
        ? Footers.bytesOf(files())
        : relation.stats().sizeInBytes().doubleValue();
  }

  /**
   * Whether reading some rows once more is cheap and does nothing else. A database or an RDD is
   * never asked.
   */
  boolean canBeReadAgain() {
    return stored().isPresent()
        || relation instanceof HiveTableRelation
        || relation instanceof LocalRelation
        || relation instanceof org.apache.spark.sql.catalyst.plans.logical.Range
        || (relation instanceof InMemoryRelation cached
            && cached.cacheBuilder().isCachedColumnBuffersLoaded())
        || (relation instanceof DataSourceV2ScanRelation v2
            && v2.scan() instanceof SupportsReportStatistics
            && !(v2.scan() instanceof V1ScanWrapper));
  }

  /**
   * Whether each scan gives the same rows. Which lines of text are malformed rests on the columns
   * that a scan parses.
   */
  public boolean isRepeatable() {
    return canBeReadAgain() && stored().filter(Input::showsMalformedLines).isEmpty();
  }

  private static boolean showsMalformedLines(HadoopFsRelation files) {
    CaseInsensitiveMap<String> options = CaseInsensitiveMap$.MODULE$.apply(files.options());
    String corrupt =
        optional(options.get("columnNameOfCorruptRecord"))
            .orElse(SQLConf.get().columnNameOfCorruptRecord());
    return options.get("mode").exists(mode -> !mode.equalsIgnoreCase("permissive"))
        || files.dataSchema().exists(field -> field.name().equalsIgnoreCase(corrupt));
  }

  /**
   * The same for two inputs with the same rows, and another once those change. It holds on to none
   * of them.
   */
  public Object version() {
    Hasher hasher =
        Hashing.murmur3_128()
            .newHasher()
            .putUnencodedChars(name())
            .putUnencodedChars(relation.schema().json());
    if (stored().isPresent()) {
      hasher.putInt(stored().orElseThrow().options().hashCode());
      files()
          .forEach(
              file ->
                  hasher
                      .putUnencodedChars(file.getPath().toString())
                      .putLong(file.getLen())
                      .putLong(file.getModificationTime()));
    } else {
      hasher.putUnencodedChars(relation.stats().simpleString()).putDouble(bytes());
      if (relation instanceof DataSourceV2ScanRelation v2 && v2.scan() instanceof FileScan scan) {
        Arrays.stream(scan.fileIndex().inputFiles()).forEach(hasher::putUnencodedChars);
      }
      hasher.putInt(
          relation instanceof InMemoryRelation cached
              ? System.identityHashCode(cached.cacheBuilder())
              : relation instanceof DataSourceV2ScanRelation v2
                  ? v2.scan().description().replaceAll("#\\d+", "").hashCode()
                  : plan().semanticHash());
    }
    return hasher.hash();
  }
}
