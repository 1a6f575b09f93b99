package dev.shardplan.substrait;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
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
    check(current, 0);
    return current;
  }

  private static void check(Message message, int depth) {
    if (depth > DEEPEST_NESTING) {
      throw tooDeep();
    }
    if (!message.getUnknownFields().asMap().isEmpty()) {
      throw new UnsupportedQueryException(
          "the unknown field "
              + message.getUnknownFields().asMap().keySet().iterator().next()
              + " of Substrait's "
              + message.getDescriptorForType().getName());
    }
    message
        .getAllFields()
        .forEach(
            (field, value) -> {
              if (field.getName().equals("enhancement")) {
                throw new UnsupportedQueryException("an advanced extension with an enhancement");
              }
              if (field.getName().equals("type_variation_reference")) {
                throw new UnsupportedQueryException("a type variation");
              }
              if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
                (value instanceof List<?> items ? items : List.of(value))
                    .forEach(item -> check((Message) item, depth + 1));
              }
            });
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
