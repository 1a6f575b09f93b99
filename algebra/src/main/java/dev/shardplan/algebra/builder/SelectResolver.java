package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Generate;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a {@link Select} into operators: grouping, HAVING, windows, the select list, DISTINCT. */
final class SelectResolver {
  /** An item of the select list, with {@code *} spelt out. */
  private record Item(Term term, @Nullable String qualifier) {}

  private static final int FEWEST_INDEXED = 64;

  private final Relation input;
  private final Select select;
  private final Grouping grouping;
  private final List<Item> items = new ArrayList<>();

  /** The items that GROUP BY named, and so were resolved as keys. */
  private final Map<Item, Expression> keyItems = new IdentityHashMap<>();

  /**
   * The positions of the items by their folded names and their terms; filled only for a long list.
   */
  private final Map<Object, List<Integer>> positions = new HashMap<>();

  private SelectResolver(Relation input, Select select) {
    this.input = input;
    this.select = select;
    this.grouping = new Grouping(input);
  }

  static Relation resolve(Relation input, Select select) {
    boolean hasSets = select.groupingSets().size() > 1;
    return new SelectResolver(hasSets ? withOwnColumns(input) : input, select).resolve();
  }

  /** Two names of one column are two keys, since a grouping set may leave out either. */
  private static Relation withOwnColumns(Relation input) {
    Set<Column> seen = new HashSet<>();
    List<Assignment> copies = new ArrayList<>();
    List<Scope.Field> fields = new ArrayList<>();
    for (Scope.Field field : input.scope().fields()) {
      if (field.needsQualifier() || seen.add(field.column())) {
        fields.add(field);
      } else {
        Assignment copy = Assignment.of(field.name(), field.column());
        copies.add(copy);
        fields.add(field.with(copy.column()));
      }
    }
    return new Relation(input.builder(), Project.of(input.node(), copies), Scope.of(fields));
  }

