package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.ConsistentPartitionWindowRel;
import io.substrait.proto.ExchangeRel;
import io.substrait.proto.Expression;
import io.substrait.proto.FetchRel;
import io.substrait.proto.FilterRel;
import io.substrait.proto.ProjectRel;
import io.substrait.proto.ReadRel;
import io.substrait.proto.ReferenceRel;
import io.substrait.proto.Rel;
import io.substrait.proto.SetRel;
import io.substrait.proto.SortRel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the relations of one query or subquery through the plan builder. */
@SuppressWarnings("deprecation") // Producers still write the older limits and rows.
final class RelationReader {

  private final PlanReader plan;
  private final PlanBuilder builder;
  private final @Nullable ExpressionReader enclosing;

  RelationReader(PlanReader plan, PlanBuilder builder, @Nullable ExpressionReader enclosing) {
    this.plan = plan;
    this.builder = builder;
    this.enclosing = enclosing;
  }

  /** Reads a relation, whose path in the plan an error in it names. */
  Input read(Rel rel, Supplier<String> parent) {
    Supplier<String> place =
        () ->
            parent.get()
                + "."
                + Rel.getDescriptor()
                    .findFieldByNumber(rel.getRelTypeCase().getNumber())
                    .getJsonName();
    try {
      return switch (rel.getRelTypeCase()) {
        case READ -> scan(rel.getRead(), place);
        case FILTER -> filter(rel.getFilter(), place);
        case PROJECT -> project(rel.getProject(), place);
        case WINDOW -> project(asProjection(rel.getWindow()), place);
        case AGGREGATE -> new GroupingReader(this, rel.getAggregate(), place).read();
        case SORT -> sort(rel.getSort(), place);
        case FETCH -> fetch(rel.getFetch(), place);
        case SET -> combine(rel.getSet(), place);
        case CROSS, JOIN, HASH_JOIN, MERGE_JOIN, NESTED_LOOP_JOIN ->
            new JoinReader(this, place).read(rel);
        case EXCHANGE -> exchange(rel.getExchange(), place);
        case REFERENCE -> reference(rel.getReference());
        default -> throw PlanReader.refusal("relation", rel.getRelTypeCase()).at(parent.get());
      };
    } catch (InvalidInputException e) {
      throw e.place().isPresent() ? e : e.at(place.get());
    }
  }

  Input read(Rel rel, Supplier<String> parent, String field) {
    return read(rel, () -> parent.get() + "." + field);
  }

  ExpressionReader expressions(List<Value> fields, Supplier<String> place) {
    return new ExpressionReader(plan, fields, enclosing, place);
  }

  PlanReader plan() {
    return plan;
  }

  private Input scan(ReadRel read, Supplier<String> place) {
    List<Type.Field> schema =
        NestedTypes.named(
            mapAll(read.getBaseSchema().getStruct().getTypesList(), plan.types()::stored),
            read.getBaseSchema().getNamesList(),
            "the schema",
            "types");
    List<String> names = mapAll(schema, Type.Field::name);
    List<Type> types = mapAll(schema, Type.Field::type);
    Input input =
        switch (read.getReadTypeCase()) {
          case NAMED_TABLE -> table(read, names, types);
          case VIRTUAL_TABLE -> rows(read.getVirtualTable(), names, types, place);
          default -> throw PlanReader.refusal("table", read.getReadTypeCase());
        };
    if (read.hasFilter()) {
      input = input.where(expressions(input.fields(), place).term(read.getFilter()));
    }
    List<Value> fields = input.fields();
    return new Input(
            input.relation(),
            !read.hasProjection()
                ? fields
                : mapAll(
                    read.getProjection().getSelect().getStructItemsList(),
                    item -> {
                      if (item.hasChild()) {
                        throw new UnsupportedQueryException("a projection of part of a field");
                      }
                      return PlanReader.item(fields, item.getField(), "field");
                    }))
        .emit(read.getCommon());
  }

