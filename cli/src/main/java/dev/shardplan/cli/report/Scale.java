package dev.shardplan.cli.report;

import java.util.List;

/**
 * What the widest arrow and the longest bar stand for. Plans that are shown together share one, so
 * that they can be compared by eye.
 *
 * @param bytes the most that pass along one arrow
 * @param seconds the time of the dearest operator
 */
record Scale(double bytes, double seconds) {
  private static final double THINNEST = 1;
  private static final double THICKEST = 18;

  static Scale of(List<PlanGraph> graphs) {
    return new Scale(
        graphs.stream()
            .flatMap(graph -> graph.arrows().stream())
            .mapToDouble(arrow -> arrow.from().bytes())
            .max()
            .orElse(0),
        graphs.stream()
            .flatMap(graph -> graph.boxes().stream())
            .mapToDouble(PlanGraph.Box::seconds)
            .max()
            .orElse(0));
  }

  /**
   * By the cube root: sizes span many powers of ten, and in proportion all but one would vanish.
   */
  double thickness(double size) {
    return THINNEST + (THICKEST - THINNEST) * Math.cbrt(Html.share(size, bytes));
  }
}
