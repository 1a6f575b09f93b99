package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.function.Definitions.require;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.EvaluationException;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Restates one of PostgreSQL's regular expressions, with its flags, for Java's matcher. */
final class RegexSyntax {
  private static final String ALNUM = "\\p{IsAlphabetic}\\p{Nd}";
  private static final String BLANK = "\\t \\u1680\\u2000-\\u2006\\u2008-\\u200a\\u205f\\u3000";
  private static final String SPACE = BLANK + "\\n-\\r\\u2028\\u2029";
  private static final String UNPRINTED = "\\p{Cc}\\p{Cn}\\p{Cs}\\u2028\\u2029";
  private static final String WORD = "[_" + ALNUM + "]";

  /** The classes as the C library has them, in which a space that does not break is none. */
  private static final ImmutableMap<String, String> CLASSES =
      ImmutableMap.<String, String>builder()
          .put("alnum", "[" + ALNUM + "]")
          .put("alpha", "[" + ALNUM + "&&[^0-9]]")
          .put("ascii", "[\\x00-\\x7f]")
          .put("blank", "[\\t ]")
          .put("cntrl", "[\\p{Cc}]")
          .put("digit", "[0-9]")
          .put("graph", "[^" + UNPRINTED + SPACE + "]")
          .put("lower", "[\\p{IsLowercase}]")
          .put("print", "[^" + UNPRINTED + "]")
          .put("punct", "[^" + UNPRINTED + SPACE + ALNUM + "]")
          .put("space", "[" + SPACE + "]")
          .put("upper", "[\\p{IsUppercase}]")
          .put("word", WORD)
          .put("xdigit", "[0-9a-fA-F]")
          .buildOrThrow();

  private static final String WORD_START = "(?<!" + WORD + ")(?=" + WORD + ")";
  private static final String WORD_END = "(?<=" + WORD + ")(?!" + WORD + ")";
  private static final ImmutableMap<String, String> ANCHORS =
      ImmutableMap.of(
          "\\A",
          "\\A",
          "\\Z",
          "\\z",
          "\\m",
          WORD_START,
          "\\M",
          WORD_END,
          "[[:<:]]",
          WORD_START,
          "[[:>:]]",
          WORD_END,
          "\\y",
          "(?:" + WORD_START + "|" + WORD_END + ")",
          "\\Y",
          "(?!" + WORD_START + "|" + WORD_END + ")");
  private static final ImmutableMap<Character, String> SHORTHANDS =
      ImmutableMap.of('d', "digit", 's', "space", 'w', "word");