  /** Columns are found by name, so a plan may list only some, and in any order. */
  private Input table(ReadRel read, List<String> names, List<Type> types) {
    String name = String.join(".", read.getNamedTable().getNamesList());
    String alias = read.getCommon().getHint().getAlias();
    Relation table =
        builder.scan(
            name,
            alias.isEmpty() ? builder.catalog().table(name).map(Table::name).orElse(name) : alias);
    Map<String, Column> columns = new LinkedHashMap<>();
    table
        .build()
        .outputs()
        .forEach(output -> columns.putIfAbsent(Names.fold(output.name()), output.column()));
    List<Value> fields = new ArrayList<>();
    for (String wanted : names) {
      Column column = columns.get(Names.fold(wanted));
      if (column == null) {
        throw new UnknownNameException("column", wanted, table.columnNames());
      }
      fields.add(stored(column, types.get(fields.size())));
    }
    return new Input(table, fields);
  }

  /** A column under the plan's type for it, which may be wider than the table's. */
  private static Value stored(Column column, Type declared) {
    Type actual = column.type();
    Term term = Terms.resolved(column);
    if (actual.isText() && declared.isText()) {
      return new Value(term, new Type(declared.kind(), actual.precision(), 0), term, false);
    }
    if (standsFor(declared, actual)) {
      return new Value(term, actual);
    }
    if (declared.contains(Type.TIMESTAMPTZ::equals)
        || !actual.commonWith(declared).equals(Optional.of(declared.unlimited()))) {
      throw new TypeMismatchException(
          "the plan reads \"" + column.name() + "\" as " + declared + ", but it is " + actual);
    }
    return new Value(term.cast(declared.unlimited()), declared);
  }

  /** Whether a column of the actual type needs no conversion to be read as declared. */
  private static boolean standsFor(Type declared, Type actual) {
    if (declared.kind() == Type.Kind.OPAQUE || actual.kind() == Type.Kind.OPAQUE) {
      // One side has no better name for the type, and the column is carried as the table has it.
      return Stream.of(declared, actual)
          .noneMatch(
              type ->
                  type.isNumber()
                      || type.isText()
                      || type.isDateOrTimestamp()
                      || type.equals(Type.BOOLEAN));
    }
    if (declared.kind() != actual.kind()) {
      return (declared.isInteger() && actual.isInteger())
          || (declared.isText() && actual.isText())
          || (declared.equals(Type.REAL) && actual.equals(Type.DOUBLE));
    }
    List<Type.Field> parts = declared.fields();
    return declared.labels().equals(actual.labels())
        && parts.size() == actual.fields().size()
        && IntStream.range(0, parts.size())
            .allMatch(
                i ->
                    Names.fold(parts.get(i).name())
                            .equals(Names.fold(actual.fields().get(i).name()))
                        && standsFor(parts.get(i).type(), NestedTypes.part(actual, i)));
  }

  private Input rows(
      ReadRel.VirtualTable table, List<String> names, List<Type> types, Supplier<String> place) {
    ExpressionReader reader = expressions(List.of(), place);
    List<List<Value>> rows =
        concat(
            mapAll(table.getValuesList(), row -> mapAll(row.getFieldsList(), plan::literal)),
            mapAll(table.getExpressionsList(), row -> reader.read(row.getFieldsList())));
    return Input.holding(
        builder.values(names, types, mapAll(rows, Value::terms)),
        mapAll(types, type -> new Value(Terms.of(null), type)));
  }

  private Input filter(FilterRel filter, Supplier<String> place) {
    Input input = read(filter.getInput(), place, "input");
    return input
        .where(expressions(input.fields(), place).term(filter.getCondition()))
        .emit(filter.getCommon());
  }

  private Input project(ProjectRel project, Supplier<String> place) {
    Input input = read(project.getInput(), place, "input");
    List<Value> computed = expressions(input.fields(), place).read(project.getExpressionsList());
    return input.select(Input.emitted(concat(input.fields(), computed), project.getCommon()));
  }

  private static ProjectRel asProjection(ConsistentPartitionWindowRel window) {
    ProjectRel.Builder project =
        ProjectRel.newBuilder().setCommon(window.getCommon()).setInput(window.getInput());
    for (ConsistentPartitionWindowRel.WindowRelFunction call : window.getWindowFunctionsList()) {
      project
          .addExpressionsBuilder()
          .getWindowFunctionBuilder()
          .setFunctionReference(call.getFunctionReference())
          .addAllArguments(call.getArgumentsList())
          .addAllOptions(call.getOptionsList())
          .setOutputType(call.getOutputType())
          .setPhaseValue(call.getPhaseValue())
          .setInvocationValue(call.getInvocationValue())
          .setBoundsTypeValue(call.getBoundsTypeValue())
          .setLowerBound(call.getLowerBound())
          .setUpperBound(call.getUpperBound())
          .addAllPartitions(window.getPartitionExpressionsList())
          .addAllSorts(window.getSortsList());
    }
    return project.build();
  }

