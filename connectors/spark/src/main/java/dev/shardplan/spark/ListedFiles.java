package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import com.google.common.collect.Streams;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.cluster.files.DataFile;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Files that we have listed, with their folders' values, as Spark asks for them. */
final class ListedFiles implements FileIndex {
  private final List<FileStatus> statuses;
  private final List<PartitionDirectory> files;
  private final StructType partitionSchema;

  ListedFiles(List<DataFile> listed, List<TableColumn> inFolders) {
    List<Codec> codecs = mapAll(inFolders, column -> Codec.of(column.type()));
    this.partitionSchema =
        DataTypes.createStructType(
            mapAll(
                inFolders,
                column ->
                    DataTypes.createStructField(
                        column.name(), SparkTypes.typeFor(column.type()), true)));
    this.statuses = mapAll(listed, ListedFiles::statusOf);
    this.files =
        Streams.zip(
                listed.stream(),
                statuses.stream(),
                (file, status) ->
                    PartitionDirectory.apply(
                        Codec.write(
                            Arrays.asList(inFolders.stream().map(file::value).toArray()), codecs),
                        new FileStatus[] {status}))
            .toList();
  }

  private static FileStatus statusOf(DataFile listed) {
    File file = listed.path().toFile();
    return new FileStatus(
        file.length(), false, 1, file.length(), file.lastModified(), new Path(file.toURI()));
  }

  /** Spark does not test a row against the filters on partitions again. */
  @Override
  public Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    List<BasePredicate> tests =
        mapAll(
            list(partitionFilters),
            filter ->
                Predicate.createInterpreted(
                    BindReferences.bindReference(
                        filter,
                        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(
                            seq(attributesOf(filter))),
                        false)));
    return seq(keepIf(files, file -> tests.stream().allMatch(test -> test.eval(file.values()))));
  }

  /** One for each partition column: the filter's own, where it reads that column. */
  private List<Attribute> attributesOf(Expression filter) {
    return mapAll(
        Arrays.asList(partitionSchema.fields()),
        field ->
            list(filter.references().toSeq()).stream()
                .filter(read -> read.name().equals(field.name()))
                .findFirst()
                .orElse(Catalyst.attribute(field.name(), field.dataType())));
  }

  @Override
  public Seq<Path> rootPaths() {
    return seq(mapAll(statuses, FileStatus::getPath));
  }

  @Override
  public String[] inputFiles() {
    return statuses.stream().map(file -> file.getPath().toUri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return statuses.stream().mapToLong(FileStatus::getLen).sum();
  }

  @Override
  public StructType partitionSchema() {
    return partitionSchema;
  }
}
