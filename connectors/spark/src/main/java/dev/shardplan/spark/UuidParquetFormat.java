package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFilters;
import org.apache.spark.sql.internal.LegacyBehaviorPolicy;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.OptionConverters;

/** Spark's reader of Parquet, which here also skips row groups by the bounds of a UUID column. */
final class UuidParquetFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1;

  /** Those that are read, which all the files store alike. */
  private final transient MessageType fields;

  UuidParquetFormat(MessageType fields) {
    this.fields = fields;
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType data,
      StructType partitions,
      StructType required,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    boolean testsUuid =
        list(filters).stream()
            .flatMap(filter -> Arrays.stream(filter.v2references()))
            .anyMatch(path -> ParquetTypes.isUuid(fields.getType(path[0])));
    if (testsUuid) {
      ParquetFilters converter =
          new ParquetFilters(
              ParquetTypes.uuidsAsBytes(fields),
              /* pushDownDate= */ true,
              /* pushDownTimestamp= */ true,
              /* pushDownDecimal= */ true,
              /* pushDownStringPredicate= */ true,
              new SQLConf().parquetFilterPushDownInFilterThreshold(),
              /* caseSensitive= */ true,
              new RebaseDateTime.RebaseSpec(LegacyBehaviorPolicy.CORRECTED(), Option.empty()),
              Option.apply(required));
      list(filters).stream()
          .flatMap(filter -> OptionConverters.toJava(converter.createFilter(filter)).stream())
          .reduce(FilterApi::and)
          .ifPresent(test -> ParquetInputFormat.setFilterPredicate(hadoop, test));
    }
    // Any filter that Spark converts itself would replace ours.
    return super.buildReaderWithPartitionValues(
        spark, data, partitions, required, testsUuid ? seq(List.of()) : filters, options, hadoop);
  }
}
