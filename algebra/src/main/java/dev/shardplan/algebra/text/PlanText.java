package dev.shardplan.algebra.text;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A plan as people read it: totals, then each fragment as a tree beside its figures, then
 * assumptions.
 *
 * <pre>{@code
 * System.out.println(PlanText.of(optimizer.optimize(query)));
 * }</pre>
 */
public final class PlanText {
  private static final int COLUMN_WIDTH = 8;

  private final StringBuilder text = new StringBuilder();
  private final OperatorText operators;
  private final Function<PhysicalNode, String> remarks;

  private PlanText(Plan plan, Function<PhysicalNode, String> remarks) {
    this.operators = new OperatorText(plan);
    this.remarks = remarks;
  }

  /** The same plan always gives the same text. */
  public static String of(Plan plan) {
    return new PlanText(plan, node -> "").write("", plan, "");
  }

  /**
   * With the query's name, how the plan was found, and a remark at the end of each operator's line.
   */
  public static String of(String query, Plan plan, Function<PhysicalNode, String> remarks) {
    String origin =
        "Planned in "
            + Units.seconds(plan.planning().millis() / 1000)
            + (plan.planning().exact()
                ? " by exact search"
                : ", in part greedily: exact search ran out of budget or time");
    return new PlanText(plan, remarks).write(query + ": ", plan, origin + "\n");
  }

  /** A plan that was not searched for. */
  public static String ofGiven(String name, Plan plan) {
    return new PlanText(plan, node -> "").write(name + ": ", plan, "Priced as it stands\n");
  }

  private String write(String lead, Plan plan, String origin) {
    Estimate total = plan.estimate();
    text.append(printable(lead))
        .append(Units.seconds(total.seconds()))
        .append(" (CPU ")
        .append(Units.seconds(total.cpuSeconds()))
        .append(", disk ")
        .append(Units.seconds(total.diskSeconds()))
        .append(", network ")
        .append(Units.seconds(total.networkSeconds()))
        .append(")\n")
        .append(Units.rows(total.rows()))
        .append(", ")
        .append(Units.bytes(total.networkBytes()))
        .append(" sent, ")
        .append(Units.bytes(total.peakMemoryBytes()))
        .append(" peak memory on one machine\n")
        .append(origin)
        .append('\n');
    row("rows", "sent", "memory", "time", "");
    for (Fragment fragment : plan.fragments()) {
      row(
          "",
          "",
          "",
          "",
          "Fragment "
              + fragment.id()
              + " on "
              + Units.machines(fragment.machines())
              + (fragment == plan.result() ? ", the result" : ""));
      node(fragment.root(), fragment.machines(), "", true);
    }
    return text.append(assumptions(plan.assumptions())).toString();
  }

  /** A list under a heading, or nothing if there are none. */
  public static String assumptions(Collection<String> assumptions) {
    return assumptions.isEmpty()
        ? ""
        : assumptions.stream()
            .map(PlanText::printable)
            .collect(joining("\n  - ", "\nAssumptions:\n  - ", "\n"));
  }

  /** Without the control characters that a terminal would obey. */
  public static String printable(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
  }

  private void node(
      PhysicalNode node, List<String> readersMachines, String indent, boolean isLast) {
    Estimate own = node.estimate();
    String place =
        node.machines().equals(readersMachines)
            ? ""
            : " [on " + Units.machines(node.machines()) + "]";
    row(
        Units.count(own.rows()),
        own.networkBytes() == 0 ? "" : Units.bytes(own.networkBytes()),
        own.peakMemoryBytes() == 0 ? "" : Units.bytes(own.peakMemoryBytes()),
        own.seconds() == 0 ? "" : Units.seconds(own.seconds()),
        indent
            + (isLast ? "└─ " : "├─ ")
            + node.operator().accept(operators).line()
            + place
            + remarks.apply(node));
    for (int i = 0; i < node.inputs().size(); i++) {
      node(
          node.inputs().get(i),
          node.machines(),
          indent + (isLast ? "   " : "│  "),
          i == node.inputs().size() - 1);
    }
  }

  private void row(String rows, String sent, String memory, String time, String label) {
    String figures =
        Stream.of(rows, sent, memory, time)
            .map(figure -> Strings.padStart(figure, COLUMN_WIDTH, ' '))
            .collect(joining(" "));
    text.append((figures + "  " + printable(label)).stripTrailing()).append('\n');
  }
}
