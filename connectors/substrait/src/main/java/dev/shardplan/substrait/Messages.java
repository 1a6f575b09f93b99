package dev.shardplan.substrait;

import com.google.common.collect.ImmutableMap;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.WireFormat;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import io.substrait.proto.Plan;
import io.substrait.proto.SimpleExtensionDeclaration;
import io.substrait.proto.SimpleExtensionURN;
import java.io.IOException;
import java.util.List;

/** Parses binary plans, and makes sure that a plan holds nothing that a reader would overlook. */
final class Messages {
  /** Protobuf's own limit of 100 is passed by a join of some twenty tables. */
  private static final int DEEPEST_NESTING = 1_000;

  /** The field in which older plans list their extensions by URI, and functions refer to them. */
  private static final int URI_FIELD = 1;

  private static final ImmutableMap<String, String> REFUSED_FIELDS =
      ImmutableMap.of(
          "enhancement",
          "an advanced extension with an enhancement",
          "type_variation_reference",
          "a type variation");

  private Messages() {}

  static Plan parse(byte[] bytes) {
    CodedInputStream input = CodedInputStream.newInstance(bytes);
    input.setRecursionLimit(DEEPEST_NESTING);
    try {
      return Plan.parseFrom(input);
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  private static InvalidQueryException malformed(IOException cause) {
    return String.valueOf(cause.getMessage()).contains("nesting")
        ? tooDeep()
        : new InvalidQueryException(
            "this is not a Substrait plan in protobuf's binary form, or it is cut short");
  }

  private static InvalidQueryException tooDeep() {
    return new InvalidQueryException(
        "the Substrait plan is nested more than " + DEEPEST_NESTING + " messages deep");
  }

  /**
   * The plan, unless it has a field of a later version, a variation of a type, or an enhancement.
   * Each of those can change the rows.
   */
  static Plan understood(Plan plan) {
    Plan current = withUrns(plan);
    try {
      check(CodedInputStream.newInstance(current.toByteArray()), Plan.getDescriptor(), 0);
    } catch (IOException e) {
      throw malformed(e);
    }
    return current;
  }

  /** Walks the encoded message, which is several times as fast as reflection on its fields. */
  private static void check(CodedInputStream input, Descriptor type, int depth) throws IOException {
    if (depth > DEEPEST_NESTING) {
      throw tooDeep();
    }
    for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
      int number = WireFormat.getTagFieldNumber(tag);
      FieldDescriptor field = type.findFieldByNumber(number);
      if (field == null
          || WireFormat.getTagWireType(tag)
              != (field.isPacked()
                  ? WireFormat.WIRETYPE_LENGTH_DELIMITED
                  : field.getLiteType().getWireType())) {
        throw new UnsupportedQueryException(
            "the unknown field " + number + " of Substrait's " + type.getName());
      }
      String refused = REFUSED_FIELDS.get(field.getName());
      if (refused != null) {
        throw new UnsupportedQueryException(refused);
      }
      if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
        int outer = input.pushLimit(input.readRawVarint32());
        check(input, field.getMessageType(), depth + 1);
        input.popLimit(outer);
      } else {
        input.skipField(tag);
      }
    }
  }

  /** Many producers still name extensions by URI, in fields that Substrait has since removed. */
  private static Plan withUrns(Plan plan) {
    if (!plan.getUnknownFields().hasField(URI_FIELD)
        && plan.getExtensionsList().stream()
            .noneMatch(
                declaration ->
                    declaration.getExtensionFunction().getUnknownFields().hasField(URI_FIELD))) {
      return plan;
    }
    boolean hasUrns = plan.getExtensionUrnsCount() > 0;
    Plan.Builder current = plan.toBuilder().setUnknownFields(withoutUri(plan));
    try {
      for (ByteString uri :
          hasUrns
              ? List.<ByteString>of()
              : plan.getUnknownFields().getField(URI_FIELD).getLengthDelimitedList()) {
        current.addExtensionUrns(SimpleExtensionURN.parseFrom(uri));
      }
    } catch (InvalidProtocolBufferException e) {
      throw malformed(e);
    }
    current.clearExtensions();
    for (SimpleExtensionDeclaration declaration : plan.getExtensionsList()) {
      SimpleExtensionDeclaration.ExtensionFunction old = declaration.getExtensionFunction();
      SimpleExtensionDeclaration.ExtensionFunction.Builder function =
          old.toBuilder().setUnknownFields(withoutUri(old));
      if (!hasUrns) {
        old.getUnknownFields()
            .getField(URI_FIELD)
            .getVarintList()
            .forEach(anchor -> function.setExtensionUrnReference(anchor.intValue()));
      }
      if (declaration.hasExtensionFunction()) {
        current.addExtensionsBuilder().setExtensionFunction(function);
      }
    }
    return current.build();
  }

  private static UnknownFieldSet withoutUri(Message message) {
    return message.getUnknownFields().toBuilder().clearField(URI_FIELD).build();
  }
}
