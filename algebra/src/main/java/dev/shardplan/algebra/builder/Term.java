package dev.shardplan.algebra.builder;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose names are not yet resolved; {@link Terms} makes them. Wherever a method takes
 * an {@code Object}, that is another term or a constant.
 */
public final class Term implements Operand {
  /** What a term is, where that decides its meaning in a select list, a key or a write. */
  sealed interface Form {}

  /** With {@code heedsCase}, a name that is spelt alike goes before a nearer one that is not. */
  record Named(@Nullable String qualifier, String name, boolean heedsCase) implements Form {}

  record Star(@Nullable String qualifier) implements Form {}

  record Position(int number) implements Form {}

  record Default() implements Form {}

  record Labelled(@Nullable String qualifier) implements Form {}

  static final String UNNAMED = "?column?";

  private final Function<Binding, Expression> resolver;
  private final String name;
  private final @Nullable Form form;
  private final @Nullable Supplier<String> place;

  Term(String name, @Nullable Form form, Function<Binding, Expression> resolver) {
    this(name, form, resolver, null);
  }

  Term(Function<Binding, Expression> resolver) {
    this(UNNAMED, null, resolver);
  }

  private Term(
      String name,
      @Nullable Form form,
      Function<Binding, Expression> resolver,
      @Nullable Supplier<String> place) {
    this.name = name;
    this.form = form;
    this.resolver = resolver;
    this.place = place;
  }

  @Override
  public Term term() {
    return this;
  }

  /** This term under a name, for the column that it becomes. */
  public Term as(String alias) {
    return new Term(alias, form instanceof Star ? form : null, resolver, place);
  }

  /** This term with the place in some source text that an error in it should name. */
  public Term at(Supplier<String> where) {
    return new Term(name, form, resolver, where);
  }

  /** This term, with the places of its errors put inside a larger one. */
  public Term within(Supplier<String> outer) {
    return new Term(
        name,
        form,
        binding -> {
          try {
            return resolve(binding);
          } catch (InvalidInputException e) {
            throw e.inside(outer.get());
          }
        },
        outer);
  }

  public Term compare(Comparator comparator, @Nullable Object other) {
    return new Term(
        binding -> Typing.compare(comparator, resolve(binding), Terms.of(other).resolve(binding)));
  }

  public Term eq(@Nullable Object other) {
    return compare(Comparator.EQ, other);
  }

  public Term neq(@Nullable Object other) {
    return compare(Comparator.NEQ, other);
  }

  public Term lt(Object other) {
    return compare(Comparator.LT, other);
  }

  public Term lte(Object other) {
    return compare(Comparator.LTE, other);
  }

  public Term gt(Object other) {
    return compare(Comparator.GT, other);
  }

  public Term gte(Object other) {
    return compare(Comparator.GTE, other);
  }

  public Term isDistinctFrom(@Nullable Object other) {
    return compare(Comparator.DISTINCT, other);
  }

  public Term isNotDistinctFrom(@Nullable Object other) {
    return compare(Comparator.NOT_DISTINCT, other);
  }

  public Term isNull() {
    return new Term(binding -> new IsNull(resolve(binding)));
  }

  public Term isNotNull() {
    return Terms.not(isNull());
  }

  public Term between(Object low, Object high) {
    return once(value -> Terms.and(value.gte(low), value.lte(high)));
  }

  public Term in(Object... items) {
    return in(Arrays.asList(items));
  }

  public Term in(Collection<? extends @Nullable Object> items) {
    List<Term> terms = Terms.all(items);
    return once(
        value -> new Term(binding -> Typing.in(value.resolve(binding), binding.resolve(terms))));
  }

  /** Whether this equals some row of a subquery with one column. */
  public Term in(Terms.Subquery subquery) {
    return Terms.any(ImmutableList.of(this), Comparator.EQ, subquery);
  }

