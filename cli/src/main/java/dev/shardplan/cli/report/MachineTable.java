package dev.shardplan.cli.report;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cli.report.Html.figureCell;
import static dev.shardplan.cli.report.Html.figureHeading;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.td;
import static j2html.TagCreator.th;
import static j2html.TagCreator.tr;

import com.google.common.collect.Multimaps;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.compare.MachineLoad;
import j2html.tags.DomContent;
import java.util.Collection;
import java.util.List;

/** How busy and how full each machine is. Machines with the same figures share a row. */
final class MachineTable {
  private MachineTable() {}

  static DomContent of(Plan plan, Cluster cluster) {
    Collection<Collection<MachineLoad>> alike =
        Multimaps.index(MachineLoad.of(plan, cluster), MachineTable::figures).asMap().values();
    return each(
        Html.grid(
            List.of(
                th("Each of"),
                figureHeading("Busy"),
                th().withClass("bars"),
                figureHeading("Sends"),
                figureHeading("Receives"),
                figureHeading("Memory"),
                th().withClass("bars")),
            mapAll(alike, loads -> row(loads, plan.estimate().seconds()))),
        p(Html.timeKeys(), Html.key("memory", "peak share of RAM")).withClass("legend below"));
  }

  private static List<String> figures(MachineLoad load) {
    return List.of(
        Units.seconds(load.cpuSeconds()),
        Units.seconds(load.diskSeconds()),
        Units.seconds(load.networkSeconds()),
        Units.bytes(load.sentBytes()),
        Units.bytes(load.receivedBytes()),
        memory(load));
  }

  private static String memory(MachineLoad load) {
    return Units.bytes(load.peakMemoryBytes())
        + " of "
        + Units.bytes(load.machine().hardware().ram());
  }

  private static DomContent row(Collection<MachineLoad> alike, double planSeconds) {
    MachineLoad load = alike.iterator().next();
    return tr(
        td(Units.machines(mapAll(alike, one -> one.machine().name()))).withClass("text"),
        figureCell(Units.seconds(load.seconds())),
        td(Html.timeBar(load.cpuSeconds(), load.diskSeconds(), load.networkSeconds(), planSeconds)),
        figureCell(Units.bytes(load.sentBytes())),
        figureCell(Units.bytes(load.receivedBytes())),
        figureCell(memory(load)),
        td(Html.bar("memory", load.peakMemoryBytes(), load.machine().hardware().ram())));
  }
}
