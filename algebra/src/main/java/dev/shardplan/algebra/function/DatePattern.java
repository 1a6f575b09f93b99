package dev.shardplan.algebra.function;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A template such as {@code YYYY-MM-DD HH24:MI}, by which a timestamp is written or read. */
final class DatePattern {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(FM|fm)?(?:(MONTH|Month|month|MON|Mon|mon|DAY|Day|day|DY|Dy|dy|[AP]M|[ap]m)"
              + "|((?i:Y,YYY|SSSSS?|IDDD|IYY(?!Y)|FF[1-6]|TZ[HM]?|[AP]\\.M\\.|B\\.?C|A\\.?D|CC|RM|OF|FX|TM|J))"
              + "|((?i:HH24|HH12|HH|MI|SS|MS|US|YYYY|YYY|YY|Y|IYYY|IW|ID|MM|DDD|DD|D|WW|W|Q))(TH|th)?"
              + "|((?i:IY|I)))"
              + "|\"([^\"]*)\"?|(.)",
          Pattern.DOTALL);
  private static final Pattern FIELD_TEXT = Pattern.compile("[^\\p{Alnum}]*+(\\d+|\\p{Alpha}+)");
  private static final int LONGEST_NAME = 9;

  /** A field that is written as a number of so many digits. */
  private record Numeric(TemporalField field, int digits) {}

  private static final ImmutableMap<String, Numeric> NUMERIC =
      ImmutableMap.<String, Numeric>builder()
          .put("yyyy", new Numeric(ChronoField.YEAR, 4))
          .put("yyy", new Numeric(ChronoField.YEAR, 3))
          .put("yy", new Numeric(ChronoField.YEAR, 2))
          .put("y", new Numeric(ChronoField.YEAR, 1))
          .put("iyyy", new Numeric(IsoFields.WEEK_BASED_YEAR, 4))
          .put("q", new Numeric(IsoFields.QUARTER_OF_YEAR, 1))
          .put("mm", new Numeric(ChronoField.MONTH_OF_YEAR, 2))
          .put("iw", new Numeric(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2))
          .put("ww", new Numeric(ChronoField.ALIGNED_WEEK_OF_YEAR, 2))
          .put("w", new Numeric(ChronoField.ALIGNED_WEEK_OF_MONTH, 1))
          .put("ddd", new Numeric(ChronoField.DAY_OF_YEAR, 3))
          .put("dd", new Numeric(ChronoField.DAY_OF_MONTH, 2))
          .put("d", new Numeric(WeekFields.SUNDAY_START.dayOfWeek(), 1))
          .put("id", new Numeric(ChronoField.DAY_OF_WEEK, 1))
          .put("hh24", new Numeric(ChronoField.HOUR_OF_DAY, 2))
          .put("hh12", new Numeric(ChronoField.CLOCK_HOUR_OF_AMPM, 2))
          .put("hh", new Numeric(ChronoField.CLOCK_HOUR_OF_AMPM, 2))
          .put("mi", new Numeric(ChronoField.MINUTE_OF_HOUR, 2))
          .put("ss", new Numeric(ChronoField.SECOND_OF_MINUTE, 2))
          .put("ms", new Numeric(ChronoField.MILLI_OF_SECOND, 3))
          .put("us", new Numeric(ChronoField.MICRO_OF_SECOND, 6))
          .buildOrThrow();

  private sealed interface Part {}

  private record Verbatim(String text) implements Part {}

  private record Digits(String code, Numeric number, boolean padded, String ordinal)
      implements Part {}

  /** A month, a weekday or a half of the day, in the case in which the code is spelt. */
  private record Word(String code, boolean padded) implements Part {
    ChronoField field() {
      return switch (Names.fold(code).charAt(0)) {
        case 'm' -> ChronoField.MONTH_OF_YEAR;
        case 'd' -> ChronoField.DAY_OF_WEEK;
        default -> ChronoField.AMPM_OF_DAY;
      };
    }

    boolean isFull() {
      return code.equalsIgnoreCase("month") || code.equalsIgnoreCase("day");
    }

    String name(int value) {
      if (field() == ChronoField.AMPM_OF_DAY) {
        return value == 0 ? "AM" : "PM";
      }
      String name =
          field() == ChronoField.MONTH_OF_YEAR
              ? Month.of(value).name()
              : DayOfWeek.of(value).name();
      return isFull() ? name : name.substring(0, 3);
    }
  }

  private final String template;
  private final List<Part> parts = new ArrayList<>();

  DatePattern(String template) {
    this.template = template;
    Matcher token = TOKEN.matcher(template);
    while (token.find()) {
      boolean padded = token.group(1) == null;
      if (token.group(2) != null) {
        parts.add(new Word(token.group(2), padded));
      } else if (token.group(4) != null) {
        parts.add(
            new Digits(
                token.group(4),
                Definitions.lookUp(NUMERIC, "date pattern", token.group(4)),
                padded,
                Objects.toString(token.group(5), "")));
      } else if (token.group(3) != null || token.group(6) != null) {
        throw unsupported(token.group());
      } else {
        parts.add(new Verbatim(token.group(7) != null ? token.group(7) : token.group(8)));
      }
    }
  }

  private EvaluationException unsupported(String code) {
    return new EvaluationException(
        "the date pattern \"" + code + "\" in \"" + template + "\" is not supported");
  }