  private Input sort(SortRel sort, Supplier<String> place) {
    Input input = read(sort.getInput(), place, "input");
    List<Order> order = expressions(input.fields(), place).order(sort.getSortsList());
    List<Value> emitted = Input.emitted(input.fields(), sort.getCommon());
    return Input.holding(
        input.relation().select(Select.of(Value.terms(emitted)).orderBy(order)), emitted);
  }

  private Input fetch(FetchRel fetch, Supplier<String> place) {
    Input input = read(fetch.getInput(), place, "input");
    long offset =
        fetch.hasOffsetExpr() ? amount(fetch.getOffsetExpr(), 0, place) : fetch.getOffset();
    long count =
        fetch.hasCountExpr()
            ? amount(fetch.getCountExpr(), Sort.NO_LIMIT, place)
            : !fetch.hasCount() || fetch.getCount() == -1 ? Sort.NO_LIMIT : fetch.getCount();
    return new Input(input.relation().limit(count, offset), input.fields()).emit(fetch.getCommon());
  }

  private long amount(Expression expression, long ifNull, Supplier<String> place) {
    Literal amount =
        expressions(List.of(), place)
            .term(expression)
            .constant()
            .filter(literal -> literal.type().isInteger())
            .orElseThrow(
                () ->
                    new UnsupportedQueryException(
                        "a limit or an offset that is not a constant integer"));
    return amount.value() instanceof Long rows ? rows : ifNull;
  }

  private Input combine(SetRel set, Supplier<String> place) {
    if (set.getInputsCount() < 2) {
      throw new InvalidQueryException("a set operation needs two inputs");
    }
    List<Input> inputs =
        IntStream.range(0, set.getInputsCount())
            .mapToObj(i -> read(set.getInputs(i), place, "inputs[" + i + "]"))
            .toList();
    List<Relation> all = mapAll(inputs, Input::selected);
    Relation first = all.get(0);
    List<Relation> others = all.subList(1, all.size());
    Relation combined =
        switch (set.getOp()) {
          case SET_OP_UNION_ALL -> first.combine(SetOperation.Kind.UNION, true, others);
          case SET_OP_UNION_DISTINCT -> first.combine(SetOperation.Kind.UNION, false, others);
          case SET_OP_MINUS_PRIMARY -> fold(all, Relation::except);
          case SET_OP_MINUS_PRIMARY_ALL -> fold(all, Relation::exceptAll);
          case SET_OP_INTERSECTION_MULTISET -> fold(all, Relation::intersect);
          case SET_OP_INTERSECTION_MULTISET_ALL -> fold(all, Relation::intersectAll);
          case SET_OP_INTERSECTION_PRIMARY -> first.intersect(fold(others, Relation::unionAll));
          default -> throw PlanReader.refusal("set operation", set.getOp());
        };
    return Input.holding(
            combined,
            IntStream.range(0, inputs.get(0).fields().size())
                .mapToObj(
                    i ->
                        Conversions.oneOf(
                            Terms.of(null), mapAll(inputs, input -> input.fields().get(i))))
                .toList())
        .emit(set.getCommon());
  }

  private static Relation fold(List<Relation> relations, BinaryOperator<Relation> operation) {
    return relations.stream().reduce(operation).orElseThrow();
  }

  /** An exchange moves rows and changes none, unless it picks several buckets for each. */
  private Input exchange(ExchangeRel exchange, Supplier<String> place) {
    if (exchange.hasMultiTarget()) {
      throw PlanReader.refusal("exchange", exchange.getExchangeKindCase());
    }
    return read(exchange.getInput(), place, "input").emit(exchange.getCommon());
  }

  private Input reference(ReferenceRel reference) {
    Input shared = plan.relation(reference.getSubtreeOrdinal());
    return Input.holding(
        builder.read(shared.selected(), "relation_" + reference.getSubtreeOrdinal()),
        shared.fields());
  }
}
