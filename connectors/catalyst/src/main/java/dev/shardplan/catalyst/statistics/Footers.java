package dev.shardplan.catalyst.statistics;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;

/**
 * What the footers of some of a table's Parquet files say, scaled to all of them.
 *
 * @param ranges of the columns that are stored as integers, by their names
 */
record Footers(double rows, int rowGroups, ImmutableMap<String, Range<Long>> ranges) {
  private static final int MOST_READ = 16;

  static Footers of(List<FileStatus> files, Configuration hadoop) {
    List<FileStatus> read = Sampler.evenly(files, MOST_READ);
    List<BlockMetaData> groups =
        read.parallelStream().flatMap(file -> rowGroups(file, hadoop).stream()).toList();
    Map<String, Range<Long>> ranges = new HashMap<>();
    for (BlockMetaData group : groups) {
      for (ColumnChunkMetaData column : group.getColumns()) {
        Statistics<?> values = column.getStatistics();
        if (values != null
            && values.hasNonNullValue()
            && (values.genericGetMin() instanceof Integer
                || values.genericGetMin() instanceof Long)) {
          ranges.merge(
              column.getPath().toDotString(),
              Range.encloseAll(
                  List.of(
                      ((Number) values.genericGetMin()).longValue(),
                      ((Number) values.genericGetMax()).longValue())),
              Range::span);
        }
      }
    }
    double scale = (double) bytesOf(files) / Math.max(1, bytesOf(read));
    return new Footers(
        groups.stream().mapToLong(BlockMetaData::getRowCount).sum() * scale,
        (int) (groups.size() * scale),
        ImmutableMap.copyOf(ranges));
  }

  static long bytesOf(List<FileStatus> files) {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  private static List<BlockMetaData> rowGroups(FileStatus file, Configuration hadoop) {
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromStatus(file, hadoop))) {
      return reader.getRowGroups();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
