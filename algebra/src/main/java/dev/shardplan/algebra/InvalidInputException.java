package dev.shardplan.algebra;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that the user wrote is wrong. The message names the place and the cause. */
public class InvalidInputException extends ShardplanException {
  private static final long serialVersionUID = 1;

  /** Of a place that lies very deep, so many characters at each end are shown. */
  private static final int SHOWN_AT_EACH_END = 200;

  private final String problem;
  private @Nullable String place;

  public InvalidInputException(String problem) {
    super(problem);
    this.problem = problem;
  }

  /** Records where the problem is. The first place stands, because it is the innermost. */
  @CanIgnoreReturnValue
  public final InvalidInputException at(@Nullable String where) {
    if (place == null) {
      place = where;
    }
    return this;
  }

  /** Puts the place inside a larger one, such as a file or a view. */
  @CanIgnoreReturnValue
  public final InvalidInputException inside(String outer) {
    place = place == null ? outer : outer + ": " + place;
    return this;
  }

  /** A line and column, or a JSON path. */
  public final Optional<String> place() {
    return Optional.ofNullable(place);
  }

  public final String problem() {
    return problem;
  }

  @Override
  public final String getMessage() {
    return place == null ? problem : abridged(place) + ": " + problem;
  }

  private static String abridged(String place) {
    return place.length() <= 2 * SHOWN_AT_EACH_END
        ? place
        : place.substring(0, SHOWN_AT_EACH_END)
            + " ... "
            + place.substring(place.length() - SHOWN_AT_EACH_END);
  }
}
