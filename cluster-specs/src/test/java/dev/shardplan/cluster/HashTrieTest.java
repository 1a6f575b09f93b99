package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class HashTrieTest {
  /** A name that counts the nodes at which it is compared. */
  private record Counted(String name, AtomicLong comparisons) {
    @Override
    public boolean equals(Object other) {
      comparisons.incrementAndGet();
      return other instanceof Counted that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  /** Names of the pieces Aa and BB all have one hash code. */
  @Property(seed = "18", tries = 100)
  void everyVersionStaysTheMapThatItWas(@ForAll List<@IntRange(max = 60) Integer> numbers) {
    List<HashTrie<String, Integer>> tries = new ArrayList<>(List.of(HashTrie.empty()));
    List<Map<String, Integer>> maps = new ArrayList<>(List.of(Map.of()));
    for (int i = 0; i < numbers.size(); i++) {
      String key = Integer.toBinaryString(numbers.get(i)).replace("0", "Aa").replace("1", "BB");
      tries.add(tries.get(i).with(key, i));
      maps.add(new HashMap<>(maps.get(i)));
      maps.get(i + 1).put(key, i);
    }
    for (int i = 0; i < tries.size(); i++) {
      assertThat(tries.get(i).values()).containsExactlyInAnyOrderElementsOf(maps.get(i).values());
      for (String key : maps.get(numbers.size()).keySet()) {
        assertThat(tries.get(i).get(key)).isEqualTo(maps.get(i).get(key));
      }
    }
  }

  @Test
  void theMillionthChangeAmongManyTablesTakesAFewSteps() {
    AtomicLong comparisons = new AtomicLong();
    HashTrie<Counted, Integer> trie = HashTrie.empty();
    long most = 0;
    for (int change = 0; change < 1_000_000; change++) {
      comparisons.set(0);
      trie = trie.with(new Counted("table_" + change % 50_000, comparisons), change);
      most = Math.max(most, comparisons.get());
    }
    assertThat(most).isLessThanOrEqualTo(8);
    assertThat(trie.values()).hasSize(50_000);
  }
}
