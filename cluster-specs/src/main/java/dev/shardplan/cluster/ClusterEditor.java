package dev.shardplan.cluster;

import static dev.shardplan.cluster.WrittenJson.commentsIn;
import static dev.shardplan.cluster.WrittenJson.lineBreakIn;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import dev.shardplan.cluster.WrittenJson.Member;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Changes a state's text into that of another state. What stays keeps its spelling and layout. A
 * comment moves with the member that it stands before or beside, and stays where it was if that
 * member goes.
 */
final class ClusterEditor {
  private static final int NEW = -1;
  private static final CharMatcher INDENT = CharMatcher.anyOf(" \t");

  private final StringBuilder out = new StringBuilder();
  private final String lineBreak;

  /** Whether the text so far ends inside a line comment. */
  private boolean mustBreakLine;

  private ClusterEditor(String lineBreak) {
    this.lineBreak = lineBreak;
  }

  /** The text, whose tree is {@code written}, changed to have the tree {@code wanted}. */
  static String edit(String text, JsonNode written, JsonNode wanted) {
    WrittenJson.Document document = WrittenJson.of(text, written);
    ClusterEditor editor = new ClusterEditor(text.contains("\r\n") ? "\r\n" : "\n");
    editor.spacing(document.before());
    editor.value(document.root(), wanted, "", false);
    editor.spacing(document.after());
    return editor.out.toString();
  }

  /** Writes the value of the field, or one of its items. */
  private void value(WrittenJson old, JsonNode wanted, String field, boolean isItem) {
    if (isSame(old.value(), wanted)) {
      token(old.text());
    } else if (wanted.isContainerNode()
        && old.value().getNodeType() == wanted.getNodeType()
        && !old.members().isEmpty()) {
      members(old, wanted, field);
    } else {
      ImmutableList.Builder<String> comments = ImmutableList.builder();
      old.addCommentsTo(comments);
      comments
          .build()
          .forEach(comment -> spacing(comment.startsWith("//") ? comment : comment + " "));
      fresh(wanted, field, isItem);
    }
  }

  /** Unlike {@code equals}, this minds the order of fields and not the class of a number. */
  private static boolean isSame(JsonNode one, JsonNode other) {
    return one.getNodeType() == other.getNodeType()
        && one.size() == other.size()
        && one.asText().equals(other.asText())
        && Iterators.elementsEqual(one.fieldNames(), other.fieldNames())
        && areSame(ImmutableList.copyOf(one), ImmutableList.copyOf(other));
  }

  private static boolean areSame(List<JsonNode> some, List<JsonNode> others) {
    return IntStream.range(0, some.size()).allMatch(i -> isSame(some.get(i), others.get(i)));
  }

  private void members(WrittenJson old, JsonNode wanted, String field) {
    List<Member> members = old.members();
    List<String> names = ImmutableList.copyOf(wanted.fieldNames());
    List<JsonNode> values = ImmutableList.copyOf(wanted);
    int[] origins = origins(old.value(), wanted);
    BitSet gone = new BitSet();
    gone.set(0, members.size());
    IntStream.of(origins).filter(origin -> origin != NEW).forEach(gone::clear);
    boolean endsWithComma = members.get(members.size() - 1).hasComma();
    token(wanted.isObject() ? "{" : "[");
    int next = 0;
    for (int i = 0; i < values.size(); i++) {
      String name = wanted.isObject() ? names.get(i) : field;
      boolean hasComma = i < values.size() - 1 || endsWithComma;
      if (origins[i] == NEW) {
        spacing(separatorLike(members.get(Math.min(next, members.size() - 1)), i == 0));
        token(wanted.isObject() ? ClusterWriter.label(name) : "");
        fresh(values.get(i), name, wanted.isArray());
        token(hasComma ? "," : "");
      } else {
        Member member = members.get(origins[i]);
        int firstGone = gone.nextSetBit(0);
        boolean followsGone = firstGone >= 0 && firstGone < origins[i];
        keepComments(members, gone, origins[i]);
        // The first member of a line may have gone, or another may now stand before it.
        boolean hasMoved = followsGone || (i == 0) != (origins[i] == 0);
        spacing(
            hasMoved && INDENT.matchesAllOf(member.before())
                ? separatorLike(members.get(followsGone ? firstGone : 0), i == 0)
                : member.before());
        member(member, values.get(i), name, hasComma);
        next = origins[i] + 1;
      }
    }
    keepComments(members, gone, members.size());
    spacing(old.tail());
    token(wanted.isObject() ? "}" : "]");
  }

