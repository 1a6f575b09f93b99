package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.cli.report.PlanGraph.Arrow;
import dev.shardplan.cli.report.PlanGraph.Box;
import dev.shardplan.cli.report.PlanGraph.Group;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.eclipse.elk.alg.layered.options.FixedAlignment;
import org.eclipse.elk.alg.layered.options.LayeredOptions;
import org.eclipse.elk.alg.layered.options.NodePlacementStrategy;
import org.eclipse.elk.core.RecursiveGraphLayoutEngine;
import org.eclipse.elk.core.math.ElkPadding;
import org.eclipse.elk.core.math.KVector;
import org.eclipse.elk.core.options.CoreOptions;
import org.eclipse.elk.core.options.Direction;
import org.eclipse.elk.core.options.EdgeRouting;
import org.eclipse.elk.core.options.HierarchyHandling;
import org.eclipse.elk.core.options.PortConstraints;
import org.eclipse.elk.core.options.PortSide;
import org.eclipse.elk.core.util.ElkUtil;
import org.eclipse.elk.core.util.NullElkProgressMonitor;
import org.eclipse.elk.graph.ElkEdge;
import org.eclipse.elk.graph.ElkNode;
import org.eclipse.elk.graph.ElkPort;
import org.eclipse.elk.graph.util.ElkGraphUtil;

/** Where each part of a plan's diagram lies, by the Eclipse Layout Kernel. The result is on top. */
final class PlanLayout {
  /** A position, from the diagram's top left corner. */
  record Point(double x, double y) {}

  /** A rectangle, from the diagram's top left corner. */
  record Bounds(double x, double y, double width, double height) {}

  static final double BOX_WIDTH = 240;
  static final double GROUP_HEADING = 28;

  private final ElkNode root = ElkGraphUtil.createGraph();
  private final Map<Group, ElkNode> groups = new IdentityHashMap<>();
  private final Map<Box, ElkNode> boxes = new IdentityHashMap<>();
  private final Map<Arrow, ElkEdge> arrows = new IdentityHashMap<>();

  PlanLayout(PlanGraph graph, ToDoubleFunction<Box> height) {
    configure(root, new ElkPadding(8));
    root.setProperty(CoreOptions.ALGORITHM, LayeredOptions.ALGORITHM_ID);
    root.setProperty(CoreOptions.HIERARCHY_HANDLING, HierarchyHandling.INCLUDE_CHILDREN);
    // Centred, or a long chain of fragments drifts off to one side.
    root.setProperty(LayeredOptions.NODE_PLACEMENT_STRATEGY, NodePlacementStrategy.SIMPLE);
    Map<Box, ElkPort> outlets = new IdentityHashMap<>();
    for (Group group : graph.groups()) {
      ElkNode frame = ElkGraphUtil.createNode(root);
      configure(frame, new ElkPadding(GROUP_HEADING, 10, 10, 10));
      groups.put(group, frame);
      for (Box box : group.boxes()) {
        ElkNode node = ElkGraphUtil.createNode(frame);
        node.setDimensions(BOX_WIDTH, height.applyAsDouble(box));
        node.setProperty(CoreOptions.PORT_CONSTRAINTS, PortConstraints.FIXED_POS);
        outlets.put(box, port(node, PortSide.NORTH, 0.5));
        boxes.put(box, node);
      }
    }
    for (Arrow arrow : graph.arrows()) {
      // Fixed ports keep a join's left input on the left.
      double along = (arrow.input() + 0.5) / Math.max(1, arrow.to().node().inputs().size());
      ElkPort inlet = port(requireNonNull(boxes.get(arrow.to())), PortSide.SOUTH, along);
      arrows.put(arrow, ElkGraphUtil.createSimpleEdge(outlets.get(arrow.from()), inlet));
    }
    new RecursiveGraphLayoutEngine().layout(root, new NullElkProgressMonitor());
  }

  private static ElkPort port(ElkNode node, PortSide side, double along) {
    ElkPort port = ElkGraphUtil.createPort(node);
    port.setProperty(CoreOptions.PORT_SIDE, side);
    port.setLocation(along * node.getWidth(), side == PortSide.NORTH ? 0 : node.getHeight());
    return port;
  }

  private static void configure(ElkNode container, ElkPadding padding) {
    container.setProperty(CoreOptions.DIRECTION, Direction.UP);
    container.setProperty(CoreOptions.PADDING, padding);
    container.setProperty(CoreOptions.EDGE_ROUTING, EdgeRouting.ORTHOGONAL);
    container.setProperty(LayeredOptions.SPACING_NODE_NODE, 16.0);
    container.setProperty(LayeredOptions.SPACING_EDGE_NODE, 20.0);
    container.setProperty(LayeredOptions.SPACING_NODE_NODE_BETWEEN_LAYERS, 22.0);
    container.setProperty(LayeredOptions.SPACING_EDGE_NODE_BETWEEN_LAYERS, 14.0);
    container.setProperty(
        LayeredOptions.NODE_PLACEMENT_BK_FIXED_ALIGNMENT, FixedAlignment.BALANCED);
  }

  Bounds whole() {
    return boundsOf(root);
  }

  Bounds of(Group group) {
    return boundsOf(requireNonNull(groups.get(group)));
  }

  Bounds of(Box box) {
    return boundsOf(requireNonNull(boxes.get(box)));
  }

  /** The arrow's start, its bends and its end. */
  List<Point> of(Arrow arrow) {
    ElkEdge edge = requireNonNull(arrows.get(arrow));
    KVector origin = ElkUtil.absolutePosition(edge.getContainingNode());
    return mapAll(
        ElkUtil.createVectorChain(edge.getSections().get(0)).offset(origin),
        point -> new Point(point.x, point.y));
  }

  private static Bounds boundsOf(ElkNode node) {
    KVector corner = ElkUtil.absolutePosition(node);
    return new Bounds(corner.x, corner.y, node.getWidth(), node.getHeight());
  }
}