  private static final String ESCAPE =
      "\\\\(?:x\\p{XDigit}++|u\\p{XDigit}{4}|U\\p{XDigit}{8}|0[0-7]{0,2}|[0-3][0-7]{2}|[1-9]\\d?|c.|.)";
  private static final Pattern OPTIONS =
      Pattern.compile("\\*\\*\\*=|(?:\\*\\*\\*:)?(?:\\(\\?([a-z]+)\\))?");
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\[\\[:[<>]:]]|\\[(?<negated>\\^?+)(?<members>]?+(?:\\[:[a-z]+:]|\\\\.|[^]])*+)]|\\(\\?#[^)]*+\\)|\\(\\?(?:[:=!]|<[=!])"
              + "|(?<repeat>(?:[*+?]|\\{\\d++(?:,\\d*+)?})\\??)|\\{\\d|"
              + ESCAPE
              + "|.",
          Pattern.DOTALL);
  private static final Pattern MEMBER =
      Pattern.compile("\\[:([a-z]+):]|" + ESCAPE + "|.", Pattern.DOTALL);

  private final String pattern;
  private boolean ignoresCase;
  private boolean dotStopsAtLine;
  private boolean anchorsAtLine;
  private boolean isExpanded;
  private boolean isLiteral;

  private RegexSyntax(String pattern) {
    this.pattern = pattern;
  }

  static Pattern compile(String pattern, String flags) {
    RegexSyntax syntax = new RegexSyntax(pattern);
    syntax.set(flags.replace("g", ""));
    Matcher options = OPTIONS.matcher(pattern);
    String rest = pattern;
    if (!syntax.isLiteral && options.lookingAt()) {
      syntax.set(options.group().equals("***=") ? "q" : Strings.nullToEmpty(options.group(1)));
      rest = pattern.substring(options.end());
    }
    try {
      return Pattern.compile(
          syntax.isLiteral ? Pattern.quote(rest) : syntax.restate(rest),
          syntax.ignoresCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
    } catch (PatternSyntaxException e) {
      throw syntax.invalid(e.getDescription());
    }
  }

  private void set(String flags) {
    for (int i = 0; i < flags.length(); i++) {
      char flag = flags.charAt(i);
      switch (flag) {
        case 'i', 'c' -> ignoresCase = flag == 'i';
        case 'x', 't' -> isExpanded = flag == 'x';
        case 'q' -> isLiteral = true;
        case 'n', 'm', 'p', 's', 'w' -> {
          dotStopsAtLine = flag != 's' && flag != 'w';
          anchorsAtLine = flag != 's' && flag != 'p';
        }
        default ->
            throw new EvaluationException(
                "\"" + flags + "\" has other flags than c, g, i, m, n, p, q, s, t, w and x");
      }
    }
  }

  private String restate(String expression) {
    StringBuilder java = new StringBuilder();
    Matcher token = TOKEN.matcher(expression);
    boolean canRepeat = false;
    boolean inComment = false;
    for (int read = 0; read < expression.length(); ) {
      char first = expression.charAt(read);
      if (inComment || (isExpanded && (first == '#' || Character.isWhitespace(first)))) {
        inComment = (inComment || first == '#') && first != '\n';
        read++;
      } else if (token.region(read, expression.length()).lookingAt()) {
        read = token.end();
        String text = token.group();
        if (token.group("repeat") != null && !canRepeat) {
          throw invalid("there is nothing to repeat");
        }
        if (!text.startsWith("(?#")) {
          canRepeat =
              token.group("repeat") == null
                  && "(|^$".indexOf(first) < 0
                  && !ANCHORS.containsKey(text);
          java.append(restate(token));
        }
      }
    }
    return java.toString();
  }

  private String restate(Matcher token) {
    String text = token.group();
    if (ANCHORS.containsKey(text)) {
      return requireNonNull(ANCHORS.get(text));
    }
    if (token.group("members") != null) {
      String members =
          MEMBER
              .matcher(token.group("members"))
              .replaceAll(member -> Matcher.quoteReplacement(member(member)));
      return token.group("negated").isEmpty()
          ? "[" + members + "]"
          : "[^" + (dotStopsAtLine ? "[\\n]" : "") + "[" + members + "]]";
    }
    return switch (text) {
      case "." -> dotStopsAtLine ? "[^\\n]" : "(?s:.)";
      case "^" -> anchorsAtLine ? "(?<![^\\n])" : "\\A";
      case "$" -> anchorsAtLine ? "(?![^\\n])" : "\\z";
      case "{", "}" -> "\\" + text;
      default -> text.startsWith("\\") && !text.matches("\\\\[1-9]\\d?") ? escape(text) : text;
    };
  }

  private String member(MatchResult member) {
    if (member.group(1) != null) {
      return named(member.group(1));
    }
    String text = member.group();
    return text.startsWith("\\") ? escape(text) : "[]&^".contains(text) ? "\\" + text : text;
  }

  private String named(String name) {
    String members =
        CLASSES.get(ignoresCase && (name.equals("lower") || name.equals("upper")) ? "alpha" : name);
    if (members == null) {
      throw invalid("there is no class " + name);
    }
    return members;
  }

  /** An escape that stands for a character or a class. */
  private String escape(String text) {
    if (text.length() == 1) {
      throw invalid("it ends in a backslash");
    }
    char letter = text.charAt(1);
    String shorthand = SHORTHANDS.get(Ascii.toLowerCase(letter));
    if (shorthand != null) {
      return Ascii.isUpperCase(letter) ? "[^" + named(shorthand) + "]" : named(shorthand);
    }
    int control = "abBefnrtv".indexOf(letter);
    if (control >= 0) {
      return character("\7\b\\\33\f\n\r\t\13".charAt(control));
    }
    if (text.length() > 2 && "xuU".indexOf(letter) >= 0) {
      return "\\x{" + text.substring(2) + "}";
    }
    if (text.matches("\\\\(0|[0-7]{2,3})")) {
      return character(Integer.parseInt(text.substring(1), 8));
    }
    if (letter == 'c' && text.length() > 2) {
      return character(text.charAt(2) & 0x1f);
    }
    if (letter < 0x80 && Character.isLetterOrDigit(letter)) {
      throw invalid(text + " is no escape");
    }
    return character(text.codePointAt(1));
  }

  private static String character(int code) {
    return "\\x{" + Integer.toHexString(code) + "}";
  }

  private EvaluationException invalid(String reason) {
    return new EvaluationException("\"" + pattern + "\" is not a regular expression: " + reason);
  }

  /**
   * The regular expression of a SIMILAR TO pattern, in which escaped quotes mark the part to take.
   */
  static String fromSimilar(String pattern, String escape) {
    require(
        escape.codePointCount(0, escape.length()) <= 1, "an ESCAPE must be one character or none");
    StringBuilder regex = new StringBuilder("^(?:");
    boolean isEscaped = false;
    boolean inBrackets = false;
    int quotes = 0;
    for (String symbol : pattern.codePoints().mapToObj(Character::toString).toList()) {
      if (isEscaped && symbol.equals("\"") && !inBrackets) {
        require(++quotes <= 2, "a SIMILAR TO pattern has at most two escaped quotes");
        regex.append(quotes == 1 ? "){1,1}?(" : "){1,1}(?:");
      } else if (isEscaped) {
        regex.append('\\').append(symbol);
      } else if (!symbol.equals(escape)) {
        inBrackets =
            inBrackets
                ? !symbol.equals("]") || regex.toString().matches("(?s).*(\\[\\^?|\\[:[a-z]+:)")
                : symbol.equals("[");
        regex.append(inBrackets && !symbol.equals("\\") ? symbol : fromSimilar(symbol));
      }
      isEscaped = !isEscaped && symbol.equals(escape);
    }
    return regex + ")$";
  }

  private static String fromSimilar(String symbol) {
    return switch (symbol) {
      case "%" -> ".*";
      case "_" -> ".";
      case "(" -> "(?:";
      case "\\", ".", "^", "$" -> "\\" + symbol;
      default -> symbol;
    };
  }
}
