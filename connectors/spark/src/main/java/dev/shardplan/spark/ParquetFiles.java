package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.spark.Scala.list;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.cluster.files.FileSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The Parquet files of a source. Spark is given our listing, our partition values and only the
 * columns that are read, so it guesses nothing and never meets another column's type.
 *
 * <p>Whatever it might read otherwise than the embedded executor is left to that, faults included.
 */
final class ParquetFiles implements StoredTable {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final FileListing listing;
  private final Map<DataFile, Optional<MessageType>> schemas = new HashMap<>();

  /**
   * Where a file has the columns that are read.
   *
   * @param inFolders those that its folders give
   * @param stored those that it stores; any other is NULL
   */
  private record Shape(
      List<TableColumn> inFolders, Map<TableColumn, org.apache.parquet.schema.Type> stored) {}

  private ParquetFiles(org.apache.spark.sql.classic.SparkSession spark, FileListing listing) {
    this.spark = spark;
    this.listing = listing;
  }

  /** Empty if the files are of another format. */
  static Optional<StoredTable> of(
      org.apache.spark.sql.classic.SparkSession spark, JsonInput json, Path directory) {
    FileSource source = FileSource.of(json, directory);
    if (source.format().equals(Optional.of(FileFormat.CSV))) {
      return Optional.empty();
    }
    try {
      return Optional.of(source.list())
          .filter(listing -> listing.format() == FileFormat.PARQUET)
          .map(listing -> new ParquetFiles(spark, listing));
    } catch (InvalidInputException e) {
      throw json.error(source + ": " + e.getMessage());
    }
  }

  @Override
  public Optional<List<Part>> parts(
      List<TableColumn> declared, Map<Column, Integer> positions, Expression filter) {
    List<TableColumn> read = positions.values().stream().distinct().map(declared::get).toList();
    if (!read.stream().allMatch(this::suitsFolders)) {
      return Optional.empty();
    }
    Map<Shape, List<DataFile>> groups = new LinkedHashMap<>();
    for (DataFile file : listing.matching(List.of(filter), positions, declared).files()) {
      Optional<Shape> shape = shapeOf(file, read, declared);
      if (shape.isEmpty()) {
        return Optional.empty();
      }
      groups.computeIfAbsent(shape.get(), unused -> new ArrayList<>()).add(file);
    }
    if (groups.isEmpty() || !read.stream().allMatch(this::isInSomeFile)) {
      return Optional.empty();
    }
    List<Part> parts = new ArrayList<>();
    groups.forEach((shape, files) -> part(shape, files, declared, positions).ifPresent(parts::add));
    return parts.size() == groups.size() ? Optional.of(parts) : Optional.empty();
  }

  /** Spark has no nested partition values, and only the source knows the zone of its text. */
  private boolean suitsFolders(TableColumn column) {
    return !(column.type().isNested() || column.type().kind() == Type.Kind.TIMESTAMPTZ)
        || listing.files().stream().noneMatch(file -> file.has(column.name()));
  }

  private boolean isInSomeFile(TableColumn column) {
    return listing.files().stream()
        .anyMatch(file -> file.has(column.name()) || !fieldsOf(file, column).isEmpty());
  }

  private List<org.apache.parquet.schema.Type> fieldsOf(DataFile file, TableColumn column) {
    return keepIf(
        schemas
            .computeIfAbsent(file, unused -> ParquetTypes.schemaOf(file.path()))
            .map(MessageType::getFields)
            .orElse(List.of()),
        field -> Names.fold(field.getName()).equals(Names.fold(column.name())));
  }

  private Optional<Shape> shapeOf(
      DataFile file, List<TableColumn> read, List<TableColumn> declared) {
    // Hadoop cannot open a file with a colon in its name.
    if (file.path().getFileName().toString().contains(":")
        || declared.stream().allMatch(column -> fieldsOf(file, column).isEmpty())) {
      return Optional.empty();
    }
    Shape shape = new Shape(new ArrayList<>(), new LinkedHashMap<>());
    for (TableColumn column : read) {
      List<org.apache.parquet.schema.Type> fields = fieldsOf(file, column);
      if (file.has(column.name())) {
        shape.inFolders().add(column);
      } else if (fields.size() == 1) {
        shape.stored().put(column, fields.get(0));
      } else if (fields.size() > 1 || !column.nullable()) {
        return Optional.empty();
      }
    }
    return Optional.of(shape);
  }

  private Optional<Part> part(
      Shape shape,
      List<DataFile> files,
      List<TableColumn> declared,
      Map<Column, Integer> positions) {
    MessageType fields = new MessageType("read", List.copyOf(shape.stored().values()));
    Optional<StructType> data = ParquetTypes.sparkSchema(fields);
    if (data.isEmpty()
        || !shape.stored().entrySet().stream()
            .allMatch(field -> ParquetTypes.isReadAlike(field.getValue(), field.getKey().type()))) {
      return Optional.empty();
    }
    ListedFiles index = new ListedFiles(files, shape.inFolders());
    LogicalPlan relation =
        LogicalRelation$.MODULE$.apply(
            new HadoopFsRelation(
                index,
                index.partitionSchema(),
                data.get(),
                Option.empty(),
                new UuidParquetFormat(fields),
                Scala.map(
                    Map.of("datetimeRebaseMode", "CORRECTED", "int96RebaseMode", "CORRECTED")),
                spark),
            false);
    // Stored columns come first, and then those of the folders.
    List<TableColumn> present = concat(shape.stored().keySet(), shape.inFolders());
    List<Attribute> attributes = list(relation.output());
    Map<Column, StoredColumn> columns = new HashMap<>();
    positions.forEach(
        (column, position) -> {
          int place = present.indexOf(declared.get(position));
          Type type = declared.get(position).type();
          if (place < 0) {
            columns.put(
                column, StoredColumn.held(Catalyst.constant(null, SparkTypes.typeFor(type))));
          } else if (place >= shape.stored().size()) {
            columns.put(column, StoredColumn.held(attributes.get(place)));
          } else {
            StoredColumn.of(attributes.get(place), type)
                .ifPresent(stored -> columns.put(column, stored));
          }
        });
    return Optional.of(new Part(relation, columns))
        .filter(unused -> columns.size() == positions.size());
  }
}
