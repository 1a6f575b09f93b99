package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a plan's last operator into its result. */
final class Results {
  private final ImmutableList<QueryResult.Heading> headings;
  private final UnaryOperator<@Nullable Object[]> outputs;

  Results(Plan plan) {
    headings =
        mapAll(
            plan.outputs(),
            output -> new QueryResult.Heading(output.name(), output.column().type()));
    outputs =
        Layout.of(plan.result().root())
            .narrowingTo(mapAll(plan.outputs(), LogicalPlan.Output::column));
  }

  /** The profile is made of the seconds since the start, which is a {@link System#nanoTime}. */
  QueryResult of(Stream<Row> stream, DoubleFunction<Profile> profile, long start) {
    ImmutableList.Builder<List<@Nullable Object>> rows = ImmutableList.builder();
    RowStreams.drain(
        stream,
        row -> rows.add(Collections.unmodifiableList(Arrays.asList(outputs.apply(row.values())))));
    return new QueryResult(
        headings, rows.build(), profile.apply((System.nanoTime() - start) / 1e9));
  }
}
