package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.substrait.Substrait;
import io.substrait.extension.DefaultExtensionCatalog;
import io.substrait.extension.SimpleExtension;
import io.substrait.plan.ProtoPlanConverter;
import io.substrait.proto.PlanRel;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Writes queries to Substrait, as they are and optimized, has Substrait's own library read them,
 * and runs what reads back. It counts what is refused.
 */
public final class ThroughSubstrait {
  private static final ProtoPlanConverter LIBRARY =
      new ProtoPlanConverter(
          DefaultExtensionCatalog.DEFAULT_COLLECTION
              .merge(
                  SimpleExtension.load(Substrait.class.getResourceAsStream("functions_text.yaml")))
              .merge(SimpleExtension.load(Substrait.class.getResourceAsStream("types.yaml"))));
  private static final int QUOTIENT_PLACES = 18;

  private final Multiset<String> outcomes = TreeMultiset.create();

  /** The rows of each of the query's two forms that Substrait can express. */
  public List<List<List<Object>>> answers(LogicalPlan query, Optimizer optimizer) {
    Plan optimized = optimizer.optimize(query);
    return Stream.of(
            written("logical", () -> Substrait.write(query))
                .map(plan -> Substrait.read(Substrait.toJson(plan), optimizer.cluster())),
            written("optimized", () -> Substrait.write(optimized))
                .map(plan -> Substrait.read(plan.toByteArray(), optimizer.cluster())))
        .flatMap(Optional::stream)
        .map(read -> withInexactQuotients(run(read, optimizer)))
        .toList();
  }

  public static List<List<Object>> run(LogicalPlan query, Optimizer optimizer) {
    Plan plan = optimizer.optimize(query);
    PlanChecker.check(plan, optimizer.cluster());
    return EmbeddedExecutor.forCluster(optimizer.cluster()).run(plan).rows();
  }

  private Optional<io.substrait.proto.Plan> written(
      String form, Supplier<io.substrait.proto.Plan> writer) {
    io.substrait.proto.Plan plan;
    try {
      plan = writer.get();
    } catch (UnsupportedQueryException e) {
      outcomes.add(form + " refused: " + e.problem().replaceAll("\\(\\d+(,\\d+)?\\)", ""));
      return Optional.empty();
    }
    outcomes.add(form);
    if (plan.getRelationsList().stream().allMatch(PlanRel::hasRoot)) {
      SubstraitTypes.check(LIBRARY.from(plan));
    } else {
      outcomes.add(form + " with references, which the library's objects lack");
    }
    return Optional.of(plan);
  }

  /** A quotient has 18 places there and 16 digits or more here, so it is compared as a double. */
  private static List<List<Object>> withInexactQuotients(List<List<Object>> rows) {
    return mapAll(
        rows,
        row ->
            row.stream()
                .<Object>map(
                    value ->
                        value instanceof BigDecimal number && number.scale() >= QUOTIENT_PLACES
                            ? (Object) number.doubleValue()
                            : value)
                .toList());
  }

  /** Prints the counts, and checks that refusing everything does not pass for success. */
  public void assertWrote(String what, int logical, int optimized) {
    System.out.printf("%s through Substrait:%n", what);
    outcomes.forEachEntry((outcome, count) -> System.out.printf("%6d %s%n", count, outcome));
    assertThat(outcomes.count("logical")).isGreaterThanOrEqualTo(logical);
    assertThat(outcomes.count("optimized")).isGreaterThanOrEqualTo(optimized);
  }
}
