package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the functions that a cluster state declares by their signatures alone. */
final class DeclaredFunctions {
  private static final int DEFAULT_COST = 100;
  private static final int HIGHEST_COST = 1_000_000;

  /** As in PostgreSQL. Planning never calls the function, so the first two are planned alike. */
  private enum Volatility {
    IMMUTABLE,
    STABLE,
    VOLATILE
  }

  private enum Holder {
    POSTGRESQL,
    DUCKDB
  }

  private DeclaredFunctions() {}

  /** The standard functions and these, whose instants are in the zone. */
  static Functions read(List<JsonInput> entries, ZoneId zone) {
    Functions all = Functions.standard();
    for (JsonInput entry : entries) {
      Functions earlier = all;
      all = entry.locating(() -> add(earlier, entry.inZone(zone)));
    }
    return all;
  }

  private static Functions add(Functions earlier, JsonInput json) {
    json.allowing(
        "name",
        "parameters",
        "returns",
        "volatility",
        "cost",
        "in",
        "strict",
        "canFail",
        "aggregate");
    Declaration declaration =
        new Declaration(
            Names.fold(json.get("name").name()),
            mapAll(json.list("parameters"), JsonInput::type),
            json.get("returns").type(),
            json.optional("cost").map(cost -> cost.integer(1, HIGHEST_COST)).orElse(DEFAULT_COST),
            ImmutableSet.copyOf(
                mapAll(
                    json.list("in"),
                    source -> Names.of(source.choice("kind of source", Holder.class)))));
    if (!Character.isLetter(declaration.name().charAt(0)) && !declaration.name().startsWith("_")) {
      throw json.get("name").expected("a name that starts with a letter");
    }
    FunctionDefinition function = define(declaration, json);
    Functions all = earlier.with(List.of(function));
    List<Expression> arguments =
        mapAll(declaration.parameters(), type -> new Column("argument", type));
    if (!Declaration.of(all.resolve(declaration.name(), arguments).function())
        .equals(Optional.of(declaration))) {
      throw json.error(
          "the function "
              + declaration.name()
              + " would never be called, since one of that name already takes these types");
    }
    return all;
  }

  private static FunctionDefinition define(Declaration declaration, JsonInput json) {
    Set<ForeignTrait> stated = EnumSet.noneOf(ForeignTrait.class);
    if (json.optional("volatility")
            .map(word -> word.choice("volatility", Volatility.class))
            .orElse(Volatility.VOLATILE)
        != Volatility.VOLATILE) {
      stated.add(ForeignTrait.DETERMINISTIC);
    }
    if (json.flag("strict", false)) {
      stated.add(ForeignTrait.NULL_STRICT);
    }
    if (!json.flag("canFail", false)) {
      stated.add(ForeignTrait.NEVER_FAILS);
    }
    ForeignTrait[] traits = stated.toArray(new ForeignTrait[0]);
    Signature signature =
        Signature.ofTypes(declaration.result(), declaration.parameters().toArray(new Type[0]));
    return json.flag("aggregate", false)
        ? AggregateFunction.foreign(
            declaration.name(),
            declaration,
            signature,
            new Literal(null, declaration.result()),
            traits)
        : ScalarFunction.foreign(declaration.name(), declaration, signature, traits);
  }
}
