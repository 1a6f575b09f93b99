package dev.shardplan.sql.writer;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import dev.shardplan.algebra.type.Citext;
import java.util.List;

/** The characters that a citext takes for one another, whatever a database's locale would say. */
public final class CaseFolding {
  /** Only Unicode's first two planes have letters with case. */
  private static final int END_OF_LETTERS = 0x20000;

  private static final ImmutableListMultimap<String, String> UNFOLDED = invert();

  private CaseFolding() {}

  private static ImmutableListMultimap<String, String> invert() {
    ImmutableListMultimap.Builder<String, String> unfolded = ImmutableListMultimap.builder();
    for (int symbol = 0; symbol < END_OF_LETTERS; symbol++) {
      if (Character.toLowerCase(symbol) != symbol) {
        String letter = Character.toString(symbol);
        unfolded.put(new Citext(letter).folded(), letter);
      }
    }
    return unfolded.build();
  }

  /** The characters of the folded text. */
  public static List<String> lettersOf(Citext text) {
    return text.folded().codePoints().mapToObj(Character::toString).toList();
  }

  /** The other characters that fold to this one. */
  public static ImmutableList<String> variantsOf(String letter) {
    return UNFOLDED.get(letter);
  }
}
