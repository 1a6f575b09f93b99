package dev.shardplan.conformance.random;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded choices. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  long seed() {
    return random.nextLong();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return least + below(most - least + 1);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  /** The text once in so many times, and else none. */
  String maybe(int times, String text) {
    return oneIn(times) ? text : "";
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[below(choices.length)];
  }

  /** Different choices in any order; all of them, if there are too few. */
  <T> List<T> some(List<T> choices, int least, int most) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, new Random(seed()));
    return shuffled.subList(0, Math.min(shuffled.size(), between(least, most)));
  }

  <T> List<T> repeat(int least, int most, Supplier<T> draw) {
    return Stream.generate(draw).limit(between(least, most)).toList();
  }
}
