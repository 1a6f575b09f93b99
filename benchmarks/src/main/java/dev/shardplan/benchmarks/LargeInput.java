package dev.shardplan.benchmarks;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.cluster.Cluster;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The inputs whose planning must grow no faster than they do. */
enum LargeInput {
  IN_LIST(100_000) {
    @Override
    String sql(int size) {
      return "SELECT o_totalprice FROM orders WHERE o_orderkey IN ("
          + list(size, ", ", i -> "" + 7 * i)
          + ")";
    }
  },
  ORED_TERMS(10_000) {
    @Override
    String sql(int size) {
      List<String> tests = List.of("o_custkey = ", "o_totalprice > 9", "o_orderkey < ");
      return "SELECT o_orderkey FROM orders WHERE "
          + list(size, " OR ", i -> tests.get(i % tests.size()) + i);
    }
  },
  OR_OF_ANDS(40) {
    @Override
    String sql(int size) {
      return JOIN + "(" + orOfAnds(size) + ")";
    }
  },
  NEGATED_OR_OF_ANDS(40) {
    @Override
    String sql(int size) {
      return JOIN + "NOT (" + orOfAnds(size) + ")";
    }
  },
  UNION_ALL(1_000) {
    @Override
    String sql(int size) {
      return list(
          size,
          " UNION ALL ",
          i -> "SELECT o_orderkey, o_totalprice FROM orders WHERE o_custkey = " + i);
    }
  },
  COLUMNS(1_000) {
    @Override
    String sql(int size) {
      return "SELECT "
          + list(size, ", ", i -> i % 2 == 0 ? "c" + i : "c" + i + " * 2 AS d" + i)
          + " FROM wide JOIN orders ON c0 = o_orderkey ORDER BY c2 LIMIT 10";
    }

    @Override
    void grow(ObjectNode state, int size) {
      addTable(state, "wide", size);
    }
  },
  GROUPING_KEYS(10_000) {
    @Override
    String sql(int size) {
      String keys = list(size, ", ", i -> i % 2 == 0 ? "c" + i : "c" + i + " + 1");
      return "SELECT " + keys + ", count(*) FROM wide GROUP BY " + keys;
    }

    @Override
    void grow(ObjectNode state, int size) {
      addTable(state, "wide", size);
    }
  },
  /** Each reads the one before twice. */
  DOUBLING_CTES(30) {
    @Override
    String sql(int size) {
      return "WITH c0 AS (SELECT o_orderkey AS k, o_custkey AS v FROM orders), "
          + list(
              size,
              ", ",
              i ->
                  "c"
                      + (i + 1)
                      + " AS (SELECT a.k, b.v FROM c"
                      + i
                      + " a JOIN c"
                      + i
                      + " b ON a.v = b.k)")
          + " SELECT * FROM c"
          + size;
    }
  },
  /** Each machine has a shard of every large table. */
  MACHINES(10_000) {
    @Override
    void grow(ObjectNode state, int size) {
      state.withObject("/machines/0").put("count", size);
      state
          .findParents("shards")
          .forEach(placement -> ((ObjectNode) placement).put("shards", size));
    }
  },
  TABLES(10_000) {
    @Override
    void grow(ObjectNode state, int size) {
      while (state.get("tables").size() < size) {
        addTable(state, "other" + state.get("tables").size(), 5);
      }
    }
  };

  /** A query in the manner of TPC-H, for the inputs that grow the cluster. */
  static final String REVENUE =
      """
      SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
      FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
      JOIN nation ON c_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
      WHERE r_name = 'EUROPE' AND o_orderdate >= DATE '1995-01-01' GROUP BY n_name ORDER BY revenue DESC""";

  private static final String JOIN =
      "SELECT o_orderkey FROM orders, customer WHERE o_custkey = c_custkey AND ";

  final int fullSize;

  LargeInput(int fullSize) {
    this.fullSize = fullSize;
  }

  String sql(int size) {
    return REVENUE;
  }

  /** Adds to a state that has the TPC-H tables. */
  void grow(ObjectNode state, int size) {}

  Cluster cluster(Cluster tpch, int size) {
    ObjectNode state = tpch.toJson();
    grow(state, size);
    return tpch.withState(state);
  }

  static String list(int size, String separator, IntFunction<String> item) {
    return IntStream.range(0, size).mapToObj(item).collect(joining(separator));
  }

  private static String orOfAnds(int size) {
    return list(
        size, " OR ", i -> "(o_totalprice > " + 1000 * i + " AND c_acctbal < " + 100 * i + ")");
  }

  private static void addTable(ObjectNode state, String name, int columns) {
    ObjectNode table =
        state.withArray("tables").addObject().put("name", name).put("rows", 1_000_000);
    for (int i = 0; i < columns; i++) {
      table.withArray("columns").addObject().put("name", "c" + i).put("type", "bigint");
    }
  }
}