  /** Whether this equals some element of an array. One of constants is the same as a list. */
  public Term inArray(Term array) {
    return once(
        value ->
            new Term(
                binding -> ArrayTerms.in(value.resolve(binding), array.resolve(binding), binding)));
  }

  public Term like(Object pattern) {
    return new Term(binding -> Typing.like(resolve(binding), Terms.of(pattern).resolve(binding)));
  }

  public Term and(Term other) {
    return Terms.and(this, other);
  }

  public Term or(Term other) {
    return Terms.or(this, other);
  }

  public Term plus(Object other) {
    return Terms.call("+", this, other);
  }

  public Term minus(Object other) {
    return Terms.call("-", this, other);
  }

  public Term times(Object other) {
    return Terms.call("*", this, other);
  }

  public Term dividedBy(Object other) {
    return Terms.call("/", this, other);
  }

  public Term cast(Type type) {
    return new Term(
        name.equals(UNNAMED) ? Names.of(type.kind()) : name,
        null,
        binding -> Typing.cast(resolve(binding), type.inZone(binding.catalog().timeZone())));
  }

  /** A cast to the type of a SQL name, which may be that of an enum in the catalog. */
  public Term cast(String typeName) {
    try {
      return cast(Type.parse(typeName));
    } catch (UnknownNameException notBuiltIn) {
      return new Term(
          name.equals(UNNAMED) ? typeName : name,
          null,
          binding -> cast(Type.parse(typeName, binding.catalog()::type)).resolveUncounted(binding));
    }
  }

  /** A term that uses this one's value several times, yet evaluates it once. */
  public Term once(UnaryOperator<Term> use) {
    return new Term(
        binding -> {
          Expression written = resolve(binding);
          Expression value = written.isVolatile() ? binding.column(UNNAMED, written) : written;
          Expression whole = use.apply(new Term(unused -> value)).resolve(binding);
          // Later passes see a copy of the value wherever it is used.
          binding.effort().spend(value.operands().isEmpty() ? 0 : whole.size());
          return whole;
        });
  }

  /** The value of a term that is made of constants and standard functions alone. */
  public Optional<Literal> constant() {
    return Evaluator.constant(PlanBuilder.over(Catalog.EMPTY).resolve(this));
  }

  /** Smallest first, NULLs last. */
  public Order ascending() {
    return new Order(this, false, false);
  }

  /** Largest first, NULLs first. */
  public Order descending() {
    return new Order(this, true, true);
  }

  /** This term as the column {@code qualifier.alias}. */
  Term as(@Nullable String qualifier, String alias) {
    return new Term(alias, new Labelled(qualifier), resolver, place);
  }

  /**
   * This term under its name, with a check or a conversion of what it resolves to. That adds no
   * level to the expression.
   */
  public Term map(UnaryOperator<Expression> change) {
    return new Term(name, null, binding -> change.apply(resolveUncounted(binding)), place);
  }

  /** That of the column which this term becomes. */
  public String name() {
    return name;
  }

  @Nullable Form form() {
    return form;
  }

  Expression resolve(Binding binding) {
    try {
      binding.effort().enterTerm();
      try {
        return resolveUncounted(binding);
      } finally {
        binding.effort().leaveTerm();
      }
    } catch (InvalidInputException e) {
      throw located(e);
    }
  }

  private Expression resolveUncounted(Binding binding) {
    return Typing.inZone(resolver.apply(binding), binding.catalog().timeZone());
  }

  /** Does something on this term's behalf, so that an error names its place. */
  <T> T locating(Supplier<T> action) {
    try {
      return action.get();
    } catch (InvalidInputException e) {
      throw located(e);
    }
  }

  Expression resolveCondition(Binding binding) {
    Expression resolved = resolve(binding);
    return locating(() -> Typing.condition(resolved));
  }

  private InvalidInputException located(InvalidInputException error) {
    return place == null ? error : error.at(place.get());
  }
}
