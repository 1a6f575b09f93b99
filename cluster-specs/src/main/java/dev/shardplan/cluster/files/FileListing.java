package dev.shardplan.cluster.files;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The files of a source at one moment, in the order of their paths. */
public record FileListing(FileFormat format, ImmutableList<DataFile> files) {
  /** The columns that some file's folders name, outermost first. */
  public ImmutableList<String> partitionColumns() {
    Map<String, String> columns = new LinkedHashMap<>();
    for (DataFile file : files) {
      file.partitionColumns().forEach(column -> columns.putIfAbsent(Names.fold(column), column));
    }
    return ImmutableList.copyOf(columns.values());
  }

  /**
   * Leaves out the files whose folders show that none of their rows passes all the filters.
   *
   * @param positions where each column that the filters read stands among the table's columns
   */
  public FileListing matching(
      List<Expression> filters,
      Map<Column, Integer> positions,
      List<? extends Table.Attribute> columns) {
    ImmutableList<DataFile> kept = files;
    for (Expression conjunct : Junction.conjuncts(Junction.and(filters))) {
      if (!conjunct.isVolatile()) {
        kept =
            keepIf(
                kept, mayPass(conjunct, column -> requireNonNull(positions.get(column)), columns));
      }
    }
    return new FileListing(format, kept);
  }

  private static Predicate<DataFile> mayPass(
      Expression condition,
      ToIntFunction<Column> positions,
      List<? extends Table.Attribute> columns) {
    Predicate<@Nullable Object[]> test = Evaluator.condition(condition, positions);
    int[] read = condition.columns().stream().mapToInt(positions).toArray();
    return file -> {
      @Nullable Object[] row = new Object[columns.size()];
      for (int position : read) {
        if (!file.has(columns.get(position).name())) {
          return true;
        }
        row[position] = file.value(columns.get(position));
      }
      try {
        return test.test(row);
      } catch (EvaluationException e) {
        // The error belongs to the scan, and only if a row reaches the condition.
        return true;
      }
    };
  }
}
