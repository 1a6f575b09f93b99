package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.UniqueNames;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import io.substrait.proto.Plan;
import io.substrait.proto.PlanRel;
import io.substrait.proto.SimpleExtensionDeclaration;
import io.substrait.proto.SimpleExtensionURN;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole plan, and holds what its relations refer to: functions, parameters and each other.
 */
final class PlanReader {
  private static final Pattern STANDARD =
      Pattern.compile(
          "extension:(io\\.substrait|dev\\.shardplan):.*|.*/extensions/|unknown|(.*/)?functions_(aggregate_\\w+|arithmetic\\w*|boolean|comparison|datetime|logarithmic|rounding\\w*|string)\\.yaml");

  /**
   * A declared function.
   *
   * @param name without its signature
   * @param foreignExtension its extension, or null if that is a standard one
   */
  record Declared(String name, @Nullable String foreignExtension) {}

  private final Plan plan;
  private final PlanBuilder builder;
  private final TypeReader types;
  private final Map<Integer, Declared> functions = new HashMap<>();
  private final Map<Integer, Input> referenced = new HashMap<>();
  private final Set<Integer> open = new HashSet<>();
  private final UniqueNames aliases = new UniqueNames();

  PlanReader(Plan plan, Catalog catalog) {
    this.plan = plan;
    this.builder = PlanBuilder.over(catalog);
    this.types = new TypeReader(plan);
    Map<Integer, String> foreign = new HashMap<>();
    for (SimpleExtensionURN extension : plan.getExtensionUrnsList()) {
      if (!STANDARD.matcher(extension.getUrn()).matches()) {
        foreign.put(extension.getExtensionUrnAnchor(), extension.getUrn());
      }
    }
    for (SimpleExtensionDeclaration declaration : plan.getExtensionsList()) {
      SimpleExtensionDeclaration.ExtensionFunction function = declaration.getExtensionFunction();
      Declared declared =
          new Declared(
              Names.fold(function.getName().split(":", 2)[0]),
              foreign.get(function.getExtensionUrnReference()));
      if (declaration.hasExtensionFunction()
          && functions.put(function.getFunctionAnchor(), declared) != null) {
        throw new InvalidQueryException(
            "two functions have the anchor " + function.getFunctionAnchor());
      }
    }
  }

  LogicalPlan query() {
    List<PlanRel> relations = plan.getRelationsList();
    List<PlanRel> roots = relations.size() == 1 ? relations : keepIf(relations, PlanRel::hasRoot);
    if (roots.size() != 1) {
      throw new InvalidQueryException(
          "expected a Substrait plan with one root relation, but found " + roots.size());
    }
    PlanRel root = roots.get(0);
    Input result = relation(relations.indexOf(root));
    List<String> names = root.getRoot().getNamesList();
    if (names.isEmpty()) {
      return result.selected().build();
    }
    return named(result, names).build();
  }

  /** The result under the root's names, which include those inside its structs. */
  private static Relation named(Input result, List<String> names) {
    Relation selected = result.selected();
    List<Column> columns = mapAll(selected.build().outputs(), LogicalPlan.Output::column);
    List<Type.Field> fields =
        NestedTypes.named(mapAll(columns, Column::type), names, "the root", "fields");
    List<Term> renamed = new ArrayList<>();
    for (Column column : columns) {
      Type type = fields.get(renamed.size()).type();
      Term term = Terms.resolved(column);
      renamed.add(
          type.equals(column.type()) ? term : term.cast(NestedTypes.withoutNames(type)).cast(type));
    }
    boolean hasStructs = names.size() > columns.size();
    return (hasStructs ? selected.select(Select.of(renamed)) : selected)
        .as("result", mapAll(fields, Type.Field::name));
  }

  TypeReader types() {
    return types;
  }

  Value literal(Expression.Literal literal) {
    return new LiteralReader(types).read(literal);
  }

  /** One of the plan's top-level relations, which is read only once however many refer to it. */
  Input relation(int ordinal) {
    Input known = referenced.get(ordinal);
    if (known == null) {
      PlanRel relation = item(plan.getRelationsList(), ordinal, "relation");
      if (!open.add(ordinal)) {
        throw new InvalidQueryException("relation " + ordinal + " refers to itself");
      }
      known =
          new RelationReader(this, builder, null)
              .read(
                  relation.hasRoot() ? relation.getRoot().getInput() : relation.getRel(),
                  () -> "$.relations[" + ordinal + (relation.hasRoot() ? "].root.input" : "].rel"));
      referenced.put(ordinal, known);
    }
    return known;
  }

  Declared function(int anchor) {
    Declared function = functions.get(anchor);
    if (function == null) {
      throw new InvalidQueryException("no function has the anchor " + anchor);
    }
    return function;
  }

  /** The catalog's own function that a function of a foreign extension stands for. */
  String usersFunction(Declared function) {
    if (!builder.catalog().functions().names().contains(function.name())
        || Functions.standard().names().contains(function.name())) {
      throw new UnsupportedQueryException(
          "the function \"" + function.name() + "\" of " + function.foreignExtension());
    }
    return function.name();
  }

  Expression.Literal parameter(int anchor) {
    return plan.getParameterBindingsList().stream()
        .filter(binding -> binding.getParameterAnchor() == anchor)
        .findFirst()
        .orElseThrow(() -> new InvalidQueryException("the parameter " + anchor + " has no value"))
        .getValue();
  }

  /** An alias that no other relation of this plan has. */
  String alias(String wanted) {
    return aliases.claim(wanted);
  }

  /** The item at an index that the plan gives. */
  static <T> T item(List<T> items, int index, String what) {
    if (index < 0 || index >= items.size()) {
      throw new InvalidQueryException(
          "there is no " + what + " " + index + " among " + items.size());
    }
    return items.get(index);
  }

  /** The refusal of one of protobuf's cases or constants, such as {@code LOCAL_FILES}. */
  static InvalidQueryException refusal(String what, Enum<?> kind) {
    return kind.name().endsWith("_NOT_SET")
        ? new InvalidQueryException("the " + what + " is missing")
        : new UnsupportedQueryException("the " + what + " \"" + Names.fold(kind.name()) + "\"");
  }
}
