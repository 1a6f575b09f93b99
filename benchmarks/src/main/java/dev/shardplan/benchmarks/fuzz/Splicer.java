package dev.shardplan.benchmarks.fuzz;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a fuzzer's bytes into text. Random bytes seldom get past a parser, so an input that starts
 * with {@link #EDITS} is read as edits to a well-formed text instead. Each moves a <em>piece</em>:
 * a token, or a bracket with all that it holds.
 */
final class Splicer {
  /** No UTF-8 text has this byte. */
  static final byte EDITS = (byte) 0xFF;

  private static final int BYTES_OF_AN_EDIT = 5;
  private static final int MOST_EDITS = 12;
  private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|'[^']*'|[\\w.]+|[<>=|!:]+|\\S");
  private static final ImmutableList<String> EXTREMES =
      ImmutableList.of(
          "0",
          "-1",
          "0.5",
          "1000",
          "2147483647",
          "-2147483648",
          "9223372036854775807",
          "99999999999999999999",
          "1e308",
          "1e-320",
          "1e9999",
          "1e999999999",
          "null",
          "true",
          "[]",
          "{}",
          "()",
          "''",
          "\"\"",
          "\".\"",
          "\"*\"",
          "'NaN'",
          "\"NaN\"",
          "\"-Infinity\"",
          "'999999-12-31'",
          "\"999999-12-31\"",
          "'2000000000 months'",
          "\"99999999999 days\"",
          "'\uD83D\uDE00\u0130'",
          "\"\uD83D\uDE00\u0130\"");

  private record Piece(int start, int end) {}

  private final ImmutableList<String> seeds;
  private final ImmutableList<String> pool;
  private final ImmutableListMultimap<Character, String> byKind;

  Splicer(List<String> seeds, Collection<String> words) {
    this.seeds = ImmutableList.copyOf(seeds);
    Set<String> all = new LinkedHashSet<>(concat(EXTREMES, words));
    seeds.forEach(
        seed -> pieces(seed).forEach(piece -> all.add(seed.substring(piece.start, piece.end))));
    this.pool = ImmutableList.copyOf(all);
    this.byKind = Multimaps.index(pool, Splicer::kindOf);
  }

  ImmutableList<String> seeds() {
    return seeds;
  }

  String text(byte[] input) {
    if (input.length < 1 + Character.BYTES || input[0] != EDITS) {
      return new String(input, StandardCharsets.UTF_8);
    }
    ByteBuffer edits = ByteBuffer.wrap(input).position(1);
    String text = pick(seeds, edits.getChar());
    for (int i = 0;
        i < MOST_EDITS && edits.remaining() >= BYTES_OF_AN_EDIT && !pieces(text).isEmpty();
        i++) {
      text = edited(text, edits.get(), edits.getChar(), edits.getChar());
    }
    return text;
  }

  private String edited(String text, byte how, int where, int what) {
    List<Piece> pieces = pieces(text);
    Piece piece = pick(pieces, where);
    String old = text.substring(piece.start, piece.end);
    Piece own = pick(pieces, what);
    String replacement =
        switch (how & 7) {
          case 0 -> "";
          case 1 -> pick(EXTREMES, what);
          case 2 -> pick(pool, what);
          case 3 -> old + " " + pick(pool, what);
          case 4 -> old + ", " + old;
          case 5 -> text.substring(own.start, own.end);
          default -> pick(byKind.containsKey(kindOf(old)) ? byKind.get(kindOf(old)) : pool, what);
        };
    return text.substring(0, piece.start) + replacement + text.substring(piece.end);
  }

  private static List<Piece> pieces(String text) {
    List<Piece> pieces = new ArrayList<>();
    Deque<Integer> open = new ArrayDeque<>();
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      char first = text.charAt(token.start());
      if ("([{".indexOf(first) >= 0) {
        open.push(token.start());
      } else if (")]}".indexOf(first) >= 0 && !open.isEmpty()) {
        pieces.add(new Piece(open.pop(), token.end()));
      } else if (first != ',' && first != ':') {
        pieces.add(new Piece(token.start(), token.end()));
      }
    }
    return pieces;
  }

  /** The seeds have keywords in upper case and names in lower case. */
  private static char kindOf(String piece) {
    char first = piece.charAt(0);
    return Character.isDigit(first)
        ? '0'
        : Character.isUpperCase(first) ? 'A' : Character.isLowerCase(first) ? 'a' : first;
  }

  private static <T> T pick(List<T> items, int number) {
    return items.get(number % items.size());
  }
}
