package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.AggregateRel;
import io.substrait.proto.Expression.Nested;
import io.substrait.proto.FetchRel;
import io.substrait.proto.FilterRel;
import io.substrait.proto.NamedStruct;
import io.substrait.proto.ProjectRel;
import io.substrait.proto.ReadRel;
import io.substrait.proto.Rel;
import io.substrait.proto.SetRel;
import io.substrait.proto.SortRel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the relations that logical and physical plans both have, in one query or subquery. */
final class RelationWriter {
  private static final ImmutableSet<String> BLIND_TO_TIES =
      ImmutableSet.of("rank", "dense_rank", "percent_rank", "cume_dist");

  private final Extensions extensions;
  private final @Nullable ExpressionWriter enclosing;

  RelationWriter(Extensions extensions, @Nullable ExpressionWriter enclosing) {
    this.extensions = extensions;
    this.enclosing = enclosing;
  }

  ExpressionWriter on(List<Draft.Field> fields) {
    return new ExpressionWriter(extensions, fields, enclosing);
  }

  /** The schema has each column that is read, and every other whose type is a standard one. */
  Draft scan(
      Table table,
      String alias,
      Map<Column, Integer> positions,
      Expression filter,
      List<Column> wanted) {
    if (table.belongsToCaller()) {
      throw TypeWriter.refusal("the table \"" + table.name() + "\" of the caller's own objects");
    }
    Map<Integer, Column> read = new HashMap<>();
    positions.forEach((column, position) -> read.put(position, column));
    List<Draft.Field> all = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int position = 0; position < table.columns().size(); position++) {
      Table.Attribute attribute = table.columns().get(position);
      Column column =
          read.containsKey(position)
              ? read.get(position)
              : new Column(attribute.name(), attribute.type());
      Type type = TypeWriter.stored(attribute.type()).orElse(null);
      boolean isRead = wanted.contains(column) || filter.columns().contains(column);
      if (type != null && (isRead || !type.contains(OwnTypes::includes))) {
        all.add(new Draft.Field(column, type, attribute.nullable()));
        names.add(attribute.name());
      } else if (isRead) {
        throw TypeWriter.refusal(
            "the column \"" + attribute.name() + "\" of type " + attribute.type());
      }
    }
    ReadRel.Builder scan =
        ReadRel.newBuilder()
            .setBaseSchema(schema(names, all))
            .setNamedTable(
                ReadRel.NamedTable.newBuilder().addAllNames(Splitter.on('.').split(table.name())));
    if (!filter.equals(Literal.TRUE)) {
      scan.setFilter(on(all).condition(filter));
    }
    return Draft.of(List.of(), all, common -> Rel.newBuilder().setRead(scan.setCommon(common)))
        .keep(wanted)
        .hinted(hint -> hint.setAlias(alias));
  }

  private NamedStruct schema(List<String> names, List<Draft.Field> fields) {
    fields.forEach(field -> extensions.uses(field.type()));
    return NamedStruct.newBuilder()
        .addAllNames(
            NestedTypes.names(
                IntStream.range(0, names.size())
                    .mapToObj(i -> new Type.Field(names.get(i), fields.get(i).type()))
                    .toList()))
        .setStruct(
            io.substrait.proto.Type.Struct.newBuilder()
                .setNullability(io.substrait.proto.Type.Nullability.NULLABILITY_REQUIRED)
                .addAllTypes(
                    mapAll(fields, field -> TypeWriter.type(field.type(), field.nullable()))))
        .build();
  }

  Draft rows(List<Column> header, List<? extends List<Literal>> rows) {
    List<Nested.Struct.Builder> written = mapAll(rows, row -> Nested.Struct.newBuilder());
    List<Draft.Field> fields = new ArrayList<>();
    for (Column column : header) {
      List<Written> values = mapAll(rows, row -> Written.of(row.get(fields.size())));
      Draft.Field field =
          new Draft.Field(
              column,
              Written.commonType(values, column.type()),
              values.isEmpty() || Written.anyNullable(values));
      for (int i = 0; i < values.size(); i++) {
        io.substrait.proto.Expression.Builder value =
            values.get(i).as(field.type()).message().toBuilder();
        if (value.hasLiteral() && field.nullable()) {
          value.setLiteral(LiteralWriter.asNullable(value.getLiteral()));
        }
        written.get(i).addFields(value);
      }
      fields.add(field);
    }
    ReadRel.Builder read =
        ReadRel.newBuilder()
            .setBaseSchema(schema(mapAll(header, Column::name), fields))
            .setVirtualTable(
                ReadRel.VirtualTable.newBuilder()
                    .addAllExpressions(mapAll(written, Nested.Struct.Builder::build)));
    return Draft.of(List.of(), fields, common -> Rel.newBuilder().setRead(read.setCommon(common)));
  }

  Draft filter(Draft input, Expression condition) {
    return condition.equals(Literal.TRUE)
        ? input
        : filter(input, on(input.fields()).write(condition));
  }

  Draft filter(Draft input, Written condition) {
    FilterRel.Builder filter =
        FilterRel.newBuilder()
            .setInput(input.build())
            .setCondition(condition.as(Type.BOOLEAN).message());
    return Draft.of(
        List.of(input),
        input.fields(),
        common -> Rel.newBuilder().setFilter(filter.setCommon(common)));
  }

  Draft project(Draft input, List<Assignment> assignments) {
    return project(
        input,
        mapAll(assignments, Assignment::column),
        on(input.fields()).write(mapAll(assignments, Assignment::value)));
  }

  Draft project(Draft input, List<Column> columns, List<Written> values) {
    if (columns.isEmpty()) {
      return input;
    }
    ProjectRel.Builder project =
        ProjectRel.newBuilder()
            .setInput(input.build())
            .addAllExpressions(mapAll(values, Written::message));
    List<Draft.Field> fields = new ArrayList<>(input.fields());
    for (int i = 0; i < columns.size(); i++) {
      fields.add(new Draft.Field(columns.get(i), values.get(i)));
    }
    return Draft.of(
        List.of(input), fields, common -> Rel.newBuilder().setProject(project.setCommon(common)));
  }

  /** The input with a field for each value: the one that it is, or else a new one at the end. */
  record Holding(Draft draft, List<Column> columns) {
    List<io.substrait.proto.Expression.FieldReference> references() {
      return mapAll(
          columns, column -> Draft.reference(Draft.positionOf(column, draft.fields()), 0));
    }

    Draft only() {
      return draft.keep(columns);
    }
  }

  Holding holding(Draft input, List<Written> values) {
    List<Column> columns = new ArrayList<>();
    List<Column> added = new ArrayList<>();
    List<Written> computed = new ArrayList<>();
    for (Written value : values) {
      io.substrait.proto.Expression.FieldReference reference = value.message().getSelection();
      if (reference.hasRootReference()) {
        columns.add(
            input
                .fields()
                .get(reference.getDirectReference().getStructField().getField())
                .column());
      } else {
        added.add(new Column("value", value.type()));
        computed.add(value);
        columns.add(Iterables.getLast(added));
      }
    }
    return new Holding(project(input, added, computed), columns);
  }

  Draft aggregate(Draft input, List<Column> keys, List<AggregateCall> calls) {
    ExpressionWriter writer = on(input.fields());
    AggregateRel.Builder aggregate = AggregateRel.newBuilder().setInput(input.build());
    AggregateRel.Grouping.Builder grouping = AggregateRel.Grouping.newBuilder();
    List<Draft.Field> fields = new ArrayList<>();
    for (Column key : keys) {
      Written value = writer.column(key);
      aggregate.addGroupingExpressions(value.message());
      grouping.addExpressionReferences(fields.size());
      fields.add(new Draft.Field(key, value));
    }
    aggregate.addGroupings(grouping);
    MeasureWriter measures = new MeasureWriter(writer);
    for (AggregateCall call : calls) {
      MeasureWriter.Measure measure = measures.measure(call);
      aggregate.addMeasures(measures.aggregate(call, measure));
      fields.add(new Draft.Field(call.column(), measure.type(), measure.nullable()));
    }
    return Draft.of(
            List.of(input),
            fields,
            common -> Rel.newBuilder().setAggregate(aggregate.setCommon(common)))
        .repeatableIf(
            calls.stream()
                .noneMatch(call -> call.function().has(AggregateFunction.Trait.ORDER_SENSITIVE)));
  }

  Draft window(Draft input, List<Column> partition, List<SortKey> order, List<WindowCall> calls) {
    MeasureWriter measures = new MeasureWriter(on(input.fields()));
    return project(
            input,
            mapAll(calls, WindowCall::column),
            mapAll(calls, call -> measures.window(call, partition, order)))
        .repeatableIf(calls.stream().allMatch(RelationWriter::isBlindToTies));
  }

  private static boolean isBlindToTies(WindowCall call) {
    return call.function() instanceof AggregateFunction aggregate
        ? call.frame().unit() == Frame.Unit.RANGE
            && !aggregate.has(AggregateFunction.Trait.ORDER_SENSITIVE)
        : BLIND_TO_TIES.contains(call.function().name());
  }

  Draft sort(Draft input, List<SortKey> keys) {
    if (keys.isEmpty()) {
      return input;
    }
    SortRel.Builder sort =
        SortRel.newBuilder().setInput(input.build()).addAllSorts(on(input.fields()).order(keys));
    return Draft.of(
        List.of(input), input.fields(), common -> Rel.newBuilder().setSort(sort.setCommon(common)));
  }

  @SuppressWarnings(
      "deprecation") // Substrait's own Java library reads the newer fields as LIMIT 0.
  Draft fetch(Draft input, long offset, long limit) {
    if (offset == 0 && limit == Sort.NO_LIMIT) {
      return input;
    }
    FetchRel.Builder fetch =
        FetchRel.newBuilder()
            .setInput(input.build())
            .setOffset(offset)
            .setCount(limit == Sort.NO_LIMIT ? -1 : limit);
    return Draft.of(
            List.of(input),
            input.fields(),
            common -> Rel.newBuilder().setFetch(fetch.setCommon(common)))
        .repeatableIf(false);
  }

  Draft combine(
      SetRel.SetOp operation,
      List<Draft> inputs,
      List<? extends List<Column>> sources,
      List<Column> outputs) {
    List<List<Written>> values =
        IntStream.range(0, inputs.size())
            .mapToObj(i -> on(inputs.get(i).fields()).write(sources.get(i)))
            .toList();
    List<Draft.Field> fields = new ArrayList<>();
    for (Column output : outputs) {
      extensions.uses(output.type());
      List<Written> column = mapAll(values, row -> row.get(fields.size()));
      fields.add(
          new Draft.Field(
              output, Written.commonType(column, output.type()), Written.anyNullable(column)));
    }
    List<Draft> converted = new ArrayList<>();
    for (List<Written> row : values) {
      converted.add(
          holding(
                  inputs.get(converted.size()),
                  IntStream.range(0, row.size())
                      .mapToObj(i -> row.get(i).as(fields.get(i).type()))
                      .toList())
              .only());
    }
    if (converted.size() == 1) {
      Draft only = converted.get(0).rename(converted.get(0).columns(), outputs);
      return operation == SetRel.SetOp.SET_OP_UNION_ALL
          ? only
          : aggregate(only, outputs, List.of());
    }
    SetRel.Builder set =
        SetRel.newBuilder().setOp(operation).addAllInputs(mapAll(converted, Draft::build));
    return Draft.of(converted, fields, common -> Rel.newBuilder().setSet(set.setCommon(common)));
  }
}
