package dev.shardplan.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map whose changed copies share all but one short path with it. Each node holds an
 * entry, and the next bits of a key's hash choose the child in which to look further.
 */
final class HashTrie<K, V> {
  private static final int BITS = 4;
  private static final int CHILDREN = 1 << BITS;

  private record Node<K, V>(K key, V value, List<@Nullable Node<K, V>> children) {}

  private final @Nullable Node<K, V> root;

  private HashTrie(@Nullable Node<K, V> root) {
    this.root = root;
  }

  static <K, V> HashTrie<K, V> empty() {
    return new HashTrie<>(null);
  }

  @Nullable V get(K key) {
    Node<K, V> node = root;
    for (int path = pathOf(key); node != null && !node.key.equals(key); path = rest(path)) {
      node = node.children.get(step(path));
    }
    return node == null ? null : node.value;
  }

  HashTrie<K, V> with(K key, V value) {
    return new HashTrie<>(with(root, key, value, pathOf(key)));
  }

  private Node<K, V> with(@Nullable Node<K, V> node, K key, V value, int path) {
    if (node == null) {
      return new Node<>(key, value, Collections.nCopies(CHILDREN, null));
    }
    if (node.key.equals(key)) {
      return new Node<>(key, value, node.children);
    }
    List<@Nullable Node<K, V>> children = new ArrayList<>(node.children);
    children.set(step(path), with(children.get(step(path)), key, value, rest(path)));
    return new Node<>(node.key, node.value, children);
  }

  List<V> values() {
    List<V> values = new ArrayList<>();
    visit(root, values::add);
    return values;
  }

  private void visit(@Nullable Node<K, V> node, Consumer<V> action) {
    if (node != null) {
      action.accept(node.value);
      node.children.forEach(child -> visit(child, action));
    }
  }

  /** The multiplication spreads names that differ little into the high bits, which come first. */
  private int pathOf(K key) {
    return key.hashCode() * 0x9e3779b9;
  }

  private static int step(int path) {
    return path >>> (Integer.SIZE - BITS);
  }

  private static int rest(int path) {
    return Integer.rotateLeft(path, BITS);
  }
}
