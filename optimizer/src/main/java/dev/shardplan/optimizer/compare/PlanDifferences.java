package dev.shardplan.optimizer.compare;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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
  private static final double LEAST_SHARE_OF_A_SEND = 0.05;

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
        Comparator.comparing(
                (Decision decision) -> Comparators.min(decision.kind(), Decision.Kind.MOVEMENT))
            .thenComparingDouble(decision -> -Math.abs(decision.extraSeconds())),
        differences.decisions.stream().distinct().toList());
  }

  private void compareTables() {
    addTables("reads ", other, base, 1);
    addTables("does not read ", base, other, -1);
    other.reads.forEach(
        (table, seconds) -> {
          int before = base.timesRead.count(table);
          if (before > 0 && before != other.timesRead.count(table)) {
            add(
                Decision.Kind.TABLES,
                "reads "
                    + table
                    + " "
                    + times(other.timesRead.count(table))
                    + ", not "
                    + times(before),
                seconds - base.reads.getOrDefault(table, 0.0),
                0);
          }
        });
    compareSizes();
  }

  private void compareSizes() {
    ToDoubleFunction<String> before = table -> base.sizes.getOrDefault(table, 0.0);
    ToDoubleFunction<String> now = table -> other.sizes.getOrDefault(table, 0.0);
    ToDoubleFunction<String> change =
        table -> Math.abs(now.applyAsDouble(table) - before.applyAsDouble(table));
    List<String> resized =
        keepIf(
            Sets.intersection(base.sizes.keySet(), other.sizes.keySet()),
            table -> change.applyAsDouble(table) > 0);
    if (!resized.isEmpty()) {
      String most = Collections.max(resized, Comparator.comparingDouble(change));
      String rest =
          resized.size() == 1 ? "" : ", and " + (resized.size() - 1) + " more of the tables differ";
      add(
          Decision.Kind.TABLES,
          "has other data: %s has %s, not %s%s"
              .formatted(
                  most,
                  Units.rows(now.applyAsDouble(most)),
                  Units.count(before.applyAsDouble(most)),
                  rest),
          0,
          0);
    }
  }

  private static String times(int count) {
    return count == 1 ? "once" : count == 2 ? "twice" : count + " times";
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
    List<Outline.Pairing> dropped = new ArrayList<>(base.joins);
    List<Outline.Pairing> added = new ArrayList<>();
    List<Tables> shared = new ArrayList<>();
    for (Outline.Pairing join : other.joins) {
      if (take(dropped, old -> old.tables().equals(join.tables())) == null) {
        added.add(join);
      } else {
        shared.add(join.tables());
      }
    }
    for (Tables result : shared) {
      List<Outline.Pairing> now = keepIf(added, join -> result.includes(join.tables()));
      List<Outline.Pairing> before = keepIf(dropped, join -> result.includes(join.tables()));
      if (!now.isEmpty() && !before.isEmpty()) {
        addJoinOrder(now, before);
        added.removeAll(now);
        dropped.removeAll(before);
      }
    }
  }

  private void addJoinOrder(List<Outline.Pairing> now, List<Outline.Pairing> before) {
    List<Outline.Choice> sends = takeSmallSends(other, now);
    List<Outline.Choice> oldSends = takeSmallSends(base, before);
    double rows = sum(now, Outline.Pairing::rows) - sum(before, Outline.Pairing::rows);
    double bytes = sum(sends, Outline.Choice::sentBytes) - sum(oldSends, Outline.Choice::sentBytes);
    double seconds =
        sum(now, Outline.Pairing::seconds)
            + sum(sends, Outline.Choice::seconds)
            - sum(before, Outline.Pairing::seconds)
            - sum(oldSends, Outline.Choice::seconds);
    String between =
        Math.abs(rows) < 1
            ? ""
            : Units.count(Math.abs(rows)) + (rows > 0 ? " more" : " fewer") + " rows between joins";
    String effect =
        String.join(", ", keepIf(List.of(between, sent(bytes)), part -> !part.isEmpty()));
    decisions.add(
        new Decision(Decision.Kind.JOIN_ORDER, order(now.get(0), before.get(0)), effect, seconds));
  }

  /**
   * Another order has other rows to send. Only a send that matters is told apart from the order.
   */
  private static List<Outline.Choice> takeSmallSends(Outline plan, List<Outline.Pairing> joins) {
    Set<Tables> results = ImmutableSet.copyOf(mapAll(joins, Outline.Pairing::tables));
    List<Outline.Choice> small =
        keepIf(
            plan.choices,
            choice ->
                choice.subject().kind() == Decision.Kind.MOVEMENT
                    && results.contains(choice.subject().tables())
                    && choice.seconds() < plan.seconds() * LEAST_SHARE_OF_A_SEND);
    plan.choices.removeAll(small);
    return small;
  }

  /** Tells where two orders part, from the first join that each has and the other lacks. */
  private static String order(Outline.Pairing now, Outline.Pairing before) {
    for (Tables shared : List.of(now.larger(), now.smaller())) {
      if (shared.equals(before.larger()) || shared.equals(before.smaller())) {
        return "joins "
            + shared
            + " with "
            + now.partnerOf(shared)
            + " before "
            + before.partnerOf(shared);
      }
    }
    return "joins "
        + now.larger()
        + " with "
        + now.smaller()
        + " first, not "
        + before.larger()
        + " with "
        + before.smaller();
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
      } else if (old.sentBytes() > 0 && old.otherwise() != null) {
        add(
            old.subject().kind(),
            "need not send " + old.subject(),
            -old.seconds(),
            -old.sentBytes());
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

  private static <T> @Nullable T take(List<T> items, Predicate<T> test) {
    int index = Iterables.indexOf(items, test::test);
    return index < 0 ? null : items.remove(index);
  }

  private void add(Decision.Kind kind, String action, double seconds, double bytes) {
    // These operators exist to make others cheaper, so their own time would tell half the story.
    boolean paysElsewhere =
        kind == Decision.Kind.REDUCTION
            || kind == Decision.Kind.AGGREGATION
            || kind == Decision.Kind.TEMP
            || kind == Decision.Kind.WINDOW
            || kind == Decision.Kind.PUSHDOWN;
    String effect = sent(bytes);
    if (effect.isEmpty() && Math.abs(seconds) >= 1e-6 && !paysElsewhere) {
      effect = Units.seconds(Math.abs(seconds)) + (seconds > 0 ? " more" : " less");
    }
    decisions.add(new Decision(kind, other.all.shortenIn(action), effect, seconds));
  }

  private static String sent(double bytes) {
    return Math.abs(bytes) < 1
        ? ""
        : Units.bytes(Math.abs(bytes)) + (bytes > 0 ? " more" : " less") + " sent";
  }

  private static <T> double sum(Collection<T> items, ToDoubleFunction<T> amount) {
    return items.stream().mapToDouble(amount).sum();
  }
}
