package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.isConstant;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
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
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's regular expressions, restated for Java's matcher. */
final class RegexFunctions {
  /** An escape, a bracket expression, or the end anchor: where the two syntaxes differ. */
  private static final Pattern DIFFERENCE =
      Pattern.compile("\\\\.|\\[(\\^?+)(]?+(?:\\[:[a-z]+:]|\\\\.|[^]])*+)]|\\$", Pattern.DOTALL);

  private static final Pattern IN_BRACKETS = Pattern.compile("\\[:([a-z]+):]|\\\\.|[\\[\\]&]");
  private static final Pattern REFERENCE = Pattern.compile("\\\\([1-9&\\\\])");
  private static final ImmutableMap<String, String> ESCAPES =
      ImmutableMap.of(
          "\\y",
          "\\b",
          "\\Y",
          "\\B",
          "\\m",
          "\\b(?=\\w)",
          "\\M",
          "\\b(?<=\\w)",
          "\\b",
          "\\x08",
          "\\B",
          "\\\\",
          "\\Z",
          "\\z");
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
    return all;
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
        .computeIfAbsent(
            List.of(pattern, letters),
            key -> {
              int flags = flags(letters);
              try {
                return Pattern.compile(
                    DIFFERENCE
                        .matcher(pattern)
                        .replaceAll(part -> Matcher.quoteReplacement(restate(part, flags))),
                    flags);
              } catch (PatternSyntaxException e) {
                throw new EvaluationException(
                    "\"" + pattern + "\" is not a regular expression: " + e.getDescription());
              }
            });
  }

  private static int flags(String letters) {
    int flags = Pattern.DOTALL | Pattern.UNIX_LINES | Pattern.UNICODE_CHARACTER_CLASS;
    for (int i = 0; i < letters.length(); i++) {
      flags =
          switch (letters.charAt(i)) {
            case 'i' -> flags | Pattern.CASE_INSENSITIVE;
            case 'c' -> flags & ~Pattern.CASE_INSENSITIVE;
            case 'n', 'm' -> (flags | Pattern.MULTILINE) & ~Pattern.DOTALL;
            case 'g' -> flags;
            default ->
                throw new EvaluationException(
                    "\"" + letters + "\" has other flags than c, g, i, m and n");
          };
    }
    return flags;
  }

  private static String restate(MatchResult part, int flags) {
    boolean byLine = (flags & Pattern.MULTILINE) != 0;
    if (part.group(2) != null) {
      String members =
          IN_BRACKETS
              .matcher(part.group(2))
              .replaceAll(member -> Matcher.quoteReplacement(restateMember(member)));
      String set = "[" + part.group(1) + members + "]";
      return byLine && !part.group(1).isEmpty() ? "(?:(?!\\n)" + set + ")" : set;
    }
    return part.group().equals("$") && !byLine
        ? "\\z"
        : ESCAPES.getOrDefault(part.group(), part.group());
  }

  private static String restateMember(MatchResult member) {
    if (member.group(1) != null) {
      return "\\p{Is" + member.group(1) + "}";
    }
    return member.group().length() == 1 ? "\\" + member.group() : member.group();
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
