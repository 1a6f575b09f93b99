package dev.shardplan.catalyst.trees;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Scala's collections as Java's, and back. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(List<? extends T> items) {
    return CollectionConverters.asScala(ImmutableList.<T>copyOf(items)).toList();
  }

  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    return ImmutableList.copyOf(CollectionConverters.asJava(items));
  }

  public static <T> Optional<T> optional(Option<T> value) {
    return OptionConverters.toJava(value);
  }
}
