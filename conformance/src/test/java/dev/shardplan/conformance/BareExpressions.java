package dev.shardplan.conformance;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * Draws well-typed trees of operators and prints them without parentheses, so that the ranks of the
 * operators decide what each text means.
 */
final class BareExpressions {
  private static final int DEPTH = 3;
  private static final Pattern OPERAND = Pattern.compile("\\{(\\w)}");

  /** By their types: a number, a truth value and a text. */
  private static final Map<String, List<String>> LEAVES =
      Map.of(
          "n", List.of("a", "b", "1", "2", "3", "7", "NULL::int"),
          "p", List.of("p", "true", "false", "NULL::boolean"),
          "s", List.of("s", "'abc'::text", "'a%'::text", "'2'::text", "'true'::text"));

  private static final Map<String, List<String>> FORMS =
      Map.of(
          "n",
              List.of(
                  "{n} + {n}",
                  "{n} - {n}",
                  "{n} * {n}",
                  "{n} / {n}",
                  "{n} % {n}",
                  "{n} ^ 2",
                  "2 ^ {n}",
                  "- {n}",
                  "+ {n}",
                  "~ {n}",
                  "@ {n}",
                  "{n} & {n}",
                  "{n} | {n}",
                  "{n} # {n}",
                  "{n} << {n}",
                  "{n} >> {n}",
                  "{n} OPERATOR(pg_catalog.*) {n}",
                  "{n}::bigint",
                  "{p}::int",
                  "CASE WHEN {p} THEN {n} ELSE {n} END"),
          "p",
              List.of(
                  "{p} AND {p}",
                  "{p} OR {p}",
                  "NOT {p}",
                  "{n} < {n}",
                  "{n} = {n}",
                  "{n} >= {n}",
                  "{s} <> {s}",
                  "{p} = {p}",
                  "{p} > {p}",
                  "{n} IS NULL",
                  "{p} IS NOT NULL",
                  "{s} ISNULL",
                  "{p} NOTNULL",
                  "{p} IS TRUE",
                  "{p} IS NOT FALSE",
                  "{p} IS UNKNOWN",
                  "{n} IS DISTINCT FROM {n}",
                  "{p} IS NOT DISTINCT FROM {p}",
                  "{n} BETWEEN {n} AND {n}",
                  "{p} NOT BETWEEN {p} AND {p}",
                  "{n} BETWEEN SYMMETRIC {n} AND {n}",
                  "{n} IN ({n}, {n})",
                  "{p} NOT IN ({p})",
                  "{n} IN (SELECT a FROM u)",
                  "{n} = ANY (ARRAY[1, 3])",
                  "{p} <> ALL (SELECT c > 7 FROM u)",
                  "{s} LIKE {s}",
                  "{s} NOT ILIKE {s}",
                  "{s} LIKE {s} ESCAPE '!'",
                  "{s} SIMILAR TO {s}",
                  "{s} ~ {s}",
                  "{s} !~~ {s}",
                  "{n}::boolean"),
          "s", List.of("{s} || {s}", "{s} || {n}", "{p} || {s}", "{n}::text", "{s} COLLATE \"C\""));

  private final Random random;

  BareExpressions(Random random) {
    this.random = random;
  }

  String next() {
    return draw(any(List.of("n", "p", "p", "p", "s")), DEPTH);
  }

  private String draw(String type, int depth) {
    return depth == 0 || (depth < DEPTH && random.nextInt(3) == 0)
        ? any(LEAVES.get(type))
        : OPERAND
            .matcher(any(FORMS.get(type)))
            .replaceAll(operand -> draw(operand.group(1), depth - 1));
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
