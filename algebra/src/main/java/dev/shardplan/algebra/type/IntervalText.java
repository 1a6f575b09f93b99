package dev.shardplan.algebra.type;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads intervals as PostgreSQL does: in words, as the SQL standard writes them, and in ISO 8601.
 */
final class IntervalText {
  private static final ImmutableSet<String> FIELDS =
      ImmutableSet.of(
          "year",
          "month",
          "day",
          "hour",
          "minute",
          "second",
          "year to month",
          "day to hour",
          "day to minute",
          "day to second",
          "hour to minute",
          "hour to second",
          "minute to second");
  private static final String NUMBER = "[+-]?(?:\\d{1,19}(?:\\.\\d{0,40})?|\\.\\d{1,40})";
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\G[\\s,@]*+(?:(?<sign>[+-]?)\\s*+(?:(?<first>\\d{1,10}):(?<second>\\d\\d?)(?::(?<third>\\d\\d?))?(?<fraction>\\.\\d{1,40})?"
              + "|(?<years>\\d{1,10})-(?<months>\\d\\d?)|(?<number>(?![+-])"
              + NUMBER
              + "))(?![\\d.:-])|(?<word>[a-z]++))");
  private static final Pattern ISO_PART = Pattern.compile("\\G(?:T|(" + NUMBER + ")([YMWDHS]))");
  private static final Pattern ISO_CALENDAR =
      Pattern.compile("P(\\d{4})-(\\d\\d)-(\\d\\d)(?:T(\\d\\d):(\\d\\d):(\\d\\d(?:\\.\\d+)?))?");

  private enum Unit {
    MILLENNIUM(12_000, 0, 0, "millennium millennia mil mils"),
    CENTURY(1200, 0, 0, "century centuries cent c"),
    DECADE(120, 0, 0, "decade decades dec decs"),
    YEAR(12, 0, 0, "year years y yr yrs"),
    QUARTER(3, 0, 0, "quarter quarters"),
    MONTH(1, 0, 0, "month months mon mons"),
    WEEK(0, 7, 0, "week weeks w"),
    DAY(0, 1, 0, "day days d"),
    HOUR(0, 0, 3600 * Interval.MICROS_PER_SECOND, "hour hours h hr hrs"),
    MINUTE(0, 0, 60 * Interval.MICROS_PER_SECOND, "minute minutes m min mins"),
    SECOND(0, 0, Interval.MICROS_PER_SECOND, "second seconds s sec secs"),
    MILLISECOND(0, 0, 1000, "millisecond milliseconds ms msec msecs msecond mseconds"),
    MICROSECOND(0, 0, 1, "microsecond microseconds us usec usecs usecond useconds");

    private final int months;
    private final int days;
    private final long micros;
    private final ImmutableSet<String> names;

    Unit(int months, int days, long micros, String names) {
      this.months = months;
      this.days = days;
      this.micros = micros;
      this.names = ImmutableSet.copyOf(Splitter.on(' ').split(names));
    }

    static Unit named(String name) {
      for (Unit unit : values()) {
        if (unit.names.contains(name)) {
          return unit;
        }
      }
      throw new EvaluationException("\"" + name + "\" is not a unit of time");
    }

    /** A fraction of a year is rounded to months; that of a month or a week spills downwards. */
    Interval times(String number) {
      BigDecimal count = new BigDecimal(number);
      long whole = count.toBigInteger().longValueExact();
      double fraction = count.subtract(BigDecimal.valueOf(whole)).doubleValue();
      double spilt = fraction * (months == 1 ? Interval.DAYS_PER_MONTH : days);
      double rest = fraction * micros + (spilt % 1) * Interval.MICROS_PER_DAY;
      return new Interval(
              Math.toIntExact(Math.multiplyExact(whole, months)),
              Math.toIntExact(Math.multiplyExact(whole, days)),
              Math.multiplyExact(whole, micros))
          .plus(
              new Interval(
                  months > 1 ? (int) Math.rint(fraction * months) : 0,
                  (int) spilt,
                  (long) rest + (long) Math.rint(rest % 1)));
    }
  }

  private final String text;
  private final String fields;
  private final Set<Unit> seen = EnumSet.noneOf(Unit.class);
  private Interval sum = new Interval(0, 0, 0);

  private IntervalText(String text, String fields) {
    this.text = text;
    this.fields = fields;
  }

  static Interval parse(String text, String fields) {
    IntervalText reader = new IntervalText(text, fields);
    return text.startsWith("P") ? reader.iso() : reader.words();
  }

  static String lastOf(String fields) {
    if (!FIELDS.contains(fields)) {
      throw new EvaluationException(Names.unknown("interval field", fields, FIELDS));
    }
    return fields.substring(fields.lastIndexOf(' ') + 1);
  }

  /** A number counts what stands after it, so the tokens are taken from the last. */
  private Interval words() {
    String folded = Names.fold(text).stripTrailing();
    Deque<Matcher> tokens = new ArrayDeque<>();
    for (int read = 0; read < folded.length(); read = tokens.element().end()) {
      tokens.push(TOKEN.matcher(folded).region(read, folded.length()));
      check(tokens.element().lookingAt());
    }
    Unit unit = Unit.named(lastOf(fields));
    boolean isAgo = false;
    for (Matcher token : tokens) {
      String word = token.group("word");
      if (word != null) {
        isAgo |= word.equals("ago");
        unit = word.equals("ago") ? unit : Unit.named(word);
      } else if (token.group("first") != null) {
        clock(token);
        unit = Unit.DAY;
      } else if (token.group("years") != null) {
        check(Integer.parseInt(token.group("months")) < 12);
        sum = sum.plus(Unit.YEAR.times(token.group("sign") + token.group("years")));
        add(token.group("sign") + token.group("months"), Unit.MONTH);
        unit = Unit.MONTH;
      } else {
        add(token.group("sign") + token.group("number"), unit);
        unit = unit == Unit.HOUR ? Unit.DAY : unit;
      }
    }
    check(!seen.isEmpty());
    return isAgo ? sum.times(-1) : sum;
  }

  private void clock(Matcher token) {
    String fraction = Strings.nullToEmpty(token.group("fraction"));
    String third = token.group("third");
    List<String> parts =
        third == null && (!fraction.isEmpty() || fields.equals("minute to second"))
            ? List.of("0", token.group("first"), token.group("second"))
            : List.of(token.group("first"), token.group("second"), third == null ? "0" : third);
    check(Long.parseLong(parts.get(1)) < 60 && Long.parseLong(parts.get(2)) <= 60);
    String sign = token.group("sign");
    add(sign + parts.get(0), Unit.HOUR);
    add(sign + parts.get(1), Unit.MINUTE);
    add(sign + parts.get(2) + fraction, Unit.SECOND);
    check(seen.add(Unit.MILLISECOND) && seen.add(Unit.MICROSECOND));
  }

  private void add(String number, Unit unit) {
    check(seen.add(unit));
    sum = sum.plus(unit.times(number));
  }

  private Interval iso() {
    Matcher part = ISO_PART.matcher(ISO_CALENDAR.matcher(text).matches() ? designated() : text);
    part.region(1, part.regionEnd());
    boolean isTime = false;
    do {
      check(part.find());
      if (part.group(1) == null) {
        isTime = true;
      } else {
        String letter = Names.fold(part.group(2));
        check((isTime ? "hms" : "ymwd").contains(letter));
        sum =
            sum.plus(
                (!isTime && letter.equals("m") ? Unit.MONTH : Unit.named(letter))
                    .times(part.group(1)));
      }
    } while (part.end() < part.regionEnd());
    return sum;
  }

  private String designated() {
    return ISO_CALENDAR
        .matcher(text)
        .replaceFirst(text.contains("T") ? "P$1Y$2M$3DT$4H$5M$6S" : "P$1Y$2M$3D");
  }

  private void check(boolean isValid) {
    if (!isValid) {
      throw new EvaluationException(
          "\"" + Values.shortened(text) + "\" is not an interval such as '3 days'");
    }
  }
}
