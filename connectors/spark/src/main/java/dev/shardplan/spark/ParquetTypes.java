package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** The types in a Parquet file, and what Spark makes of them whatever a session's settings. */
final class ParquetTypes {
  private ParquetTypes() {}

  /** Empty if the file cannot be read. */
  static Optional<MessageType> schemaOf(Path file) {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
            .build();
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file), options)) {
      return Optional.of(reader.getFileMetaData().getSchema());
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  /** Empty if Spark has no type for one of the fields, as for nanoseconds or an interval. */
  static Optional<StructType> sparkSchema(MessageType fields) {
    try {
      return Optional.of(
          new ParquetToSparkSchemaConverter(new SQLConf())
              .convert(uuidsAsBytes(fields))
              .asNullable());
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return Optional.empty();
    }
  }

  /** Spark refuses a UUID, but reads its bytes when it is asked for those. */
  static MessageType uuidsAsBytes(MessageType schema) {
    return new MessageType(schema.getName(), mapAll(schema.getFields(), ParquetTypes::asBytes));
  }

  private static Type asBytes(Type field) {
    if (!field.isPrimitive()) {
      return field
          .asGroupType()
          .withNewFields(mapAll(field.asGroupType().getFields(), ParquetTypes::asBytes));
    }
    return isUuid(field)
        ? new PrimitiveType(
            field.getRepetition(), PrimitiveType.PrimitiveTypeName.BINARY, field.getName())
        : field;
  }

  static boolean isUuid(Type field) {
    return LogicalTypeAnnotation.uuidType().equals(field.getLogicalTypeAnnotation());
  }

  /** Whether Spark's values stand for those that the embedded executor reads as this type. */
  static boolean isReadAlike(Type field, dev.shardplan.algebra.type.Type declared) {
    return declared.hasEquality()
        && (asBytes(field).equals(field)
            || declared.contains(dev.shardplan.algebra.type.Type.UUID::equals));
  }
}
