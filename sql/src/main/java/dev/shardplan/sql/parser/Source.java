package dev.shardplan.sql.parser;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.sql.tree.Place;
import java.util.function.Function;
import org.antlr.v4.runtime.Token;

/** A text, and how its syntax errors are made. */
record Source(String text, Function<String, ? extends InvalidInputException> syntaxErrors) {
  Place placeOf(Token token) {
    return new Place(text, token.getStartIndex());
  }

  InvalidInputException error(Token token, String problem) {
    Place place = placeOf(token);
    return syntaxErrors.apply(problem + "\n" + place.excerpt()).at(place.get());
  }

  InvalidInputException unsupported(Token token, String feature) {
    return new UnsupportedQueryException(feature).at(placeOf(token).get());
  }
}
