package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.isConstant;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The functions of regular expressions, which run on Java's matcher. */
final class RegexFunctions {
  private static final Pattern REFERENCE = Pattern.compile("\\\\([1-9&\\\\])");
  private static final Cache<List<String>, Pattern> COMPILED =
      CacheBuilder.newBuilder().maximumSize(256).build();

  private RegexFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    for (int flags = 0; flags <= 1; flags++) {
      all.add(define("regexp_like", Type.BOOLEAN, 2, flags, (in, matcher) -> matcher.find()));
      all.add(define("regexp_replace", Type.VARCHAR, 3, flags, RegexFunctions::replace));
    }
    all.add(
        define(
            "regexp_count",
            Type.INTEGER,
            2,
            0,
            (in, matcher) ->
                matcher.results().filter(match -> !splitsCharacter(in.text(0), match)).count()));
    all.add(
        define(
            "regexp_substr",
            Type.VARCHAR,
            2,
            0,
            (in, matcher) -> matcher.find() ? matcher.group() : null));
    all.add(
        define(
            "substring",
            Type.VARCHAR,
            2,
            0,
            (in, matcher) ->
                matcher.find() ? matcher.group(Math.min(matcher.groupCount(), 1)) : null));
    for (Signature signature :
        List.of(Signature.of(Type.VARCHAR, TEXT), Signature.of(Type.VARCHAR, TEXT, TEXT))) {
      all.add(
          new ScalarFunction(
                  "similar_to_escape",
                  signature,
                  in -> RegexSyntax.fromSimilar(in.text(0), in.count() == 1 ? "\\" : in.text(1)))
              .failingOnly(
                  arguments ->
                      !isConstant(
                          arguments.get(0),
                          String.class,
                          pattern ->
                              isConstant(
                                  arguments.size() == 1 ? Literal.of("\\") : arguments.get(1),
                                  String.class,
                                  escape -> RegexSyntax.fromSimilar(pattern, escape) != null))));
    }
    return all;
  }

  static List<ScalarFunction> onArrays() {
    List<ScalarFunction> all = new ArrayList<>();
    Type texts = Type.arrayOf(Type.VARCHAR);
    for (int flags = 0; flags <= 1; flags++) {
      all.add(
          define(
              "regexp_match",
              texts,
              2,
              flags,
              (in, matcher) -> matcher.find() ? groups(matcher) : null));
      all.add(define("regexp_split_to_array", texts, 2, flags, RegexFunctions::split));
    }
    return all;
  }

  private static List<@Nullable String> groups(MatchResult match) {
    return IntStream.rangeClosed(Math.min(match.groupCount(), 1), match.groupCount())
        .<@Nullable String>mapToObj(match::group)
        .toList();
  }

  /** An empty match does not cut at either end of the text, nor just after another match. */
  private static List<String> split(Arguments in, Matcher matcher) {
    String text = in.text(0);
    ImmutableList.Builder<String> pieces = ImmutableList.builder();
    int start = 0;
    while (matcher.find()) {
      if (matcher.start() < text.length()
          && matcher.end() > start
          && !splitsCharacter(text, matcher)) {
        pieces.add(text.substring(start, matcher.start()));
        start = matcher.end();
      }
    }
    return pieces.add(text.substring(start)).build();
  }

  /** A function of a text, a pattern, perhaps more texts, and perhaps last the flags. */
  private static ScalarFunction define(
      String name,
      Type result,
      int texts,
      int flags,
      BiFunction<Arguments, Matcher, @Nullable Object> body) {
    Signature signature =
        Signature.of(
            result, Collections.nCopies(texts + flags, TEXT).toArray(new Signature.Parameter[0]));
    return new ScalarFunction(name, signature, in -> apply(in, texts, body))
        .failingOnly(
            arguments ->
                !isConstant(
                    arguments.get(1),
                    String.class,
                    pattern ->
                        isConstant(
                            flags == 0 ? Literal.of("") : arguments.get(texts),
                            String.class,
                            letters -> compile(pattern, letters) != null)));
  }

  static @Nullable Object apply(
      Arguments in, int texts, BiFunction<Arguments, Matcher, @Nullable Object> body) {
    Matcher matcher =
        compile(in.text(1), in.count() == texts ? "" : in.text(texts))
            .matcher(new RationedText(in.text(0)));
    try {
      return body.apply(in, matcher);
    } catch (StackOverflowError e) {
      throw new EvaluationException("the text is too long for the pattern \"" + in.text(1) + "\"");
    }
  }

  private static Pattern compile(String pattern, String letters) {
    return COMPILED
        .asMap()
        .computeIfAbsent(List.of(pattern, letters), key -> RegexSyntax.compile(pattern, letters));
  }

  static String replace(Arguments in, Matcher matcher) {
    Function<MatchResult, String> replacement =
        match ->
            splitsCharacter(in.text(0), match)
                ? ""
                : Matcher.quoteReplacement(
                    REFERENCE
                        .matcher(in.text(2))
                        .replaceAll(
                            reference ->
                                Matcher.quoteReplacement(
                                    referred(reference.group(1).charAt(0), match))));
    return in.count() > 3 && in.text(3).contains("g")
        ? matcher.replaceAll(replacement)
        : matcher.replaceFirst(replacement);
  }

  /** Java also finds an empty match between the halves of a surrogate pair. */
  private static boolean splitsCharacter(String text, MatchResult match) {
    return match.start() < text.length() && Character.isLowSurrogate(text.charAt(match.start()));
  }

  private static String referred(char reference, MatchResult match) {
    if (reference == '\\') {
      return "\\";
    }
    int group = reference == '&' ? 0 : reference - '0';
    return group > match.groupCount() ? "" : Objects.toString(match.group(group), "");
  }

  /** Java's matcher can backtrack for ever, so it may read a text only so often. */
  private static final class RationedText implements CharSequence {
    private static final long READS_OF_ANY_TEXT = 10_000_000;
    private static final long READS_OF_A_CHARACTER = 10_000;

    private final String text;
    private long reads;

    RationedText(String text) {
      this.text = text;
      this.reads = READS_OF_ANY_TEXT + READS_OF_A_CHARACTER * text.length();
    }

    @Override
    public char charAt(int index) {
      Definitions.require(--reads >= 0, "the regular expression backtracks too much on this text");
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
