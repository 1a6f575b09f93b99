// The words, constants and signs of SQL, after "Lexical Structure" in PostgreSQL's manual.
// Tokenizer finishes what is no regular language: nested comments and dollar quotes.
lexer grammar SqlLexer;

// Keywords are lexed as words and then looked up in Keywords, which keeps this automaton small.
tokens {
  // Reserved: a name only in double quotes, or as a label.
  ALL, AND, ANY, ARRAY, AS, ASC, ASYMMETRIC, BOTH, CASE, CAST, COLLATE, DESC, DISTINCT, ELSE, END,
  EXCEPT, FALSE, FETCH, FOR, FROM, GROUP, HAVING, IN, INTERSECT, LATERAL, LEADING, LIMIT, NOT, NULL,
  OFFSET, ON, ONLY, OR, ORDER, PLACING, SELECT, SYMMETRIC, TABLE, THEN, TO, TRAILING, TRUE, UNION,
  USING, WHEN, WHERE, WINDOW, WITH, CROSS, FULL, ILIKE, INNER, IS, ISNULL, JOIN, LEFT, LIKE, NATURAL,
  NOTNULL, OUTER, OVERLAPS, RIGHT, SIMILAR, CREATE, DEFAULT, INTO, CLOCK_WORD, RESERVED_WORD,
  CLAUSE_WORD,
  // The name of a table or a column, but not of a function.
  BETWEEN, EXISTS, EXTRACT, INTERVAL, OVERLAY, POSITION, ROW, SUBSTRING, TRIM, VALUES,
  // Any name.
  DELETE, DISTRIBUTED, INSERT, RANDOMLY, REPLICATED, SET, UPDATE,
  AT, BY, CURRENT, ESCAPE, EXCLUDE, FILTER, FIRST, FOLLOWING, GROUPING, GROUPS, LAST, MATERIALIZED,
  NEXT, NO, NULLS, OPERATOR, ORDINALITY, OTHERS, OVER, PARTITION, PRECEDING, PRECISION, RANGE,
  RECURSIVE, ROWS, SETS, TIES, TIME, UNBOUNDED, UNKNOWN, VARYING, WITHIN, WITHOUT, ZONE, FIELD_WORD,
  // A plural such as DAYS, which PostgreSQL lacks as an interval's unit, and others have.
  UNIT_WORD,
  // The colon that starts a subscript, and so no parameter.
  SLICE
}

SPACE         : [ \t\r\n\f\u000B]+ -> skip;
LINE_COMMENT  : '--' ~[\r\n]* -> skip;
COMMENT_START : '/*';

// A text goes on after a line break.
TEXT          : ([nN] | [uU] '&')? QUOTED (LINE_BREAK QUOTED)*
              | [eE] ESCAPED (LINE_BREAK ESCAPED)*;
BITS          : [bBxX] QUOTED;
DOLLAR_QUOTE  : '$' (LETTER (LETTER | DIGIT)*)? '$';
NUMBER        : NUMERAL;
NUMBER_AND_WORD : NUMERAL LETTER;
NUMBERED      : '$' DIGIT+;
QUOTED_NAME   : ([uU] '&')? '"' (~'"' | '""')* '"';
WORD          : LETTER (LETTER | DIGIT | '$')*;

OPEN          : '(';
CLOSE         : ')';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';
COMMA         : ',';
SEMICOLON     : ';';
DOT           : '.';
COLON         : ':';
COLONS        : '::';
PLUS          : '+';
MINUS         : '-';
STAR          : '*';
SLASH         : '/';
PERCENT       : '%';
CARET         : '^';
QUESTION      : '?';
COMPARATOR    : '=' | '<>' | '!=' | '<' | '<=' | '>' | '>=';

// JDBC doubles the question mark of an operator. A comment or || may follow a sign directly.
SYMBOL        : '||' | '&' | '|' | '#' | '<<' | '>>' | '<<=' | '>>=' | '&&' | '@' | '@>' | '<@'
              | '->' | '->>' | '#>' | '#>>' | '^@' | '!'? '~' '~'? '*'? | '??' [|&]? | '?&'
              | '?|' {_input.LA(1) != '|'}?
              | '#-' {_input.LA(1) != '-'}?
              | '|' '|'? '/' {_input.LA(1) != '*'}?;

STRAY         : .;

fragment LETTER     : [a-zA-Z_\u0080-\u{10FFFF}];
fragment DIGIT      : [0-9];
fragment NUMERAL    : (DIGIT+ ('.' DIGIT*)? | '.' DIGIT+) ([eE] [+-]? DIGIT+)?;
fragment QUOTED     : '\'' (~'\'' | '\'\'')* '\'';
fragment ESCAPED    : '\'' (~['\\] | '\'\'' | '\\' .)* '\'';
fragment LINE_BREAK : [ \t]* [\r\n] [ \t\r\n]*;
