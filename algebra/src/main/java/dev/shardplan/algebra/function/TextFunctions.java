package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.APPENDABLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.PRINTABLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.safeIf;
import static dev.shardplan.algebra.function.Definitions.total;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Functions on text. Positions count code points from 1. */
final class TextFunctions {
  private static final Signature ON_TEXT = Signature.of(Type.VARCHAR, TEXT);
  private static final Signature ON_TWO_TEXTS = Signature.of(Type.VARCHAR, TEXT, TEXT);
  private static final Signature ON_THREE_TEXTS = Signature.of(Type.VARCHAR, TEXT, TEXT, TEXT);
  private static final Signature ON_TEXT_AND_COUNT = Signature.of(Type.VARCHAR, TEXT, INTEGER);
  private static final Signature MEASURE = Signature.of(Type.INTEGER, TEXT);
  private static final int LONGEST_BUILT = 1 << 26;

  private TextFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    addMeasures(all);
    addChanges(all);
    addParts(all);
    addBuilders(all);
    return all;
  }

  private static void addMeasures(List<ScalarFunction> all) {
    for (String name : List.of("length", "char_length", "character_length")) {
      all.add(total(name, MEASURE, in -> length(in.text(0))));
    }
    all.add(total("octet_length", MEASURE, in -> (long) utf8(in.text(0)).length));
    all.add(total("bit_length", MEASURE, in -> (long) utf8(in.text(0)).length * Byte.SIZE));
    all.add(total("ascii", MEASURE, in -> in.text(0).isEmpty() ? 0L : in.text(0).codePointAt(0)));
    all.add(
        total(
            "strpos",
            Signature.of(Type.INTEGER, TEXT, TEXT),
            in -> {
              int index = in.text(0).indexOf(in.text(1));
              return index < 0 ? 0L : in.text(0).codePointCount(0, index) + 1L;
            }));
    all.add(
        total(
            "starts_with",
            Signature.of(Type.BOOLEAN, TEXT, TEXT),
            in -> in.text(0).startsWith(in.text(1))));
  }

  private static void addChanges(List<ScalarFunction> all) {
    all.add(total("upper", ON_TEXT, in -> mapCodePoints(in.text(0), Character::toUpperCase)));
    all.add(Typing.LOWER);
    all.add(total("initcap", ON_TEXT, in -> capitalize(in.text(0))));
    all.add(total("reverse", ON_TEXT, in -> new StringBuilder(in.text(0)).reverse().toString()));
    all.add(total("md5", ON_TEXT, in -> md5(utf8(in.text(0)))));
    all.add(
        total(
            "replace",
            ON_THREE_TEXTS,
            in -> in.text(1).isEmpty() ? in.text(0) : in.text(0).replace(in.text(1), in.text(2))));
    all.add(total("translate", ON_THREE_TEXTS, TextFunctions::translate));
    all.add(
        new ScalarFunction(
            "like_escape",
            ON_TWO_TEXTS,
            in -> LikePattern.withBackslashEscape(in.text(0), in.text(1))));
  }

  private static void addParts(List<ScalarFunction> all) {
    for (String name : List.of("substring", "substr")) {
      all.add(
          total(name, ON_TEXT_AND_COUNT, in -> slice(in.text(0), in.integer(1), Long.MAX_VALUE)));
      all.add(
          safeIf(
              new ScalarFunction(
                  name,
                  Signature.of(Type.VARCHAR, TEXT, INTEGER, INTEGER),
                  TextFunctions::substring),
              2,
              Long.class,
              count -> count >= 0));
    }
    all.add(
        new ScalarFunction(
            "overlay",
            Signature.of(Type.VARCHAR, TEXT, TEXT, INTEGER),
            in -> overlay(in, length(in.text(1)))));
    all.add(
        new ScalarFunction(
            "overlay",
            Signature.of(Type.VARCHAR, TEXT, TEXT, INTEGER, INTEGER),
            in -> overlay(in, in.integer(3))));
    all.add(total("left", ON_TEXT_AND_COUNT, in -> slice(in.text(0), 1, 1 + kept(in))));
    all.add(
        total(
            "right",
            ON_TEXT_AND_COUNT,
            in -> slice(in.text(0), 1 + length(in.text(0)) - kept(in), Long.MAX_VALUE)));
    all.add(
        safeIf(
            new ScalarFunction(
                "split_part",
                Signature.of(Type.VARCHAR, TEXT, TEXT, INTEGER),
                TextFunctions::splitPart),
            2,
            Long.class,
            part -> part != 0));
    for (String name : List.of("btrim", "trim", "ltrim", "rtrim")) {
      boolean start = !name.equals("rtrim");
      boolean end = !name.equals("ltrim");
      all.add(total(name, ON_TEXT, in -> trim(in.text(0), " ", start, end)));
      all.add(total(name, ON_TWO_TEXTS, in -> trim(in.text(0), in.text(1), start, end)));
    }
  }

  private static void addBuilders(List<ScalarFunction> all) {
    for (Signature signature :
        List.of(
            Signature.of(Type.VARCHAR, TEXT, APPENDABLE),
            Signature.of(Type.VARCHAR, APPENDABLE, TEXT))) {
      all.add(total("||", signature, in -> castToText(in, 0) + castToText(in, 1)));
    }
    all.add(
        total(
                "concat",
                Signature.of(Type.VARCHAR, PRINTABLE).repeatingLast(),
                in -> join(in, 0, ""))
            .acceptingNulls());
    all.add(
        total(
                "concat_ws",
                Signature.of(Type.VARCHAR, TEXT, PRINTABLE).repeatingLast(),
                in -> in.orNull(0) == null ? null : join(in, 1, in.text(0)))
            .acceptingNulls());
    for (Signature signature :
        List.of(ON_TEXT_AND_COUNT, Signature.of(Type.VARCHAR, TEXT, INTEGER, TEXT))) {
      all.add(
          safeIf(
              new ScalarFunction("lpad", signature, in -> padding(in) + cut(in)).buildingText(),
              1,
              Long.class,
              length -> length <= LONGEST_BUILT));
      all.add(
          safeIf(
              new ScalarFunction("rpad", signature, in -> cut(in) + padding(in)).buildingText(),
              1,
              Long.class,
              length -> length <= LONGEST_BUILT));
    }
    all.add(
        new ScalarFunction(
                "repeat",
                ON_TEXT_AND_COUNT,
                in -> {
                  long count = in.text(0).isEmpty() ? 0 : Math.max(in.integer(1), 0);
                  checkLength(LongMath.saturatedMultiply(count, length(in.text(0))));
                  return in.text(0).repeat((int) count);
                })
            .buildingText());
    all.add(
        new ScalarFunction(
            "chr", Signature.of(Type.VARCHAR, INTEGER), in -> character(in.integer(0))));
  }

  private static long length(String text) {
    return text.codePointCount(0, text.length());
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  @SuppressWarnings("deprecation") // MD5 is what the function is for.
  static String md5(byte[] bytes) {
    return Hashing.md5().hashBytes(bytes).toString();
  }

  private static String fromCodePoints(int[] codePoints) {
    return new String(codePoints, 0, codePoints.length);
  }

  static String mapCodePoints(String text, IntUnaryOperator change) {
    return fromCodePoints(text.codePoints().map(change).toArray());
  }

  private static String capitalize(String text) {
    int[] letters = text.codePoints().toArray();
    for (int i = 0; i < letters.length; i++) {
      boolean inWord = i > 0 && Character.isLetterOrDigit(letters[i - 1]);
      letters[i] = inWord ? Character.toLowerCase(letters[i]) : Character.toUpperCase(letters[i]);
    }
    return fromCodePoints(letters);
  }

  static String translate(Arguments in) {
    int[] from = in.text(1).codePoints().toArray();
    int[] to = in.text(2).codePoints().toArray();
    return fromCodePoints(
        in.text(0)
            .codePoints()
            .filter(symbol -> Ints.indexOf(from, symbol) < to.length)
            .map(symbol -> Ints.contains(from, symbol) ? to[Ints.indexOf(from, symbol)] : symbol)
            .toArray());
  }

  private static String substring(Arguments in) {
    require(in.integer(2) >= 0, "a substring cannot have a negative length");
    return slice(in.text(0), in.integer(1), LongMath.saturatedAdd(in.integer(1), in.integer(2)));
  }

  private static String overlay(Arguments in, long replaced) {
    require(in.integer(2) >= 1, "overlay counts positions from 1");
    return slice(in.text(0), 1, in.integer(2))
        + in.text(1)
        + slice(in.text(0), Math.addExact(in.integer(2), replaced), Long.MAX_VALUE);
  }

  /** The code points at positions from {@code start} up to, but without, {@code end}. */
  private static String slice(String text, long start, long end) {
    long from = Math.max(start, 1);
    long to = Math.min(end, length(text) + 1);
    return from >= to
        ? ""
        : text.substring(
            text.offsetByCodePoints(0, (int) from - 1), text.offsetByCodePoints(0, (int) to - 1));
  }

  /** How many code points stay of a text: a negative count says how many go. */
  private static long kept(Arguments in) {
    long length = length(in.text(0));
    return in.integer(1) < 0
        ? Math.max(length + in.integer(1), 0)
        : Math.min(in.integer(1), length);
  }

  private static String splitPart(Arguments in) {
    require(in.integer(2) != 0, "split_part counts parts from 1, or from -1 at the end");
    List<String> parts =
        in.text(1).isEmpty()
            ? List.of(in.text(0))
            : Splitter.on(in.text(1)).splitToList(in.text(0));
    long index = in.integer(2) > 0 ? in.integer(2) - 1 : parts.size() + in.integer(2);
    return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
  }

  private static String trim(String text, String unwanted, boolean atStart, boolean atEnd) {
    int start = 0;
    int end = text.length();
    while (atStart && start < end && unwanted.indexOf(text.codePointAt(start)) >= 0) {
      start = text.offsetByCodePoints(start, 1);
    }
    while (atEnd && start < end && unwanted.indexOf(text.codePointBefore(end)) >= 0) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(start, end);
  }

  /** PostgreSQL joins values in their output form, in which a boolean is one letter. */
  static String output(Object value, Type type) {
    return value instanceof Boolean truth ? (truth ? "t" : "f") : type.toText(value);
  }

  private static String join(Arguments in, int first, String separator) {
    return IntStream.range(first, in.count())
        .filter(i -> in.orNull(i) != null)
        .mapToObj(i -> output(in.value(i), in.type(i)))
        .collect(joining(separator));
  }

  static String castToText(Arguments in, int index) {
    return (String) Casts.cast(in.value(index), in.type(index), Type.VARCHAR);
  }

  private static String cut(Arguments in) {
    return slice(in.text(0), 1, LongMath.saturatedAdd(in.integer(1), 1));
  }

  private static String padding(Arguments in) {
    checkLength(in.integer(1));
    int[] fill = (in.count() > 2 ? in.text(2) : " ").codePoints().toArray();
    int missing = fill.length == 0 ? 0 : (int) (Math.max(in.integer(1), 0) - length(in.text(0)));
    return fromCodePoints(IntStream.range(0, missing).map(i -> fill[i % fill.length]).toArray());
  }

  static void checkLength(long length) {
    require(length <= LONGEST_BUILT, "the text would be too long");
  }

  private static String character(long code) {
    if (code <= 0
        || code > Character.MAX_CODE_POINT
        || Character.getType((int) code) == Character.SURROGATE) {
      throw new EvaluationException(code + " is not the code of a character");
    }
    return Character.toString((int) code);
  }
}
