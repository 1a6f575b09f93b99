package dev.shardplan.cluster;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of quantity in a cluster state, each read as a number or as text with a unit. */
enum Quantity {
  SIZE("a size such as \"64 GiB\""),
  RATE("a rate such as \"2 GB/s\" or \"10 Gbit/s\""),
  TIME("a time such as \"80 ms\"");

  /** Within these, no price overflows. */
  private static final double SMALLEST = 1e-30;

  private static final double LARGEST = 1e30;
  private static final int LONGEST_TEXT = 100;
  private static final Pattern AMOUNT =
      Pattern.compile(
          "\\s*(\\d+\\.?\\d*(?:[eE][+-]?\\d+)?|\\.\\d+)\\s*(\\S*?(?: ?/ ?\\S+)?)\\s*",
          Pattern.UNICODE_CHARACTER_CLASS);
  private static final Pattern DATA_UNIT =
      Pattern.compile("(?:([kmgtp])(i?))?(b|bits?|bytes?)?(/s|/sec|ps)?", Pattern.CASE_INSENSITIVE);
  private static final ImmutableMap<String, Double> SECONDS =
      ImmutableMap.of(
          "", 1.0, "ns", 1e-9, "us", 1e-6, "\u00b5s", 1e-6, "\u03bcs", 1e-6, "ms", 1e-3, "s", 1.0,
          "sec", 1.0, "min", 60.0);

  private final String example;

  Quantity(String example) {
    this.example = example;
  }

  /** In bytes, bytes a second or seconds. Only a time may be zero. */
  double read(JsonInput json) {
    double amount = json.node().isTextual() ? parse(json) : json.amount();
    if (amount == 0 && this != TIME) {
      throw malformed(json);
    }
    if (amount < SMALLEST && this != TIME) {
      throw json.expected("at least " + SMALLEST);
    }
    return checked(amount, json);
  }

  /** A count or a width, which has no unit. */
  static double plain(JsonInput json) {
    return checked(json.amount(), json);
  }

  private static double checked(double amount, JsonInput json) {
    if (amount > LARGEST) {
      throw json.expected("at most " + LARGEST);
    }
    return amount;
  }

  private double parse(JsonInput json) {
    Matcher parts = AMOUNT.matcher(json.text());
    if (json.text().length() > LONGEST_TEXT || !parts.matches()) {
      throw malformed(json);
    }
    String unit = parts.group(2).replace(" ", "");
    Double factor = this == TIME ? SECONDS.get(Names.fold(unit)) : bytes(unit, json);
    if (factor == null) {
      throw malformed(json);
    }
    return Double.parseDouble(parts.group(1)) * factor;
  }

  private @Nullable Double bytes(String unit, JsonInput json) {
    Matcher parts = DATA_UNIT.matcher(unit);
    if (!parts.matches() || (!unit.isEmpty() && (parts.group(4) != null) != (this == RATE))) {
      return null;
    }
    double prefix =
        parts.group(1) == null
            ? 1
            : Math.pow(
                parts.group(2).isEmpty() ? 1000 : 1024,
                "kmgtp".indexOf(Names.fold(parts.group(1))) + 1);
    String base = Objects.requireNonNullElse(parts.group(3), "B");
    if (this == RATE && base.equals("b") && !parts.group(4).equalsIgnoreCase("ps")) {
      throw json.error(
          "\""
              + json.text()
              + "\" could mean bits or bytes; write GB/s for bytes, or Gbit/s for bits");
    }
    boolean isBits = Names.fold(base).startsWith("bit") || (this == RATE && base.equals("b"));
    return isBits ? prefix / Byte.SIZE : prefix;
  }

  private InvalidInputException malformed(JsonInput json) {
    return json.expected(example);
  }
}
