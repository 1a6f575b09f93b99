package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Runs a loop, with Spark's jobs for one round at a time. Each round's rows are kept on their
 * partitions, and the loop's rows are all of those.
 */
final class Rounds {
  private final LoopOperator.Loop loop;
  private final Stages stages;
  private final List<Column> outputs;

  /** Fixed, since each round could otherwise hold a column in another way. */
  private final List<Codec> codecs;

  private final List<JavaRDD<InternalRow>> given = new ArrayList<>();

  Rounds(LoopOperator.Loop loop, Stages stages) {
    this.loop = loop;
    this.stages = stages;
    this.outputs = loop.union().outputs();
    this.codecs = mapAll(outputs, column -> Codec.of(column.type()));
  }

  /**
   * The step is lowered for each round, into that round's stages, on the rows of the one before.
   */
  Rows rows(Rows anchor, BiFunction<Stages, Supplier<Rows>, Rows> step) {
    stages.runFirst(
        asOutputs(anchor, 0).plan(),
        tree -> {
          JavaRDD<InternalRow> latest = keepNew(tree);
          for (int rounds = 0; latest.count() > 0; rounds++) {
            loop.checkRounds(rounds);
            JavaRDD<InternalRow> before = latest;
            Stages round = stages.nested();
            round.add(asOutputs(step.apply(round, () -> reader(() -> before)), 1).plan());
            latest = round.run(this::keepNew);
          }
        });
    return reader(() -> together(given));
  }

  private Rows reader(Supplier<JavaRDD<InternalRow>> rows) {
    return Stages.reader(outputs, mapAll(codecs, Codec::held), rows);
  }

  private Rows asOutputs(Rows rows, int input) {
    return rows.project(
        outputs,
        Streams.zip(
                loop.union().sources().get(input).stream(),
                codecs.stream(),
                (source, codec) -> Catalyst.convert(rows.get(source), source.type(), codec))
            .toList());
  }

  private JavaRDD<InternalRow> keepNew(SparkPlan tree) {
    JavaRDD<InternalRow> rows = Scala.run(tree);
    List<Codec> held = codecs;
    if (!loop.all()) {
      rows =
          given.isEmpty()
              ? rows.mapPartitions(own -> unseen(own, Collections.emptyIterator(), held))
              : rows.zipPartitions(together(given), (own, earlier) -> unseen(own, earlier, held));
    }
    JavaRDD<InternalRow> kept = stages.fill(rows);
    given.add(kept);
    return kept;
  }

  private static Iterator<InternalRow> unseen(
      Iterator<InternalRow> rows, Iterator<InternalRow> earlier, List<Codec> codecs) {
    Map<List<Optional<Object>>, InternalRow> fresh = new LinkedHashMap<>();
    rows.forEachRemaining(row -> fresh.putIfAbsent(keyOf(row, codecs), row.copy()));
    earlier.forEachRemaining(row -> fresh.remove(keyOf(row, codecs)));
    return fresh.values().iterator();
  }

  private static List<Optional<Object>> keyOf(InternalRow row, List<Codec> codecs) {
    return Arrays.stream(Codec.read(row, codecs))
        .map(value -> Optional.ofNullable(value).map(Values::key))
        .toList();
  }

  /** Partition by partition, as a balanced tree, so that many rounds need no deep stack. */
  private static JavaRDD<InternalRow> together(List<JavaRDD<InternalRow>> parts) {
    int half = parts.size() / 2;
    return half == 0
        ? parts.get(0)
        : together(parts.subList(0, half))
            .zipPartitions(
                together(parts.subList(half, parts.size())),
                (one, other) -> Iterators.concat(one, other));
  }
}
