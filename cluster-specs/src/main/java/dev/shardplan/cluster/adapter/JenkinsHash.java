package dev.shardplan.cluster.adapter;

import static java.lang.Integer.rotateLeft;

/**
 * Bob Jenkins's lookup3, with the start values and the 64-bit seed that PostgreSQL gives it on a
 * little-endian machine.
 */
final class JenkinsHash {
  private static final int START = 0x9e3779b9 + 3_923_095;
  private static final int WORDS = 3;
  private static final int BLOCK = WORDS * Integer.BYTES;
  private static final int[] MIX_ROTATIONS = {4, 6, 8, 16, 19, 4};
  private static final int[] FINAL_ROTATIONS = {14, 11, 25, 16, 4, 14, 24};

  private JenkinsHash() {}

  /** The seed is not 0. */
  static long of(byte[] bytes, long seed) {
    int start = START + bytes.length;
    int[] state = {start + (int) (seed >>> Integer.SIZE), start + (int) seed, start};
    mix(state);
    int inBlocks = bytes.length - bytes.length % BLOCK;
    for (int i = 0; i < bytes.length; i++) {
      int place = i % BLOCK;
      // In the last, partial block, the lowest byte of the third word stays free.
      if (i >= inBlocks && place >= 2 * Integer.BYTES) {
        place++;
      }
      state[place / Integer.BYTES] +=
          Byte.toUnsignedInt(bytes[i]) << (place % Integer.BYTES * Byte.SIZE);
      if (i % BLOCK == BLOCK - 1) {
        mix(state);
      }
    }
    for (int step = 0; step < FINAL_ROTATIONS.length; step++) {
      int own = (step + 2) % WORDS;
      int before = state[(step + 1) % WORDS];
      state[own] = (state[own] ^ before) - rotateLeft(before, FINAL_ROTATIONS[step]);
    }
    return ((long) state[1] << Integer.SIZE) | Integer.toUnsignedLong(state[2]);
  }

  private static void mix(int[] state) {
    for (int step = 0; step < MIX_ROTATIONS.length; step++) {
      int own = step % WORDS;
      int before = (step + 2) % WORDS;
      state[own] = (state[own] - state[before]) ^ rotateLeft(state[before], MIX_ROTATIONS[step]);
      state[before] += state[(step + 1) % WORDS];
    }
  }
}
