package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableIndex;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a script lists for a table.
 *
 * @param source a file that holds them while the analysis lasts
 * @param gap why there is no such file
 * @param unknown the columns, by name, that are NULL in the file where a value is not known
 */
record ListedRows(
    String table,
    long count,
    @Nullable ObjectNode source,
    @Nullable String gap,
    Set<String> unknown) {
  /** The reader's complaint, without the temporary file and the options of files. */
  static String gapOf(ShardplanException failure) {
    return String.valueOf(failure.getMessage())
        .replaceFirst("^.*?\\.csv: ", "")
        .replaceFirst("(?s)(, whose |; ).*", "");
  }

  /** Whether a key, which others may refer to, could not be checked. */
  boolean lacksAKeyOf(ClusterTable declared) {
    return Stream.concat(
            declared.primaryKey().stream(),
            declared.indexes().stream()
                .filter(TableIndex::unique)
                .flatMap(index -> index.columns().stream()))
        .map(position -> declared.columns().get(position).name())
        .anyMatch(key -> unknown.stream().anyMatch(column -> Names.same(column, key)));
  }
}
