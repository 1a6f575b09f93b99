package dev.shardplan.algebra.type;

import com.google.common.base.Preconditions;
import com.google.common.collect.ComparisonChain;
import com.google.common.hash.Hasher;
import com.google.common.net.InetAddresses;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An IPv4 or IPv6 address, with the length of its network's prefix.
 *
 * @param bits 32 or 128
 */
public record Inet(int bits, BigInteger address, int prefixLength) {
  private static final int V4 = 32;
  private static final int V6 = 128;
  private static final BigInteger V4_MAPPED = BigInteger.valueOf(0xffff);
  private static final Pattern FORM = Pattern.compile("([\\p{XDigit}.:]+)(?:/(\\d{1,3}))?");

  public Inet {
    Preconditions.checkArgument(
        (bits == V4 || bits == V6)
            && address.signum() >= 0
            && address.bitLength() <= bits
            && prefixLength >= 0
            && prefixLength <= bits,
        "not an address");
  }

  private static Inet parse(String text) {
    Matcher parts = FORM.matcher(text);
    Preconditions.checkArgument(parts.matches());
    byte[] bytes = InetAddresses.forString(parts.group(1)).getAddress();
    int bits = parts.group(1).contains(":") ? V6 : V4;
    BigInteger address = new BigInteger(1, bytes);
    // Java takes ::ffff:1.2.3.4 for 1.2.3.4; SQL keeps them apart.
    return new Inet(
        bits,
        bytes.length * Byte.SIZE < bits ? address.or(V4_MAPPED.shiftLeft(V4)) : address,
        parts.group(2) == null ? bits : Integer.parseInt(parts.group(2)));
  }

  /** The form that a cast to text gives, which always has the prefix length. */
  String withPrefixLength() {
    return host() + "/" + prefixLength;
  }

  /** The address alone. */
  public String host() {
    String lastFour = InetAddresses.fromInteger(address.intValue()).getHostAddress();
    BigInteger rest = address.shiftRight(V4);
    if (bits == V4) {
      return lastFour;
    }
    if (rest.equals(V4_MAPPED)) {
      return "::ffff:" + lastFour;
    }
    return rest.signum() == 0 && address.bitLength() > Short.SIZE
        ? "::" + lastFour
        : InetAddresses.toAddrString(InetAddresses.fromIPv6BigInteger(address));
  }

  @Override
  public String toString() {
    return prefixLength == bits ? host() : withPrefixLength();
  }

  /** IPv4 comes first; then networks by their shared prefix, the wider first; then hosts. */
  static final class Operators extends TypeOperators {
    static final TypeOperators INSTANCE = new Operators();

    private Operators() {
      super(Inet.class, 16);
    }

    @Override
    int compare(Object left, Object right) {
      Inet a = (Inet) left;
      Inet b = (Inet) right;
      int hostBits = a.bits - Math.min(a.prefixLength, b.prefixLength);
      return ComparisonChain.start()
          .compare(a.bits, b.bits)
          .compare(a.address.shiftRight(hostBits), b.address.shiftRight(hostBits))
          .compare(a.prefixLength, b.prefixLength)
          .compare(a.address, b.address)
          .result();
    }

    @Override
    void hash(Object value, Hasher hasher) {
      TextOperators.INSTANCE.hash(((Inet) value).withPrefixLength(), hasher);
    }

    @Override
    Object fromText(String text, Type type) {
      return parse(text);
    }

    @Override
    @Nullable Object fromJava(Object object, Type type) {
      if (object instanceof InetAddress host) {
        return type.fromText(host.getHostAddress());
      }
      return object instanceof String text ? type.fromText(text) : super.fromJava(object, type);
    }

    @Override
    OptionalDouble position(Object value) {
      Inet inet = (Inet) value;
      return OptionalDouble.of(inet.address.doubleValue() + (inet.bits == V6 ? 0x1p32 : 0));
    }
  }
}
