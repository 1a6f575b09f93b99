package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Streams;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;

/**
 * A plan's {@link Origins}: one word for each operator, in the order of {@link Plan#nodes}, and a
 * checksum of those words and of the operators. An edit to either breaks the checksum, and the
 * origins are then left out.
 */
final class OriginsJson {
  private static final String JOIN = ":";

  private OriginsJson() {}

  static ObjectNode write(Plan plan, JsonNode fragments) {
    String words =
        String.join(" ", mapAll(plan.nodes(), node -> word(plan.origins().originOf(node))));
    return Json.object().put("operators", words).put("checksum", checksum(words, fragments));
  }

  private static String word(Origin origin) {
    return origin instanceof Origin.Join join
        ? Long.toHexString(join.left()) + JOIN + Long.toHexString(join.right())
        : Names.of((Origin.Step) origin);
  }

  static Origins read(JsonNode document, Plan plan) {
    String words = document.path("origins").path("operators").asText();
    if (words.isEmpty()
        || !document
            .path("origins")
            .path("checksum")
            .asText()
            .equals(checksum(words, document.path("fragments")))) {
      return Origins.UNKNOWN;
    }
    IdentityHashMap<PhysicalNode, Origin> origins = new IdentityHashMap<>();
    Streams.forEachPair(
        plan.nodes().stream(),
        Splitter.on(' ').splitToStream(words),
        (node, word) -> origins.put(node, origin(word)));
    return new Origins(plan.fragments(), origins);
  }

  private static Origin origin(String word) {
    List<String> sides = Splitter.on(JOIN).splitToList(word);
    return sides.size() == 2
        ? new Origin.Join(
            Long.parseUnsignedLong(sides.get(0), 16), Long.parseUnsignedLong(sides.get(1), 16))
        : Origin.Step.valueOf(word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  private static String checksum(String words, JsonNode fragments) {
    Hasher hasher = Hashing.murmur3_128().newHasher().putUnencodedChars(words);
    add(fragments, hasher);
    return hasher.hash().toString();
  }

  /** Neither the estimates count, nor how a tool has ordered the fields or spelt the numbers. */
  private static void add(JsonNode json, Hasher hasher) {
    hasher.putInt(json.isArray() ? json.size() : -1);
    if (json.isObject()) {
      for (String field : ImmutableSortedSet.copyOf(json.fieldNames())) {
        if (!field.equals("estimate")) {
          add(json.get(field), hasher.putUnencodedChars(field));
        }
      }
    } else if (json.isArray()) {
      json.forEach(item -> add(item, hasher));
    } else if (json.isNumber()) {
      hasher.putFloat(json.floatValue());
    } else {
      // An editor may have saved a name in another normal form.
      hasher.putUnencodedChars(Names.fold(json.asText()));
    }
  }
}
