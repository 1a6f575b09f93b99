package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.BYTEA;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.total;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** Functions on bytea, and the making of a uuid. */
final class BinaryFunctions {
  private static final int BASE64_LINE = 76;
  private static final ImmutableMap<String, Function<byte[], String>> ENCODERS =
      ImmutableMap.of(
          "hex",
          HexFormat.of()::formatHex,
          "base64",
          BinaryFunctions::toBase64,
          "escape",
          BinaryFunctions::escaped);
  private static final ImmutableMap<String, Function<String, Object>> DECODERS =
      ImmutableMap.of(
          "hex",
          text -> Type.BYTEA.fromText("\\x" + text),
          "base64",
          BinaryFunctions::fromBase64,
          "escape",
          BinaryFunctions::unescaped);

  private BinaryFunctions() {}

  static List<ScalarFunction> all() {
    Signature measure = Signature.of(Type.INTEGER, BYTEA);
    return List.of(
        total("length", measure, in -> (long) in.bytes(0).length),
        total("octet_length", measure, in -> (long) in.bytes(0).length),
        total(
            "||",
            Signature.of(Type.BYTEA, BYTEA, BYTEA),
            in -> Bytes.concat(in.bytes(0), in.bytes(1))),
        total("md5", Signature.of(Type.VARCHAR, BYTEA), in -> TextFunctions.md5(in.bytes(0))),
        total(
            "sha256",
            Signature.of(Type.BYTEA, BYTEA),
            in -> Hashing.sha256().hashBytes(in.bytes(0)).asBytes()),
        Definitions.safeIf(
            new ScalarFunction(
                "encode",
                Signature.of(Type.VARCHAR, BYTEA, TEXT),
                in -> Definitions.lookUp(ENCODERS, "encoding", in.text(1)).apply(in.bytes(0))),
            1,
            String.class,
            ENCODERS::containsKey),
        new ScalarFunction(
            "decode",
            Signature.of(Type.BYTEA, TEXT, TEXT),
            in -> Definitions.lookUp(DECODERS, "encoding", in.text(1)).apply(in.text(0))),
        new ScalarFunction(
            "convert_to",
            Signature.of(Type.BYTEA, TEXT, TEXT),
            in -> in.text(0).getBytes(charset(in))),
        new ScalarFunction(
            "convert_from", Signature.of(Type.VARCHAR, BYTEA, TEXT), BinaryFunctions::toText),
        total("gen_random_uuid", Signature.of(Type.UUID), in -> UUID.randomUUID()).asVolatile());
  }

  private static String toBase64(byte[] bytes) {
    String text = Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'}).encodeToString(bytes);
    // PostgreSQL ends every line that whole groups of three bytes fill.
    return bytes.length > 0 && bytes.length % (BASE64_LINE / 4 * 3) == 0 ? text + "\n" : text;
  }

  private static Object fromBase64(String text) {
    String symbols = CharMatcher.anyOf(" \t\r\n").removeFrom(text);
    require(symbols.length() % 4 == 0, "the base64 text ends in the middle of a group");
    try {
      return Base64.getDecoder().decode(symbols);
    } catch (IllegalArgumentException e) {
      throw new EvaluationException("the text is not valid base64");
    }
  }

  private static String escaped(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte symbol : bytes) {
      if (symbol <= 0) {
        text.append('\\')
            .append(Strings.padStart(Integer.toOctalString(Byte.toUnsignedInt(symbol)), 3, '0'));
      } else {
        text.append(symbol == '\\' ? "\\\\" : Character.toString(symbol));
      }
    }
    return text.toString();
  }

  private static Object unescaped(String text) {
    require(!text.startsWith("\\x"), "\\x is not an octal escape");
    return Type.BYTEA.fromText(text);
  }

  private static Charset charset(Arguments in) {
    require(
        Names.fold(in.text(1)).replace("-", "").equals("utf8"),
        "UTF8 is the only encoding of text");
    return StandardCharsets.UTF_8;
  }

  private static String toText(Arguments in) {
    require(!Bytes.contains(in.bytes(0), (byte) 0), "text cannot hold a zero byte");
    try {
      return charset(in).newDecoder().decode(ByteBuffer.wrap(in.bytes(0))).toString();
    } catch (CharacterCodingException e) {
      throw new EvaluationException("the bytes are not valid UTF-8");
    }
  }
}
