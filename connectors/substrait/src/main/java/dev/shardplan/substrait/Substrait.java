package dev.shardplan.substrait;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Bytes;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * Reads queries from Substrait, and writes queries and optimized plans to it. What one side cannot
 * express is refused by name, with an {@link UnsupportedQueryException}.
 *
 * <pre>{@code
 * LogicalPlan query = Substrait.read(bytes, cluster);
 * Plan plan = Optimizer.forCluster(Substrait.restrict(cluster)).optimize(query);
 * byte[] optimized = Substrait.write(plan).toByteArray();
 * }</pre>
 */
public final class Substrait {
  private Substrait() {}

  /**
   * Reads a plan in protobuf's binary form.
   *
   * @throws InvalidQueryException naming the path of the relation at fault
   */
  public static LogicalPlan read(byte[] plan, Catalog catalog) {
    return read(Limits.withinStack(() -> Messages.parse(plan)), catalog);
  }

  /** Reads a file in either of protobuf's forms. */
  public static LogicalPlan read(Path file, Catalog catalog) {
    byte[] bytes;
    try {
      bytes = Files.readAllBytes(file);
    } catch (IOException e) {
      throw new InvalidQueryException(
          e instanceof NoSuchFileException
              ? "no such file"
              : "cannot read the file: " + e.getMessage());
    }
    // No binary plan starts with a brace, a comment or a byte-order mark.
    boolean isJson =
        bytes.length > 0 && Bytes.contains(new byte[] {'{', '/', (byte) 0xEF}, bytes[0]);
    return isJson ? read(new String(bytes, StandardCharsets.UTF_8), catalog) : read(bytes, catalog);
  }

  /** Reads a plan in protobuf's JSON form. */
  public static LogicalPlan read(String json, Catalog catalog) {
    return read(Json.parse(json, InvalidQueryException::new), catalog);
  }

  public static LogicalPlan read(JsonNode json, Catalog catalog) {
    return read(Limits.withinStack(() -> ProtobufJson.plan(json)), catalog);
  }

  /** Reads the query that a plan answers. Its exchanges and join algorithms are chosen anew. */
  public static LogicalPlan read(io.substrait.proto.Plan plan, Catalog catalog) {
    return Limits.withinStack(() -> new PlanReader(Messages.understood(plan), catalog).query());
  }

  public static io.substrait.proto.Plan write(LogicalPlan query) {
    return Limits.withinStack(() -> LogicalWriter.write(query.started()));
  }

  /**
   * The cluster to optimize for, if plans are to be written: Substrait has no Bloom filters, no
   * sends that spread heavy keys, and none of the extras.
   */
  public static Cluster restrict(Cluster cluster) {
    Engine engine = cluster.engine();
    return cluster.withEngine(
        new Engine(
            engine.joins(),
            engine.buildLeft(),
            engine.shuffleJoins(),
            /* bloomFilters= */ false,
            engine.temps(),
            engine.storedPartitioning(),
            /* skewJoins= */ false,
            engine.rates()));
  }

  /** Writes an optimized plan as one tree, with an exchange for each send. */
  public static io.substrait.proto.Plan write(Plan plan) {
    return Limits.withinStack(() -> PhysicalWriter.write(plan));
  }

  /** A plan in protobuf's JSON form, on one line. */
  public static String toJson(io.substrait.proto.Plan plan) {
    return Limits.withinStack(() -> print(plan));
  }

  private static String print(io.substrait.proto.Plan plan) {
    try {
      return JsonFormat.printer().omittingInsignificantWhitespace().print(plan);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }
}
