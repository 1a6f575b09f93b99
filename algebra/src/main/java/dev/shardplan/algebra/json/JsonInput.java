package dev.shardplan.algebra.json;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A JSON value that knows its path, so that every complaint about it names the place. */
public final class JsonInput {
  private final JsonNode node;
  private final @Nullable JsonInput parent;

  /** The field's name or the item's index in the parent. */
  private final Object step;

  private final Function<String, ? extends InvalidInputException> errors;

  private final ZoneId zone;

  private JsonInput(
      JsonNode node,
      @Nullable JsonInput parent,
      Object step,
      Function<String, ? extends InvalidInputException> errors,
      ZoneId zone) {
    this.node = node;
    this.zone = zone;
    this.parent = parent;
    this.step = step;
    this.errors = errors;
  }

  /** A whole document, whose faults are reported as the given kind of error. */
  public static JsonInput of(
      JsonNode document, Function<String, ? extends InvalidInputException> errors) {
    return new JsonInput(document, null, "", errors, ZoneOffset.UTC);
  }

  /** This value, in which a timestamptz that names no zone is in the given one. */
  public JsonInput inZone(ZoneId other) {
    return new JsonInput(node, parent, step, errors, other);
  }

  public JsonNode node() {
    return node;
  }

  public String path() {
    Deque<String> steps = new ArrayDeque<>();
    for (JsonInput part = this; part.parent != null; part = part.parent) {
      steps.push(part.step instanceof Integer ? "[" + part.step + "]" : "." + part.step);
    }
    return "$" + String.join("", steps);
  }

  public InvalidInputException error(String problem) {
    return errors.apply(problem).at(path());
  }

  /** Does something with this value, so that an error in it names this place. */
  public <T> T locating(Supplier<T> action) {
    try {
      return action.get();
    } catch (InvalidInputException | EvaluationException e) {
      throw located(e);
    }
  }

  /** The error as one of this document's, at this place unless it has its own. */
  InvalidInputException located(ShardplanException e) {
    if (!(e instanceof InvalidInputException invalid)) {
      return error(String.valueOf(e.getMessage()));
    }
    InvalidInputException own =
        errors.apply("").getClass().isInstance(e) ? invalid : errors.apply(invalid.problem());
    return own.at(invalid.place().orElseGet(this::path));
  }

  /** Checks that arrays and objects stand at most so deep inside this value. */
  public void checkDepth(int most) {
    if (!isShallow(node, most)) {
      throw error("expected at most " + most + " levels of nesting");
    }
  }

  private static boolean isShallow(JsonNode node, int most) {
    if (most < 0) {
      return !node.isContainerNode();
    }
    for (JsonNode part : node) {
      if (!isShallow(part, most - 1)) {
        return false;
      }
    }
    return true;
  }

  /** The complaint that this is something else than it should be. */
  public InvalidInputException expected(String what) {
    String found =
        node.isMissingNode()
            ? "nothing"
            : node.isContainerNode()
                ? "an " + Names.of(node.getNodeType())
                : Ascii.truncate(node.toString(), 60, "...");
    return error("expected " + what + ", but found " + found);
  }

  /** Checks that this is an object with no other fields than these. */
  @CanIgnoreReturnValue
  public JsonInput allowing(String... fields) {
    if (!node.isObject()) {
      throw expected("an object");
    }
    List<String> known = Arrays.asList(fields);
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      if (!known.contains(field.getKey())) {
        throw child(field.getKey()).error(Names.unknown("field", field.getKey(), known));
      }
    }
    return this;
  }

  /** Checks the {@code version} field, which is 1 if absent. */
  public void checkVersion(int newest) {
    optional("version")
        .ifPresent(
            version -> {
              if (version.integer(1, Integer.MAX_VALUE) > newest) {
                throw version.error(
                    "this is format version "
                        + version.node
                        + ", and this release reads up to "
                        + newest
                        + "; upgrade Shardplan");
              }
            });
  }

  private JsonInput child(String name) {
    return new JsonInput(node.path(name), this, name, errors, zone);
  }

  /** Whether the field is there and not null. */
  public boolean has(String name) {
    return node.hasNonNull(name);
  }

  public JsonInput get(String name) {
    if (!node.isObject()) {
      throw expected("an object");
    }
    if (!node.has(name)) {
      throw error("the field \"" + name + "\" is missing");
    }
    return child(name);
  }

  public Optional<JsonInput> optional(String name) {
    return has(name) ? Optional.of(child(name)) : Optional.empty();
  }

  /** The items of an array field, or none if the field is absent. */
  public ImmutableList<JsonInput> list(String name) {
    return has(name) ? child(name).items() : ImmutableList.of();
  }

  /** The items of an array. Any other value counts as an array of itself. */
  public ImmutableList<JsonInput> items() {
    if (!node.isArray()) {
      return ImmutableList.of(this);
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> new JsonInput(node.get(i), this, i, errors, zone))
        .collect(toImmutableList());
  }

  /** The fields of an object, in their order. */
  public ImmutableMap<String, JsonInput> fields() {
    if (!node.isObject()) {
      throw expected("an object");
    }
    return Maps.toMap(node.fieldNames(), this::child);
  }

  /**
   * A constant: a bare value, or an object with a {@code value} and the type that it is read {@code
   * as}.
   */
  public Literal literal() {
    return TermReader.literal(this);
  }

  public String text() {
    if (!node.isTextual()) {
      throw expected("text");
    }
    return node.textValue();
  }

  public String name() {
    if (text().isBlank()) {
      throw expected("a name");
    }
    return text();
  }

  public boolean flag(String name, boolean otherwise) {
    if (has(name) && !node.get(name).isBoolean()) {
      throw child(name).expected("true or false");
    }
    return node.path(name).asBoolean(otherwise);
  }

  /** A number that is not negative. */
  public double amount() {
    // A decimal is converted by way of its text, so this is done only once.
    double amount = node.doubleValue();
    if (!node.isNumber() || amount < 0 || !Double.isFinite(amount)) {
      throw expected("a number that is not negative");
    }
    return amount;
  }

  public long count() {
    if (!node.canConvertToLong() || !node.canConvertToExactIntegral() || node.longValue() < 0) {
      throw expected("a whole number that is not negative");
    }
    return node.longValue();
  }

  public int integer(int least, int most) {
    if (!node.canConvertToInt()
        || !node.canConvertToExactIntegral()
        || node.intValue() < least
        || node.intValue() > most) {
      throw expected("a whole number from " + least + " to " + most);
    }
    return node.intValue();
  }

  /** The constant that this names, in any letter case. */
  public <E extends Enum<E>> E choice(String what, Class<E> choices) {
    List<E> constants = Arrays.asList(choices.getEnumConstants());
    List<String> names = mapAll(constants, Names::of);
    int index = names.indexOf(Names.fold(text()));
    if (index < 0) {
      throw error(Names.unknown(what, text(), names));
    }
    return constants.get(index);
  }

  public Type type() {
    return locating(() -> Type.parse(text()).inZone(zone));
  }

  /** This as a value of the type, or null. Unlike a cast, it cuts no text and drops no fraction. */
  public @Nullable Object value(Type type) {
    return ValueJson.read(this, type);
  }
}
