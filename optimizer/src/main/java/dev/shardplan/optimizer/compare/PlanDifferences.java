package dev.shardplan.optimizer.compare;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.physical.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what one plan decides differently from another, in a few words for each decision. */
public final class PlanDifferences {
  private final Outline base;
  private final Outline other;
  private final List<Decision> decisions = new ArrayList<>();

  private PlanDifferences(Plan base, Plan other) {
    this.base = new Outline(base);
    this.other = new Outline(other);
  }

  /**
   * What the other plan does that the base does not. Tables and join order come first, since much
   * else follows from them, and then the rest by the time at stake. Plans that only mirror a join's
   * inputs have no difference.
   */
  public static ImmutableList<Decision> between(Plan base, Plan other) {
    PlanDifferences differences = new PlanDifferences(base, other);
    differences.compareTables();
    differences.compareJoinOrders();
    differences.compareChoices();
    return ImmutableList.sortedCopyOf(
        Comparator.<Decision>comparingInt(
                decision -> Math.min(decision.kind().ordinal(), Decision.Kind.MOVEMENT.ordinal()))
            .thenComparingDouble(decision -> -Math.abs(decision.extraSeconds())),
        differences.decisions.stream().distinct().toList());
  }

  private void compareTables() {
    addTables("reads ", other, base, 1);
    addTables("does not read ", base, other, -1);
  }

  private void addTables(String verb, Outline having, Outline lacking, int sign) {
    Map<String, Double> only =
        Maps.filterKeys(having.reads, table -> !lacking.reads.containsKey(table));
    if (!only.isEmpty()) {
      add(
          Decision.Kind.TABLES,
          verb + String.join(", ", only.keySet()),
          sign * sum(only.values(), seconds -> seconds),
          0);
    }
  }

  /** Joins that only one plan makes are told together, up to the next result that both have. */
  private void compareJoinOrders() {
    List<Outline.Pairing> added =
        new ArrayList<>(keepIf(other.joins, join -> !base.results.contains(join.tables())));
    List<Outline.Pairing> dropped =
        new ArrayList<>(keepIf(base.joins, join -> !other.results.contains(join.tables())));
    for (Outline.Pairing shared :
        keepIf(other.joins, join -> base.results.contains(join.tables()))) {
      List<Outline.Pairing> now = takeWithin(shared.tables(), added);
      List<Outline.Pairing> before = takeWithin(shared.tables(), dropped);
      if (!now.isEmpty() && !before.isEmpty()) {
        double rows = sum(now, Outline.Pairing::rows) - sum(before, Outline.Pairing::rows);
        decisions.add(
            new Decision(
                Decision.Kind.JOIN_ORDER,
                "joins " + pair(now.get(0)) + " first, not " + pair(before.get(0)),
                Math.abs(rows) < 1
                    ? ""
                    : Units.count(Math.abs(rows))
                        + (rows > 0 ? " more" : " fewer")
                        + " rows between joins",
                sum(now, Outline.Pairing::seconds) - sum(before, Outline.Pairing::seconds)));
      }
    }
  }

  private static List<Outline.Pairing> takeWithin(Tables tables, List<Outline.Pairing> joins) {
    List<Outline.Pairing> taken = keepIf(joins, join -> tables.includes(join.tables()));
    joins.removeAll(taken);
    return taken;
  }

  private static String pair(Outline.Pairing join) {
    return join.larger() + " with " + join.smaller();
  }

  private void compareChoices() {
    List<Outline.Choice> before = new ArrayList<>(base.choices);
    List<Outline.Choice> now = new ArrayList<>();
    for (Outline.Choice choice : other.choices) {
      if (take(
              before,
              known ->
                  known.subject().equals(choice.subject())
                      && known.action().equals(choice.action()))
          == null) {
        now.add(choice);
      }
    }
    for (Outline.Choice choice : now) {
      Outline.Choice old = take(before, known -> known.subject().equals(choice.subject()));
      if (old != null && !followsFromAnother(choice.subject())) {
        add(
            choice.subject().kind(),
            choice.action(),
            choice.seconds() - old.seconds(),
            choice.sentBytes() - old.sentBytes());
      } else if (old == null && choice.otherwise() != null) {
        add(choice.subject().kind(), choice.action(), choice.seconds(), choice.sentBytes());
      }
    }
    for (Outline.Choice old : before) {
      if (old.otherwise() != null && hasRowsOf(old.subject())) {
        add(old.subject().kind(), old.otherwise(), -old.seconds(), -old.sentBytes());
      }
    }
  }

  /** A join of other inputs has another build side, and another kind of send has other targets. */
  private boolean followsFromAnother(Outline.Subject subject) {
    if (subject.kind() == Decision.Kind.BUILD_SIDE) {
      return !inputsOf(base, subject.tables()).equals(inputsOf(other, subject.tables()));
    }
    Outline.Subject movement =
        new Outline.Subject(Decision.Kind.MOVEMENT, subject.tables(), subject.isGrouped());
    return subject.kind() == Decision.Kind.PLACE
        && !actionsOn(base, movement).equals(actionsOn(other, movement));
  }

  /** Whether the other plan has these rows at all, so that it could have made the choice. */
  private boolean hasRowsOf(Outline.Subject subject) {
    return other.results.contains(subject.tables())
        && (!subject.isGrouped() || other.grouped.contains(subject.tables()));
  }

  private static Set<Tables> inputsOf(Outline plan, Tables joined) {
    return plan.joins.stream()
        .filter(join -> join.tables().equals(joined))
        .flatMap(join -> Stream.of(join.larger(), join.smaller()))
        .collect(toImmutableSet());
  }

  private static List<String> actionsOn(Outline plan, Outline.Subject subject) {
    return mapAll(
        keepIf(plan.choices, choice -> choice.subject().equals(subject)), Outline.Choice::action);
  }

  private static Outline.@Nullable Choice take(
      List<Outline.Choice> choices, Predicate<Outline.Choice> test) {
    int index = Iterables.indexOf(choices, test::test);
    return index < 0 ? null : choices.remove(index);
  }

  private void add(Decision.Kind kind, String action, double seconds, double bytes) {
    // These operators exist to make others cheaper, so their own time would tell half the story.
    boolean paysElsewhere =
        kind == Decision.Kind.REDUCTION
            || kind == Decision.Kind.AGGREGATION
            || kind == Decision.Kind.TEMP
            || kind == Decision.Kind.PUSHDOWN;
    String effect = "";
    if (Math.abs(bytes) >= 1) {
      effect = Units.bytes(Math.abs(bytes)) + (bytes > 0 ? " more" : " less") + " sent";
    } else if (Math.abs(seconds) >= 1e-6 && !paysElsewhere) {
      effect = Units.seconds(Math.abs(seconds)) + (seconds > 0 ? " more" : " less");
    }
    decisions.add(new Decision(kind, action, effect, seconds));
  }

  private static <T> double sum(Collection<T> items, ToDoubleFunction<T> amount) {
    return items.stream().mapToDouble(amount).sum();
  }
}
