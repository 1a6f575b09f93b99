package dev.shardplan.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.optimizer.search.Trace;
import java.util.List;

/** How a plan was found, as text and as JSON. */
final class TraceReport {
  private TraceReport() {}

  static String text(Trace trace) {
    TextTable variants = new TextTable("<><<");
    trace
        .variants()
        .forEach(
            variant ->
                variants.add(
                    List.of(
                        "",
                        Units.seconds(variant.seconds()),
                        variant.isKept() ? "kept" : "dropped",
                        variant.name())));
    TextTable searches = new TextTable("<>>><");
    searches.add(List.of("", "relations", "sub-joins", "pairs", "method"));
    trace
        .searches()
        .forEach(
            search ->
                searches.add(
                    List.of(
                        "",
                        Integer.toString(search.relations()),
                        Integer.toString(search.subJoins()),
                        Long.toString(search.pairs()),
                        Names.of(search.method()))));
    return "Rewrites that fired: "
        + (trace.rewrites().isEmpty()
            ? "none"
            : PlanText.printable(String.join(", ", trace.rewrites())))
        + "\n\nForms that were priced:\n"
        + variants
        + (trace.searches().isEmpty() ? "" : "\nJoin searches:\n" + searches);
  }

  static ObjectNode json(Trace trace) {
    ObjectNode json = Json.object();
    json.set("rewrites", Json.array(trace.rewrites(), Json::value));
    json.set(
        "variants",
        Json.array(
            trace.variants(),
            variant ->
                Json.object()
                    .put("name", variant.name())
                    .put("seconds", variant.seconds())
                    .put("kept", variant.isKept())));
    return json.set(
        "searches",
        Json.array(
            trace.searches(),
            search ->
                Json.object()
                    .put("relations", search.relations())
                    .put("method", Names.of(search.method()))
                    .put("subJoins", search.subJoins())
                    .put("pairs", search.pairs())));
  }
}
