package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.OperatorText;
import dev.shardplan.embedded.Profile;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a picture of a plan shows, whoever draws it: a box for each operator, in a group for each
 * fragment, and an arrow wherever rows pass. A receive that only hands rows on gets no box: the
 * arrow of its send goes straight to their reader.
 */
final class PlanGraph {
  /**
   * An operator.
   *
   * @param id its number within the plan
   * @param actual what it gave when the plan ran, if that was counted
   */
  record Box(
      int id,
      int fragment,
      PhysicalNode node,
      OperatorText.Label label,
      Optional<Profile.Counts> actual) {
    double seconds() {
      return node.estimate().seconds();
    }

    /** The size of its output: on the network if it sends, and as counted if it has run. */
    double bytes() {
      return node.operator() instanceof Operator.Send
          ? actual
              .map(counts -> (double) counts.networkBytes())
              .orElse(node.estimate().networkBytes())
          : actual.map(counts -> (double) counts.bytes()).orElse(node.estimate().bytes());
    }

    /** The estimated figures, and on a second line the actual ones. */
    List<String> figures() {
      Estimate own = node.estimate();
      String estimated = figures(own.rows(), own.bytes(), own.networkBytes());
      return actual
          .map(
              counts ->
                  List.of(
                      "estimated " + estimated,
                      "actual "
                          + figures(
                              (double) counts.rows(),
                              (double) counts.bytes(),
                              (double) counts.networkBytes())))
          .orElse(List.of(estimated));
    }

    private String figures(double rows, double bytes, double sent) {
      return Units.rows(rows)
          + " · "
          + (node.operator() instanceof Operator.Send
              ? Units.bytes(sent) + " sent"
              : Units.bytes(bytes));
    }

    /** The factor by which the estimate of rows missed, either way; 1 if nothing was counted. */
    double miss() {
      double estimated = Math.max(1, node.estimate().rows());
      double counted =
          actual.map(counts -> Math.max(1.0, (double) counts.rows())).orElse(estimated);
      return Math.max(estimated / counted, counted / estimated);
    }
  }

  /** A fragment's boxes, readers before their inputs. */
  record Group(Fragment fragment, String title, ImmutableList<Box> boxes) {
    String machines() {
      return Units.machines(fragment.machines());
    }
  }

  /**
   * Rows on their way from an operator to its reader.
   *
   * @param input which of the reader's inputs they are
   */
  record Arrow(Box from, Box to, int input) {
    boolean crossesNetwork() {
      return from.node().operator() instanceof Operator.Send;
    }
  }

  private final Plan plan;
  private final Map<PhysicalNode, Box> boxes = new IdentityHashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private final List<Arrow> arrows = new ArrayList<>();

  PlanGraph(Plan plan, @Nullable Profile profile) {
    this.plan = plan;
    OperatorText text = new OperatorText(plan);
    for (Fragment fragment : plan.fragments()) {
      ImmutableList.Builder<Box> members = ImmutableList.builder();
      for (PhysicalNode node : fragment.nodes()) {
        if (node == fragment.root() || !onlyHandsOn(node)) {
          Box box =
              new Box(
                  boxes.size(),
                  fragment.id(),
                  node,
                  node.operator().accept(text),
                  profile == null ? Optional.empty() : profile.of(node));
          boxes.put(node, box);
          members.add(box);
          List<PhysicalNode> sources = sourcesOf(node);
          for (int input = 0; input < sources.size(); input++) {
            arrows.add(new Arrow(requireNonNull(boxes.get(sources.get(input))), box, input));
          }
        }
      }
      String title =
          "Fragment " + fragment.id() + (fragment == plan.result() ? ", the result" : "");
      groups.add(new Group(fragment, title, members.build().reverse()));
    }
  }

  private static boolean onlyHandsOn(PhysicalNode node) {
    return node.operator() instanceof Operator.Receive && node.estimate().seconds() == 0;
  }

  private List<PhysicalNode> sourcesOf(PhysicalNode node) {
    if (node.operator() instanceof Operator.Receive receive) {
      return List.of(plan.fragments().get(receive.fragment()).root());
    }
    if (node.operator() instanceof Operator.TempScan scan) {
      return List.of(plan.fragments().get(scan.fragment()).root());
    }
    return mapAll(node.inputs(), input -> onlyHandsOn(input) ? sourcesOf(input).get(0) : input);
  }

  Plan plan() {
    return plan;
  }

  List<Group> groups() {
    return groups;
  }

  List<Arrow> arrows() {
    return arrows;
  }

  List<Box> boxes() {
    return groups.stream().flatMap(group -> group.boxes().stream()).toList();
  }
}