  private void member(Member old, JsonNode wanted, String field, boolean hasComma) {
    WrittenJson.Name name = old.name();
    if (name != null) {
      token(name.text());
      spacing(name.beforeColon());
      token(":");
      spacing(name.afterColon());
    }
    value(old.value(), wanted, field, name == null);
    spacing(old.beforeComma());
    token(hasComma ? "," : "");
    spacing(old.afterComma());
  }

  /** For each wanted member, the position of the old one that it continues, or {@link #NEW}. */
  private static int[] origins(JsonNode old, JsonNode wanted) {
    Map<String, Deque<Integer>> positions = new HashMap<>();
    List<String> known = identities(old);
    for (int i = 0; i < known.size(); i++) {
      positions.computeIfAbsent(known.get(i), unused -> new ArrayDeque<>()).add(i);
    }
    int[] origins =
        identities(wanted).stream()
            .map(positions::get)
            .mapToInt(found -> found == null || found.isEmpty() ? NEW : found.remove())
            .toArray();
    // An item that changed is known by its place after the one before it.
    for (int i = 0; old.isArray() && i < origins.length; i++) {
      int place = i == 0 ? 0 : origins[i - 1] + 1;
      if (origins[i] == NEW
          && place < known.size()
          && requireNonNull(positions.get(known.get(place))).removeFirstOccurrence(place)) {
        origins[i] = place;
      }
    }
    return origins;
  }

  private static List<String> identities(JsonNode container) {
    return container.isObject()
        ? ImmutableList.copyOf(container.fieldNames())
        : container.valueStream().map(ClusterEditor::identity).toList();
  }

  /** Tables, columns and machines have names, common values a value, and shards a source. */
  private static String identity(JsonNode item) {
    for (String field : List.of("name", "value", "source")) {
      if (item.has(field)) {
        return item.get(field).toString();
      }
    }
    return item.toString();
  }

  /** Writes the comments of the members that are gone, up to a position, and forgets those. */
  private void keepComments(List<Member> members, BitSet gone, int end) {
    for (int i = gone.nextSetBit(0); i >= 0 && i < end; i = gone.nextSetBit(i + 1)) {
      ImmutableList.Builder<String> comments = ImmutableList.builder();
      members.get(i).addCommentsTo(comments);
      for (String comment : comments.build()) {
        spacing(separatorLike(members.get(i), false) + comment);
      }
      gone.clear(i);
    }
  }

  /** A new line where the model starts one, with its indent. */
  private String separatorLike(Member model, boolean isFirst) {
    String before = model.before();
    if (lineBreakIn(before) < 0) {
      return isFirst ? "" : " ";
    }
    return lineBreak + indentAt(before, before.lastIndexOf('\n') + 1);
  }

  private void fresh(JsonNode value, String field, boolean isItem) {
    String indent = value.isContainerNode() ? indent() : "";
    String text =
        isItem
            ? ClusterWriter.item(field, value, indent)
            : ClusterWriter.value(field, value, indent);
    token(text.replace("\n", lineBreak));
  }

  private String indent() {
    return indentAt(out, out.lastIndexOf("\n") + 1);
  }

  private static String indentAt(CharSequence text, int lineStart) {
    int end = INDENT.negate().indexIn(text, lineStart);
    return text.subSequence(lineStart, end < 0 ? text.length() : end).toString();
  }

  private void token(String text) {
    if (!text.isEmpty()) {
      endLineComment();
      out.append(text);
    }
  }

  private void spacing(String text) {
    String added = mustBreakLine ? INDENT.trimLeadingFrom(text) : text;
    if (added.isEmpty()) {
      return;
    }
    if (lineBreakIn(added) != 0) {
      endLineComment();
    }
    out.append(added);
    String last = commentsIn(added).reverse().stream().findFirst().orElse("");
    mustBreakLine = last.startsWith("//") && added.endsWith(last);
  }

  private void endLineComment() {
    if (mustBreakLine) {
      String indent = indent();
      out.append(lineBreak).append(indent);
      mustBreakLine = false;
    }
  }
}
