package dev.shardplan.algebra.logical;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NullAnalysis;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What holds of an operator's rows, by the schema alone and never by statistics. Each property is
 * derived from those of the inputs when it is first asked for, and then kept. Of an operator that a
 * derivation does not name, it promises nothing.
 */
public final class LogicalProperties {
  private final LogicalNode node;

  // Racy but safe: every thread derives the same immutable values.
  private @Nullable ImmutableList<Expression> conjuncts;
  private @Nullable EquivalenceClasses<Column> equalColumns;
  private @Nullable ImmutableSet<Column> notNullColumns;
  private @Nullable FunctionalDependencies dependencies;
  private @Nullable RowBounds rowBounds;
  private @Nullable Fingerprint fingerprint;

  LogicalProperties(LogicalNode node) {
    this.node = node;
  }

  /** Conditions that are TRUE of every row, the operator's own first. */
  public ImmutableList<Expression> conjuncts() {
    ImmutableList<Expression> known = conjuncts;
    if (known == null) {
      List<Expression> all =
          new ArrayList<>(keepIf(ownConjuncts(), conjunct -> !conjunct.isVolatile()));
      for (LogicalNode input : node.shownInputs()) {
        all.addAll(input.properties().conjuncts());
      }
      // A group shows only its keys, and any one of several equal values for each.
      known =
          node instanceof Aggregate || node instanceof Division
              ? keepIf(
                  all,
                  conjunct ->
                      conjunct.readsAny(node.columns())
                          && conjunct.readsOnly(node.columns())
                          && EqualValues.toldApartBy(conjunct).isEmpty())
              : ImmutableList.copyOf(all);
      conjuncts = known;
    }
    return known;
  }

  private List<Expression> ownConjuncts() {
    return node instanceof Filter || node instanceof InnerJoin
        ? Junction.conjuncts(node.expressions().get(0))
        : List.of();
  }

  /** The comparisons of a column with constants that every row passes. */
  public ImmutableList<Expression> constantRanges() {
    return keepIf(conjuncts(), LogicalProperties::isConstantRange);
  }

  /** Whether this compares a column with constants, and so holds of any equal column too. */
  public static boolean isConstantRange(Expression conjunct) {
    boolean isAgainstConstants =
        conjunct instanceof InList
            || (conjunct instanceof Comparison comparison
                && !comparison.comparator().isNullSafe()
                && (comparison.right() instanceof Literal
                    || (comparison.right().hasParameters() && comparison.right().isConstant())));
    return isAgainstConstants && conjunct.operands().get(0) instanceof Column;
  }

  /** The columns that are equal, and not NULL, in every row. */
  public EquivalenceClasses<Column> equalColumns() {
    EquivalenceClasses<Column> known = equalColumns;
    if (known == null) {
      known = EquivalenceClasses.of(conjuncts());
      equalColumns = known;
    }
    return known;
  }

  /** The columns that have a value in every row. */
  public ImmutableSet<Column> notNullColumns() {
    ImmutableSet<Column> known = notNullColumns;
    if (known == null) {
      known = deriveNotNullColumns();
      notNullColumns = known;
    }
    return known;
  }

  public boolean isNeverNull(Column column) {
    return node.columns().contains(column) && notNullColumns().contains(column);
  }

  private ImmutableSet<Column> deriveNotNullColumns() {
    Set<Column> found = new HashSet<>();
    for (LogicalNode input : node.shownInputs()) {
      found.addAll(input.properties().notNullColumns());
    }
    for (Expression conjunct : ownConjuncts()) {
      found.addAll(
          keepIf(
              conjunct.columns(),
              column -> NullAnalysis.rejectsNulls(conjunct, ImmutableSet.of(column))));
    }
    List<Column> columns = node.columns().asList();
    return IntStream.range(0, columns.size())
        .filter(i -> found.contains(columns.get(i)) || makesNoNull(columns.get(i), i))
        .mapToObj(columns::get)
        .collect(toImmutableSet());
  }

  private boolean makesNoNull(Column column, int position) {
    if (node instanceof Scan scan) {
      return !scan.table().columns().get(requireNonNull(scan.positions().get(column))).nullable();
    }
    if (node instanceof InlineRows inline) {
      return !Iterables.any(inline.rows(), row -> row.get(position).isNull());
    }
    if (node instanceof CteReference reference) {
      return node.input().properties().isNeverNull(reference.sources().get(position));
    }
    if (node instanceof SetOperation operation) {
      return IntStream.range(0, node.inputs().size())
          .allMatch(
              i ->
                  node.inputs()
                      .get(i)
                      .properties()
                      .isNeverNull(operation.sources().get(i).get(position)));
    }
    return node instanceof Project project
        && position >= node.input().columns().size()
        && NullAnalysis.isNeverNull(
            project.assignments().get(position - node.input().columns().size()).value(),
            node.input().properties()::isNeverNull);
  }

  /** Whether no two rows agree on all the given columns, counting NULLs as equal. */
  public boolean isKey(Set<Column> columns) {
    return dependencies().isKey(columns, ImmutableSet.of(), conjuncts());
  }

  /** The columns on which rows agree if they agree on the given ones. */
  public Set<Column> determinedBy(Set<Column> columns) {
    return dependencies().closure(columns, conjuncts());
  }

  FunctionalDependencies dependencies() {
    FunctionalDependencies known = dependencies;
    if (known == null) {
      known = FunctionalDependencies.of(node);
      dependencies = known;
    }
    return known;
  }

  public RowBounds rowBounds() {
    RowBounds known = rowBounds;
    if (known == null) {
      known = RowBounds.of(node);
      rowBounds = known;
    }
    return known;
  }

  public boolean hasAtMostOneRow() {
    return isKey(ImmutableSet.of());
  }

  public boolean hasExactlyOneRow() {
    return rowBounds().equals(RowBounds.ONE);
  }

  public Fingerprint fingerprint() {
    Fingerprint known = fingerprint;
    if (known == null) {
      known = Fingerprint.of(node);
      fingerprint = known;
    }
    return known;
  }
}
