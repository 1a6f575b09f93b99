package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.cluster.adapter.Adapters;
import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster is made from, and what it was given afterwards.
 *
 * @param document the state, which holds none of the private statistics
 * @param timeZone the queries' zone, if it is not the state's
 * @param loaded the tables beside the document's, if a loader gives any
 */
record Origin(
    JsonNode document,
    PrivateStatistics privateStatistics,
    StoredState stored,
    Path directory,
    Adapters adapters,
    ImmutableList<FunctionDefinition> addedFunctions,
    @Nullable ZoneId timeZone,
    @Nullable LoadedTables loaded) {
  static Origin of(JsonNode document, StoredState stored, Path directory, Adapters adapters) {
    return new Origin(
        document,
        stored.privateStatistics(),
        stored,
        directory,
        adapters,
        ImmutableList.of(),
        null,
        null);
  }

  Origin withDocument(JsonNode other) {
    return new Origin(
        other, privateStatistics, stored, directory, adapters, addedFunctions, timeZone, loaded);
  }

  Origin withPrivateStatistics(PrivateStatistics others) {
    return new Origin(
        document, others, stored, directory, adapters, addedFunctions, timeZone, loaded);
  }

  Origin withAddedFunctions(ImmutableList<FunctionDefinition> all) {
    return new Origin(
        document, privateStatistics, stored, directory, adapters, all, timeZone, loaded);
  }

  Origin withTimeZone(ZoneId zone) {
    return new Origin(
        document, privateStatistics, stored, directory, adapters, addedFunctions, zone, loaded);
  }

  Origin withLoaded(@Nullable LoadedTables tables) {
    return new Origin(
        document, privateStatistics, stored, directory, adapters, addedFunctions, timeZone, tables);
  }
}
