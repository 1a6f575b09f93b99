package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.FilterRel;
import io.substrait.proto.Plan;
import io.substrait.proto.PlanRel;
import io.substrait.proto.ReferenceRel;
import io.substrait.proto.Rel;
import io.substrait.proto.RelRoot;
import java.util.ArrayList;
import java.util.List;

/**
 * What the relations of one written plan share: its functions, and the subplans that several read.
 */
final class PlanWriter {
  private static final int MOST_RELATIONS_COPIED = 500;

  private final Extensions extensions = new Extensions();
  private final List<Rel> referenced = new ArrayList<>();

  Extensions extensions() {
    return extensions;
  }

  /**
   * A subplan for several readers. Few consumers take references, so each reader gets a copy,
   * unless copies could differ in their rows or grow without bound.
   */
  Draft shared(Draft subplan) {
    if (subplan.repeatable() && subplan.size() <= MOST_RELATIONS_COPIED) {
      return subplan;
    }
    Rel reference =
        Rel.newBuilder()
            .setReference(ReferenceRel.newBuilder().setSubtreeOrdinal(referenced.size()))
            .build();
    referenced.add(subplan.build());
    // A reference has no fields of its own to say which of them are emitted.
    return Draft.of(
        List.of(),
        subplan.fields(),
        common ->
            Rel.newBuilder()
                .setFilter(
                    FilterRel.newBuilder()
                        .setCommon(common)
                        .setInput(reference)
                        .setCondition(Written.of(true).message())));
  }

  Plan finish(Draft result, List<LogicalPlan.Output> outputs) {
    Plan.Builder plan = extensions.plan();
    referenced.forEach(relation -> plan.addRelations(PlanRel.newBuilder().setRel(relation)));
    return plan.addRelations(
            PlanRel.newBuilder()
                .setRoot(
                    RelRoot.newBuilder()
                        .setInput(result.keep(mapAll(outputs, LogicalPlan.Output::column)).build())
                        .addAllNames(
                            NestedTypes.names(
                                mapAll(
                                    outputs,
                                    output ->
                                        new Type.Field(output.name(), output.column().type()))))))
        .build();
  }
}
