package dev.shardplan.algebra.expression;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A function of one row's values. Unless declared otherwise it is strict (NULL in, NULL out), gives
 * the same result for the same arguments, and is assumed able to fail.
 */
public final class ScalarFunction implements FunctionDefinition {
  /** Computes the result, in the class of the result type's kind. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object apply(Arguments arguments);
  }

  private final String name;
  private final Signature signature;
  private final Body body;
  private @Nullable Object handle;
  private boolean strict = true;
  private boolean isVolatile;
  private boolean needsCaller;
  private boolean buildsText;
  private int cost = 1;
  private Predicate<List<? extends Expression>> canFail = arguments -> true;
  private @Nullable ScalarFunction withoutOverflow;
  private Monotony.Rule monotony = (varying, constants) -> null;

  public ScalarFunction(String name, Signature signature, Body body) {
    this.name = name;
    this.signature = signature;
    this.body = body;
  }

  /**
   * A function of the engine that runs the plan, which is moved by its traits and never evaluated.
   * The engine's constants are such functions too, of no arguments. Two with equal names and
   * handles are one, so each overload needs a handle of its own.
   *
   * @param handle the engine's own object, which comes back in the plan
   */
  public static ScalarFunction foreign(
      String name, Object handle, Signature signature, ForeignTrait... traits) {
    List<ForeignTrait> stated = List.of(traits);
    ScalarFunction function =
        new ScalarFunction(
            name,
            signature,
            arguments -> {
              throw Declaration.refusal(name, handle);
            });
    function.handle = handle;
    function.cost = handle instanceof Declaration declared ? declared.cost() : 1;
    function.strict = stated.contains(ForeignTrait.NULL_STRICT);
    function.isVolatile = !stated.contains(ForeignTrait.DETERMINISTIC);
    return stated.contains(ForeignTrait.NEVER_FAILS) ? function.neverFailing() : function;
  }

  /** That of a {@link #foreign} function. */
  public Optional<Object> handle() {
    return Optional.ofNullable(handle);
  }

  private ScalarFunction with(Consumer<ScalarFunction> change) {
    ScalarFunction copy = new ScalarFunction(name, signature, body);
    copy.handle = handle;
    copy.strict = strict;
    copy.isVolatile = isVolatile;
    copy.needsCaller = needsCaller;
    copy.buildsText = buildsText;
    copy.cost = cost;
    copy.canFail = canFail;
    copy.withoutOverflow = withoutOverflow;
    copy.monotony = monotony;
    change.accept(copy);
    return copy;
  }

  /** This function, called on NULL arguments too. */
  public ScalarFunction acceptingNulls() {
    return with(copy -> copy.strict = false);
  }

  /** This function, free to give another result each time. */
  public ScalarFunction asVolatile() {
    return with(copy -> copy.isVolatile = true);
  }

  /**
   * This function, which only the caller's process can run. Nothing is known of it, so it counts as
   * volatile.
   */
  public ScalarFunction inCallersProcess() {
    return asVolatile().with(copy -> copy.needsCaller = true);
  }

  /**
   * This function, whose result grows with an integer argument. No long one is built while
   * planning.
   */
  public ScalarFunction buildingText() {
    return with(copy -> copy.buildsText = true);
  }

  /** This function, whose call is as much work as so many comparisons. Filters test it last. */
  public ScalarFunction costing(int operations) {
    checkArgument(operations >= 1, "a call costs at least one operation");
    return with(copy -> copy.cost = operations);
  }

  public int cost() {
    return cost;
  }

  /** This function, promised to raise no error, so that filters on it may move below joins. */
  public ScalarFunction neverFailing() {
    return failingOnly(arguments -> false);
  }

  /** This function, promised to raise no error unless the test holds of its arguments. */
  public ScalarFunction failingOnly(Predicate<List<? extends Expression>> test) {
    return with(copy -> copy.canFail = test);
  }

  /** This function, which fails only by overflow, where its wider twin gives the exact value. */
  public ScalarFunction overflowingInto(ScalarFunction wider) {
    return with(copy -> copy.withoutOverflow = wider);
  }

  /**
   * This function, promised to keep order as the rule says. Planning calls it on shards' bounds.
   */
  public ScalarFunction monotonic(Monotony.Rule rule) {
    return with(copy -> copy.monotony = rule);
  }

  /** How the result follows one argument, given the values of the others. */
  public Optional<Monotony> monotonyIn(int varying, Arguments constants) {
    return Optional.ofNullable(
        strict && !isVolatile && handle == null ? monotony.of(varying, constants) : null);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Signature signature() {
    return signature;
  }

  public boolean isStrict() {
    return strict;
  }

  public boolean isVolatile() {
    return isVolatile;
  }

  boolean buildsText() {
    return buildsText;
  }

  public boolean needsCaller() {
    return needsCaller;
  }

  public boolean canFailOn(List<? extends Expression> arguments) {
    return canFail.test(arguments);
  }

  public Optional<ScalarFunction> withoutOverflow() {
    return Optional.ofNullable(withoutOverflow);
  }

  /** Whether the name is a symbol that is written between or before the operands. */
  public boolean isOperator() {
    return !Character.isUnicodeIdentifierStart(name.charAt(0)) && name.charAt(0) != '_';
  }

  @Nullable Object apply(Arguments arguments) {
    return body.apply(arguments);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (handle != null
            && other instanceof ScalarFunction that
            && handle.equals(that.handle)
            && name.equals(that.name));
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
