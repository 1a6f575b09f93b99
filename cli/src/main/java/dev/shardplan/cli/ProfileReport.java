package dev.shardplan.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.OperatorText;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.embedded.Profile;
import java.util.Optional;

/** What a plan expected, beside what was counted when it ran. */
final class ProfileReport {
  private ProfileReport() {}

  static String text(String query, Plan plan, Profile profile) {
    StringBuilder text =
        new StringBuilder(
            PlanText.of(
                query, plan, node -> "  {" + remark(node.estimate(), profile.of(node)) + "}"));
    text.append("\nRan in this process in ")
        .append(Units.seconds(profile.seconds()))
        .append(", and sent ")
        .append(Units.bytes((double) profile.networkBytes()))
        .append('\n');
    for (Profile.Traffic link : profile.links()) {
      text.append("  ")
          .append(CharMatcher.javaIsoControl().replaceFrom(link.from() + " to " + link.to(), ' '))
          .append(": ")
          .append(size((double) link.rows(), (double) link.bytes(), 0))
          .append('\n');
    }
    return text.toString();
  }

  private static String remark(Estimate estimate, Optional<Profile.Counts> counts) {
    return "estimated "
        + size(estimate.rows(), estimate.bytes(), estimate.networkBytes())
        + "; "
        + counts
            .map(
                actual ->
                    "actual "
                        + size(
                            (double) actual.rows(),
                            (double) actual.bytes(),
                            (double) actual.networkBytes()))
            .orElse("not counted");
  }

  private static String size(double rows, double bytes, double sent) {
    return Units.rows(rows)
        + ", "
        + Units.bytes(bytes)
        + (sent == 0 ? "" : ", " + Units.bytes(sent) + " sent");
  }

  static ObjectNode json(Plan plan, Profile profile) {
    OperatorText names = new OperatorText(plan);
    ObjectNode json = Json.object();
    ArrayNode operators = json.putArray("operators");
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        ObjectNode operator =
            operators
                .addObject()
                .put("fragment", fragment.id())
                .put("operator", node.operator().accept(names).line());
        operator
            .putObject("estimated")
            .put("rows", node.estimate().rows())
            .put("bytes", node.estimate().bytes())
            .put("networkBytes", node.estimate().networkBytes());
        profile
            .of(node)
            .ifPresent(
                actual ->
                    operator
                        .putObject("actual")
                        .put("rows", actual.rows())
                        .put("bytes", actual.bytes())
                        .put("networkBytes", actual.networkBytes()));
      }
    }
    return json.set(
        "links",
        Json.array(
            profile.links(),
            link ->
                Json.object()
                    .put("from", link.from())
                    .put("to", link.to())
                    .put("rows", link.rows())
                    .put("bytes", link.bytes())));
  }
}
