package dev.shardplan.sql.parser;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.ATNState;
import org.antlr.v4.runtime.atn.RuleStopState;
import org.antlr.v4.runtime.atn.RuleTransition;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/**
 * Stops the parser at its first error and, if told where that will be, finds the first token that
 * no reading allows, and what could have stood there. The parser cannot say: it has given other
 * readings up by then. So the grammar's automaton is walked along all of them, from a few tokens
 * before.
 */
final class Expectations extends BailErrorStrategy {
  private static final int TOKENS_AROUND = 3;
  private static final int MOST_OPEN_RULES = 40;

  /** The states to which the rules that are open return. */
  private record Returns(ATNState state, @Nullable Returns outer) {}

  private record Visit(int state, @Nullable Returns returns, int index) {}

  private final int failure;
  private final Set<Visit> visited = new HashSet<>();
  private final IntervalSet expected = new IntervalSet();
  private int furthest = -1;

  Expectations(int failure) {
    this.failure = failure;
  }

  /** The index of the first token that is wrong. */
  int index() {
    return Math.max(furthest, failure);
  }

  IntervalSet tokens() {
    return furthest < failure ? new IntervalSet() : expected;
  }

  @Override
  public void sync(Parser parser) {
    int index = parser.getTokenStream().index();
    if (index >= failure - TOKENS_AROUND) {
      walk(
          parser.getATN().states.get(parser.getState()),
          returnsOf(parser.getContext(), parser),
          index,
          parser.getTokenStream());
    }
  }

  @Override
  public Token recoverInline(Parser parser) {
    sync(parser);
    return super.recoverInline(parser);
  }

  private static @Nullable Returns returnsOf(RuleContext context, Parser parser) {
    List<ATNState> states = new ArrayList<>();
    for (RuleContext open = context;
        open.parent != null && states.size() < MOST_OPEN_RULES;
        open = open.parent) {
      states.add(
          ((RuleTransition) parser.getATN().states.get(open.invokingState).transition(0))
              .followState);
    }
    Returns returns = null;
    for (ATNState state : Lists.reverse(states)) {
      returns = new Returns(state, returns);
    }
    return returns;
  }

  private void walk(ATNState state, @Nullable Returns returns, int index, TokenStream tokens) {
    if (index > failure + TOKENS_AROUND
        || !visited.add(new Visit(state.stateNumber, returns, index))) {
      return;
    }
    if (state instanceof RuleStopState) {
      if (returns != null) {
        walk(returns.state, returns.outer, index, tokens);
      }
      return;
    }
    for (Transition step : state.getTransitions()) {
      if (step instanceof RuleTransition call) {
        walk(call.target, new Returns(call.followState, returns), index, tokens);
      } else if (step.isEpsilon()) {
        walk(step.target, returns, index, tokens);
      } else {
        note(step.label(), index);
        int token = tokens.LA(index - tokens.index() + 1);
        if (token != Token.EOF && step.label().contains(token)) {
          walk(step.target, returns, index + 1, tokens);
        }
      }
    }
  }

  private void note(IntervalSet allowed, int index) {
    if (index > furthest) {
      furthest = index;
      expected.clear();
    }
    if (index == furthest) {
      expected.addAll(allowed);
    }
  }
}
