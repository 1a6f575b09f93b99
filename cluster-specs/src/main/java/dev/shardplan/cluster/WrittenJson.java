package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import java.util.Iterator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value with what its tree forgets: its spelling, and the spaces and comments among its
 * members.
 *
 * @param tail what stands between the last member and the closing bracket
 */
record WrittenJson(JsonNode value, String text, ImmutableList<Member> members, String tail) {
  private static final String COMMENT = "//[^\\r\\n]*+|/\\*(?s:.*?)\\*/";
  private static final Pattern COMMENT_OR_LINE_BREAK = Pattern.compile(COMMENT + "|[\\r\\n]");
  private static final Pattern COMMENT_ALONE = Pattern.compile(COMMENT);

  /**
   * A field or an item. All but its name and value are spaces and comments, in the order in which
   * they are written.
   *
   * @param name null for an item
   * @param afterComma the rest of the line, if the member is the last on it
   */
  record Member(
      String before,
      @Nullable Name name,
      WrittenJson value,
      String beforeComma,
      boolean hasComma,
      String afterComma) {
    void addCommentsTo(ImmutableList.Builder<String> comments) {
      comments.addAll(commentsIn(before));
      if (name != null) {
        comments.addAll(commentsIn(name.beforeColon)).addAll(commentsIn(name.afterColon));
      }
      value.addCommentsTo(comments);
      comments.addAll(commentsIn(beforeComma)).addAll(commentsIn(afterComma));
    }
  }

  /** A field's name, as it is meant and as it is written. */
  record Name(String value, String text, String beforeColon, String afterColon) {}

  /** A whole file: its value, and what stands around it. */
  record Document(String before, WrittenJson root, String after) {}

  /** Takes apart a text that has been parsed into the given tree, and so is well formed. */
  static Document of(String text, JsonNode tree) {
    Scanner scanner = new Scanner(text);
    return new Document(scanner.spacing(), scanner.value(tree), scanner.spacing());
  }

  static ImmutableList<String> commentsIn(String spacing) {
    return spacing.indexOf('/') < 0
        ? ImmutableList.of()
        : COMMENT_ALONE
            .matcher(spacing)
            .results()
            .map(MatchResult::group)
            .collect(ImmutableList.toImmutableList());
  }

  /** The position of the first line break that is outside a comment, or -1. */
  static int lineBreakIn(String spacing) {
    Matcher found = COMMENT_OR_LINE_BREAK.matcher(spacing);
    while (found.find()) {
      if (spacing.charAt(found.start()) != '/') {
        return found.start();
      }
    }
    return -1;
  }

  void addCommentsTo(ImmutableList.Builder<String> comments) {
    members.forEach(member -> member.addCommentsTo(comments));
    comments.addAll(commentsIn(tail));
  }

  private static final class Scanner {
    private static final String SPACES = " \t\r\n\uFEFF";
    private static final String ENDS_OF_A_WORD = SPACES + ",]}/";

    private final String text;
    private final Matcher comment;
    private int at;

    Scanner(String text) {
      this.text = text;
      this.comment = COMMENT_ALONE.matcher(text);
    }

    String spacing() {
      int start = at;
      while (at < text.length()) {
        if (SPACES.indexOf(text.charAt(at)) >= 0) {
          at++;
        } else if (text.charAt(at) == '/' && comment.region(at, text.length()).lookingAt()) {
          at = comment.end();
        } else {
          break;
        }
      }
      return text.substring(start, at);
    }

    WrittenJson value(JsonNode tree) {
      if (!tree.isContainerNode()) {
        return new WrittenJson(tree, scalar(), ImmutableList.of(), "");
      }
      int start = at++;
      ImmutableList.Builder<Member> members = ImmutableList.builder();
      Iterator<String> fields = tree.fieldNames();
      String before = spacing();
      for (JsonNode part : tree) {
        Name name = tree.isObject() ? name(fields.next()) : null;
        WrittenJson value = value(part);
        String beforeComma = "";
        String rest = spacing();
        boolean hasComma = text.charAt(at) == ',';
        if (hasComma) {
          at++;
          beforeComma = rest;
          rest = spacing();
        }
        int lineEnd = Math.max(0, lineBreakIn(rest));
        members.add(
            new Member(before, name, value, beforeComma, hasComma, rest.substring(0, lineEnd)));
        before = rest.substring(lineEnd);
      }
      at++;
      return new WrittenJson(tree, text.substring(start, at), members.build(), before);
    }

    private Name name(String meant) {
      String written = scalar();
      String beforeColon = spacing();
      at++;
      return new Name(meant, written, beforeColon, spacing());
    }

    private String scalar() {
      int start = at;
      if (text.charAt(at) == '"') {
        do {
          at += text.charAt(at) == '\\' ? 2 : 1;
        } while (text.charAt(at) != '"');
        at++;
      } else {
        while (at < text.length() && ENDS_OF_A_WORD.indexOf(text.charAt(at)) < 0) {
          at++;
        }
      }
      return text.substring(start, at);
    }
  }
}