  String format(LocalDateTime time) {
    StringBuilder text = new StringBuilder();
    for (Part part : parts) {
      if (part instanceof Digits digits) {
        text.append(format(digits, time.get(digits.number.field)));
      } else if (part instanceof Word word) {
        String name = word.name(time.get(word.field()));
        String cased =
            spell(name.substring(0, 1), word.code.charAt(0))
                + spell(name.substring(1), word.code.charAt(1));
        text.append(
            word.padded && word.isFull() ? Strings.padEnd(cased, LONGEST_NAME, ' ') : cased);
      } else {
        text.append(((Verbatim) part).text);
      }
    }
    return text.toString();
  }

  private static String format(Digits part, int value) {
    int width = part.number.digits;
    int shown = width < 4 ? value % (int) LongMath.pow(10, width) : value;
    String text =
        Strings.padStart(
            Integer.toString(shown), part.padded || isFraction(part.number.field) ? width : 0, '0');
    if (part.ordinal.isEmpty()) {
      return text;
    }
    int last = shown % 100 / 10 == 1 ? 0 : shown % 10;
    return text
        + spell(
            last == 1 ? "ST" : last == 2 ? "ND" : last == 3 ? "RD" : "TH", part.ordinal.charAt(0));
  }

  private static String spell(String capitals, char like) {
    return Character.isUpperCase(like) ? capitals : Names.fold(capitals);
  }

  private static boolean isFraction(TemporalField field) {
    return field == ChronoField.MILLI_OF_SECOND || field == ChronoField.MICRO_OF_SECOND;
  }

  /**
   * Any separator stands for any other, and fields beyond the text's end take their least value.
   */
  LocalDateTime parse(String text) {
    Map<TemporalField, Integer> fields = new HashMap<>();
    Matcher next = FIELD_TEXT.matcher(text);
    int position = 0;
    try {
      for (int i = 0; i < parts.size() && next.region(position, text.length()).lookingAt(); i++) {
        String found = next.group(1);
        if (parts.get(i) instanceof Digits part) {
          boolean abuts =
              part.ordinal.isEmpty() && i + 1 < parts.size() && parts.get(i + 1) instanceof Digits;
          String digits =
              abuts ? found.substring(0, Math.min(found.length(), part.number.digits)) : found;
          fields.put(part.number.field, read(part, digits));
          position =
              Math.min(next.start(1) + digits.length() + part.ordinal.length(), text.length());
        } else if (parts.get(i) instanceof Word word) {
          int value = read(word, found);
          fields.put(word.field(), value);
          position = next.start(1) + word.name(value).length();
        } else {
          String letters = ((Verbatim) parts.get(i)).text;
          position +=
              CharMatcher.forPredicate(Character::isLetterOrDigit).matchesAnyOf(letters)
                  ? Math.min(letters.length(), text.length() - position)
                  : 0;
        }
      }
      return assemble(fields);
    } catch (NumberFormatException | DateTimeException e) {
      throw new EvaluationException(
          "\"" + text + "\" is not a valid date of the form \"" + template + "\"");
    }
  }

  private int read(Digits part, String digits) {
    TemporalField field = part.number.field;
    if (!(field instanceof ChronoField) || Names.fold(part.code).matches("ww?|id|y|yyy")) {
      throw unsupported(part.code);
    }
    int value =
        Integer.parseInt(
            isFraction(field) ? Strings.padEnd(digits, part.number.digits, '0') : digits);
    if (part.code.equalsIgnoreCase("yy") && digits.length() <= 2) {
      return value + (value < 70 ? 2000 : 1900);
    }
    return field.range().checkValidIntValue(value, field);
  }

  private static int read(Word word, String found) {
    return IntStream.rangeClosed(
            (int) word.field().range().getMinimum(), (int) word.field().range().getMaximum())
        .filter(value -> found.toUpperCase(Locale.ROOT).startsWith(word.name(value)))
        .findFirst()
        .orElseThrow(() -> new DateTimeException(found));
  }

  private static LocalDateTime assemble(Map<TemporalField, Integer> fields) {
    int year = fields.getOrDefault(ChronoField.YEAR, 0);
    Integer dayOfYear = fields.get(ChronoField.DAY_OF_YEAR);
    LocalDate date =
        dayOfYear != null
            ? LocalDate.ofYearDay(year, dayOfYear)
            : LocalDate.of(
                year,
                fields.getOrDefault(ChronoField.MONTH_OF_YEAR, 1),
                fields.getOrDefault(ChronoField.DAY_OF_MONTH, 1));
    int hour =
        fields.getOrDefault(ChronoField.CLOCK_HOUR_OF_AMPM, 0) % 12
            + 12 * fields.getOrDefault(ChronoField.AMPM_OF_DAY, 0);
    int micros =
        1000 * fields.getOrDefault(ChronoField.MILLI_OF_SECOND, 0)
            + fields.getOrDefault(ChronoField.MICRO_OF_SECOND, 0);
    return date.atTime(
        fields.getOrDefault(ChronoField.HOUR_OF_DAY, 0) + hour,
        fields.getOrDefault(ChronoField.MINUTE_OF_HOUR, 0),
        fields.getOrDefault(ChronoField.SECOND_OF_MINUTE, 0),
        1000 * micros);
  }
}
