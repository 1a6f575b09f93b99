package dev.shardplan.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Joiner;
import com.google.common.io.Resources;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.query.json.QueryJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Six small tables on three machines, and a fourth machine for the caller. */
final class Bookshop {
  static final ObjectNode STATE = (ObjectNode) resource(Bookshop.class, "bookshop.json");
  static final Cluster CLUSTER = Cluster.of(STATE, Path.of(""));
  static final RelationalStreams STREAMS = RelationalStreams.on(CLUSTER);
  static final PlanBuilder TABLES = STREAMS.builder();
  private static final Schema SCHEMA =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
          .getSchema(resource(QueryJson.class, "query.schema.json"));

  private Bookshop() {}

  private static JsonNode resource(Class<?> beside, String name) {
    try {
      return Json.parse(
          Resources.toString(beside.getResource(name), StandardCharsets.UTF_8),
          InvalidQueryException::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean fitsSchema(String query) {
    return SCHEMA.validate(Json.parseObjectLiteral(query, InvalidQueryException::new)).isEmpty();
  }

  /** Every query that a test reads is also held against the JSON Schema. */
  static LogicalPlan json(String query) {
    assertThat(fitsSchema(query)).as("the schema accepts %s", query).isTrue();
    return QueryJson.read(query, CLUSTER);
  }

  /** Runs the query. Its rows stand between semicolons, and are sorted unless it has an order. */
  static String rows(LogicalPlan query) {
    return rows(query, CLUSTER);
  }

  static String rows(Relation query) {
    return rows(query.build());
  }

  static String rows(LogicalPlan query, Cluster cluster) {
    Plan plan = Optimizer.forCluster(cluster).optimize(query);
    PlanChecker.check(plan, cluster);
    Stream<String> rows =
        EmbeddedExecutor.forCluster(cluster).run(plan).rows().stream()
            .map(row -> Joiner.on(' ').useForNull("-").join(row));
    return (query.root() instanceof Sort ? rows : rows.sorted()).collect(joining("; "));
  }

  static List<PhysicalNode> nodes(Plan plan) {
    return plan.fragments().stream().flatMap(fragment -> fragment.nodes().stream()).toList();
  }

  /** The optimized plan in full, but for the time that it took. */
  static String planOf(LogicalPlan query) {
    return PlanJson.write(Optimizer.forCluster(CLUSTER).optimize(query))
        .without("planning")
        .toPrettyString();
  }
}
