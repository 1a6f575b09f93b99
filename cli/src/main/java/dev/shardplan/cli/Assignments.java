package dev.shardplan.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.compare.Sweep;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code NAME=VALUE} of an option. A value is JSON if it reads as such, and else text.
 */
final class Assignments {
  private static final Pattern JSON_VALUE =
      Pattern.compile("(?s)[\\[{\"].*|true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  private Assignments() {}

  static Map.Entry<String, String> split(String option, String assignment) {
    int equals = assignment.indexOf('=');
    if (equals <= 0) {
      throw new InvalidInputException("expected NAME=VALUE").at(option + " " + assignment);
    }
    return Map.entry(assignment.substring(0, equals).strip(), assignment.substring(equals + 1));
  }

  static JsonNode value(String option, String text) {
    try {
      return JSON_VALUE.matcher(text).matches()
          ? Json.parseObjectLiteral(text, InvalidInputException::new)
          : Json.value(text);
    } catch (InvalidInputException e) {
      throw e.inside(option + " " + text);
    }
  }

  /** The values between commas. A comma in brackets, braces or double quotes is a part of one. */
  static List<JsonNode> values(String option, String text) {
    List<JsonNode> values = new ArrayList<>();
    int start = 0;
    int depth = 0;
    boolean isQuoted = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      isQuoted ^= next == '"';
      depth += isQuoted ? 0 : next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
      if (next == ',' && depth == 0 && !isQuoted) {
        values.add(value(option, text.substring(start, i).strip()));
        start = i + 1;
      }
    }
    values.add(value(option, text.substring(start).strip()));
    return values;
  }

  /** The cluster under each combination of the {@code --set} options' values. */
  static List<Sweep.Point> sweep(Cluster cluster, List<String> settings) {
    Sweep sweep = Sweep.of(cluster);
    for (String setting : settings) {
      Map.Entry<String, String> parts = split("--set", setting);
      sweep = sweep.over(parts.getKey(), values("--set", parts.getValue()));
    }
    return sweep.points();
  }

  /** Braces hold the text of a document or an array, unless they give a constant its type. */
  private static JsonNode parameter(String text) {
    if (!text.startsWith("{")) {
      return value("--param", text);
    }
    try {
      JsonNode object = value("--param", text);
      return object.has("as") && object.has("value") ? object : Json.value(text);
    } catch (InvalidInputException notJson) {
      return Json.value(text);
    }
  }

  /** The {@code --param} options, as query JSON takes them. */
  static Map<String, @Nullable Object> parameters(List<String> assignments) {
    Map<String, @Nullable Object> parameters = new LinkedHashMap<>();
    for (String assignment : assignments) {
      Map.Entry<String, String> parts = split("--param", assignment);
      JsonInput json = JsonInput.of(parameter(parts.getValue()), InvalidInputException::new);
      try {
        parameters.put(
            CharMatcher.anyOf("$:").trimLeadingFrom(parts.getKey()),
            json.node().isArray()
                ? json.items().stream().map(item -> item.literal().value()).toList()
                : json.literal().value());
      } catch (InvalidInputException e) {
        throw e.inside("--param " + parts.getKey());
      }
    }
    return parameters;
  }
}