  private Relation resolve() {
    for (Term item : select.items()) {
      expand(item);
      Limits.COLUMNS.check(items.size());
    }
    Map<Term, Column> keys = new IdentityHashMap<>();
    List<ImmutableSet<Column>> sets =
        mapAll(
            select.groupingSets(),
            set -> ImmutableSet.copyOf(mapAll(set, term -> keys.computeIfAbsent(term, this::key))));
    grouping.addSets(select.distinctSets() ? ImmutableSet.copyOf(sets) : sets);
    Binding having = new Binding(input.builder(), input.scope(), "HAVING", grouping);
    Expression condition =
        select.having() == null ? Literal.TRUE : select.having().resolveCondition(having);
    Binding list = new Binding(input.builder(), input.scope(), "the select list", grouping);
    list.allowWindows();
    List<Expression> values =
        mapAll(
            items,
            item -> keyItems.containsKey(item) ? keyItems.get(item) : item.term.resolve(list));
    List<Column> columns =
        IntStream.range(0, items.size())
            .mapToObj(i -> list.column(items.get(i).term.name(), values.get(i)))
            .toList();
    List<SortKey> order = sortKeys(select.order(), list, columns);
    List<SortKey> distinctOn =
        sortKeys(mapAll(select.distinctOn(), Term::ascending), list, columns);

    boolean groups = grouping.isNeeded() || select.having() != null;
    LogicalNode node = input.node();
    if (groups) {
      grouping.close();
      having.steps().replaceAll(grouping::regroup);
      list.steps().replaceAll(grouping::regroup);
      Mapping above = grouping.mapping();
      List<Column> ungrouped = columns;
      columns =
          IntStream.range(0, items.size())
              .mapToObj(i -> items.get(i).term.locating(() -> above.column(ungrouped.get(i))))
              .toList();
      order = above.order(order);
      distinctOn = above.order(distinctOn);
      Expression regrouped = above.expression(condition);
      node = having.steps().filter(grouping.build(), regrouped);
    }
    if (!distinctOn.isEmpty() && Iterables.any(list.steps().list(), Generate.class::isInstance)) {
      throw new UnsupportedQueryException(
          "a table function in the select list of a DISTINCT ON (call it in FROM)");
    }
    node = list.steps().applyTo(node);
    if (!distinctOn.isEmpty()) {
      node = firstOfEach(node, SortKey.columnsOf(distinctOn), order);
    }
    if (select.isDistinct()) {
      if (!ImmutableSet.copyOf(columns).containsAll(SortKey.columnsOf(order))) {
        throw new InvalidQueryException(
            "with SELECT DISTINCT, ORDER BY can use only what is selected");
      }
      node = Aggregate.distinct(node, columns);
    }
    List<Scope.Field> fields = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      fields.add(new Scope.Field(items.get(i).qualifier, items.get(i).term.name(), columns.get(i)));
    }
    boolean keepsOrder = order.isEmpty() && !groups && !select.isDistinct();
    return new Relation(
        input.builder(), node, Scope.of(fields), keepsOrder ? input.order() : order);
  }

  static LogicalNode firstOfEach(LogicalNode node, List<Column> keys, List<SortKey> order) {
    Set<Column> distinct = ImmutableSet.copyOf(keys);
    if (!ImmutableSet.copyOf(SortKey.columnsOf(order)).stream()
        .limit(distinct.size())
        .allMatch(distinct::contains)) {
      throw new InvalidQueryException("ORDER BY must start with the expressions of DISTINCT ON");
    }
    Column number = new Column("row_number", Type.BIGINT);
    return Filter.of(
        Window.numbering(node, keys, order, number),
        List.of(Comparison.equal(number, Literal.of(1))));
  }

  private void expand(Term term) {
    if (term.form() instanceof Term.Star star) {
      for (Scope.Field field : term.locating(() -> input.scope().expand(star.qualifier()))) {
        items.add(
            new Item(new Term(field.name(), null, binding -> field.column()), field.qualifier()));
      }
    } else if (term.form() instanceof Term.Labelled labelled) {
      items.add(new Item(term, labelled.qualifier()));
    } else {
      Scope.Field field =
          term.form() instanceof Term.Named named
              ? term.locating(() -> input.scope().find(named.qualifier(), named.name()))
              : null;
      items.add(new Item(term, field == null ? null : field.qualifier()));
    }
  }

  /** A name in GROUP BY is an input column if there is one, and else an item's alias. */
  private Column key(Term term) {
    boolean isInputColumn =
        term.form() instanceof Term.Named named
            && term.locating(() -> input.scope().find(named.qualifier(), named.name()) != null);
    List<Integer> named = isInputColumn ? ImmutableList.of() : itemsNamedBy(term);
    if (named.isEmpty()) {
      return grouping.key(term.name(), grouping.rows().resolveKey(term));
    }
    Item item = items.get(named.get(0));
    return grouping.key(
        item.term.name(),
        keyItems.computeIfAbsent(item, unused -> grouping.rows().resolveKey(item.term)));
  }

  /** A name in ORDER BY is an item's alias if there is one, and else an input column. */
  private List<SortKey> sortKeys(List<Order> keys, Binding list, List<Column> columns) {
    if (keys.isEmpty()) {
      return ImmutableList.of();
    }
    Map<String, Expression> aliases = new HashMap<>();
    for (int i = 0; i < items.size(); i++) {
      aliases.putIfAbsent(Names.fold(items.get(i).term.name()), columns.get(i));
    }
    list.allowAliases(aliases);
    return mapAll(
        keys,
        key -> {
          Set<Column> named = ImmutableSet.copyOf(mapAll(itemsNamedBy(key.term()), columns::get));
          return key.term()
              .locating(
                  () -> {
                    if (named.size() > 1) {
                      throw new InvalidQueryException(
                          "ORDER BY \"" + key.term().name() + "\" is ambiguous");
                    }
                    return list.sortKey(
                        key, named.isEmpty() ? key.term().resolve(list) : named.iterator().next());
                  });
        });
  }

  private List<Integer> itemsNamedBy(Term term) {
    if (term.form() instanceof Term.Position position) {
      return term.locating(
          () -> {
            if (position.number() < 1 || position.number() > items.size()) {
              throw new InvalidQueryException(
                  "the select list has no position " + position.number());
            }
            return ImmutableList.of(position.number() - 1);
          });
    }
    String name =
        term.form() instanceof Term.Named named && named.qualifier() == null ? named.name() : null;
    List<Integer> found = new ArrayList<>(1);
    for (int i : candidates(name == null ? term : Names.fold(name))) {
      if (items.get(i).term == term
          || (name != null && Names.same(name, items.get(i).term.name()))) {
        found.add(i);
      }
    }
    if (name != null
        && !found.isEmpty()
        && term.form() instanceof Term.Named named
        && named.heedsCase()) {
      List<Integer> alike = keepIf(found, i -> items.get(i).term.name().equals(name));
      if (!alike.isEmpty() || term.locating(() -> input.scope().find(null, name) != null)) {
        return alike;
      }
    }
    return ImmutableList.copyOf(found);
  }

  /** The positions of at least the items that have a folded name, or a term. */
  private List<Integer> candidates(Object nameOrTerm) {
    if (items.size() < FEWEST_INDEXED) {
      return IntStream.range(0, items.size()).boxed().toList();
    }
    if (positions.isEmpty()) {
      for (int i = 0; i < items.size(); i++) {
        Term term = items.get(i).term;
        for (Object key : List.of(Names.fold(term.name()), term)) {
          positions.computeIfAbsent(key, unused -> new ArrayList<>()).add(i);
        }
      }
    }
    return positions.getOrDefault(nameOrTerm, List.of());
  }
}
