package dev.shardplan.optimizer.compare;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;

/** A comparison as JSON. Each entry's {@code plan} can be read by {@link PlanJson}. */
public final class ComparisonJson {
  private ComparisonJson() {}

  /** The entries, in order. */
  public static ArrayNode write(Comparison comparison) {
    return Json.array(comparison.entries(), entry -> entry(comparison, entry));
  }

  private static ObjectNode entry(Comparison comparison, Comparison.Entry entry) {
    ObjectNode plan = PlanJson.write(entry.plan());
    ObjectNode json = Json.object().put("label", entry.label());
    entry.settings().forEach(json.putObject("settings")::put);
    json.set("estimate", plan.get("estimate"));
    double ratio = comparison.ratio(entry);
    json.put("ratio", Double.isFinite(ratio) ? ratio : null);
    Bottleneck bottleneck = entry.bottleneck();
    json.putObject("bottleneck")
        .put("resource", Names.of(bottleneck.resource()))
        .put("place", bottleneck.place())
        .put("seconds", bottleneck.seconds())
        .put("share", bottleneck.share());
    json.set("changes", Json.array(entry.changes(), ComparisonJson::decision));
    json.set("machines", Json.array(entry.loads(), ComparisonJson::load));
    return json.set("plan", plan);
  }

  private static ObjectNode decision(Decision decision) {
    return Json.object()
        .put("kind", Names.of(decision.kind()))
        .put("action", decision.action())
        .put("effect", decision.effect())
        .put("extraSeconds", decision.extraSeconds());
  }

  private static ObjectNode load(MachineLoad load) {
    return Json.object()
        .put("name", load.machine().name())
        .put("cpuSeconds", load.cpuSeconds())
        .put("diskSeconds", load.diskSeconds())
        .put("networkSeconds", load.networkSeconds())
        .put("sentBytes", load.sentBytes())
        .put("receivedBytes", load.receivedBytes())
        .put("peakMemoryBytes", load.peakMemoryBytes());
  }
}
