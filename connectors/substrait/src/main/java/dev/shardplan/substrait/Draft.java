package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import io.substrait.proto.Rel;
import io.substrait.proto.RelCommon;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A relation that has been written but for its {@link RelCommon}, so that dropping and reordering
 * its fields takes no further relation.
 *
 * @param emit for each field, its position among the relation's direct outputs; null for all of
 *     them in order
 * @param size how many relations it has
 * @param repeatable whether two copies of it are sure to give the same rows
 */
record Draft(
    Function<RelCommon, Rel.Builder> body,
    List<Field> fields,
    @Nullable List<Integer> emit,
    RelCommon.@Nullable Hint hint,
    int size,
    boolean repeatable) {
  /** The column that a position holds, and its written type. */
  record Field(Column column, Type type, boolean nullable) {
    Field(Column column, Written value) {
      this(column, value.type(), value.nullable());
    }

    Field orNull() {
      return new Field(column, type, true);
    }
  }

  static Draft of(List<Draft> inputs, List<Field> fields, Function<RelCommon, Rel.Builder> body) {
    int size = 1;
    boolean repeatable = true;
    for (Draft input : inputs) {
      size += input.size;
      repeatable &= input.repeatable;
    }
    return new Draft(body, fields, null, null, size, repeatable);
  }

  Rel build() {
    RelCommon.Builder common = RelCommon.newBuilder();
    if (hint != null) {
      common.setHint(hint);
    }
    if (emit == null) {
      common.setDirect(RelCommon.Direct.getDefaultInstance());
    } else {
      common.setEmit(RelCommon.Emit.newBuilder().addAllOutputMapping(emit));
    }
    return body.apply(common.build()).build();
  }

  List<Column> columns() {
    return mapAll(fields, Field::column);
  }

  /** Just these columns, in this order. */
  Draft keep(List<Column> columns) {
    return columns.equals(columns()) ? this : rename(columns, columns);
  }

  /** Just the sources, each as the output at its position. */
  Draft rename(List<Column> sources, List<Column> outputs) {
    List<Field> kept = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (Column source : sources) {
      int position = positionOf(source, fields);
      if (position < 0) {
        throw new InvalidPlanException("no input has the column " + source);
      }
      kept.add(
          new Field(
              outputs.get(kept.size()), fields.get(position).type, fields.get(position).nullable));
      positions.add(emit == null ? position : emit.get(position));
    }
    return new Draft(body, kept, positions, hint, size, repeatable);
  }

  Draft hinted(UnaryOperator<RelCommon.Hint.Builder> change) {
    return new Draft(
        body,
        fields,
        emit,
        change.apply(hint == null ? RelCommon.Hint.newBuilder() : hint.toBuilder()).build(),
        size,
        repeatable);
  }

  /** This relation, counting a subquery that one of its expressions has. */
  Draft including(Draft subquery) {
    return new Draft(
        body, fields, emit, hint, size + subquery.size, repeatable && subquery.repeatable);
  }

  Draft repeatableIf(boolean holds) {
    return new Draft(body, fields, emit, hint, size, repeatable && holds);
  }

  static int positionOf(Column column, List<Field> fields) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).column == column) {
        return i;
      }
    }
    return -1;
  }

  /** A field of the row, or of an enclosing query's so many steps out. */
  static Expression.FieldReference reference(int position, int stepsOut) {
    Expression.FieldReference.Builder reference =
        Expression.FieldReference.newBuilder()
            .setDirectReference(
                Expression.ReferenceSegment.newBuilder()
                    .setStructField(
                        Expression.ReferenceSegment.StructField.newBuilder().setField(position)));
    return (stepsOut == 0
            ? reference.setRootReference(
                Expression.FieldReference.RootReference.getDefaultInstance())
            : reference.setOuterReference(
                Expression.FieldReference.OuterReference.newBuilder().setStepsOut(stepsOut)))
        .build();
  }
}
