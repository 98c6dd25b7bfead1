// The tokens of Pipe. The input is bytes, so that a token's position is its byte offset.
// compiler/syntax/token_pass.cpp stands between this lexer and the parser.
lexer grammar PipeLexer;

// Made by the token pass.
tokens {
  END,           // A `;`, or a line end that ends a statement.
  LABEL,         // The name of a named argument.
  ARROW_AHEAD,   // Stands before the parameters of a lambda or of a function type.
  TYPE_BRACKET   // The `[` of `name[...](`.
}

LET      : 'let';
VAR      : 'var';
PARAM    : 'param';
FN       : 'fn';
RECORD   : 'record';
IMPORT   : 'import';
IF       : 'if';
ELSE     : 'else';
MATCH    : 'match';
FOR      : 'for';
IN       : 'in';
WHILE    : 'while';
BREAK    : 'break';
CONTINUE : 'continue';
RETURN   : 'return';
TRUE     : 'true';
FALSE    : 'false';

UNDERSCORE    : '_';
OPEN_PAREN    : '(';
CLOSE_PAREN   : ')';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';
OPEN_BRACE    : '{' -> pushMode(DEFAULT_MODE);
CLOSE_BRACE   : '}' -> popMode;
COMMA         : ',';
SEMICOLON     : ';';
COLON         : ':';
DOT           : '.';
RANGE         : '..';
ARROW         : '=>';
ASSIGN        : '=';
UPDATE        : [-+*/] '=';
PLUS          : '+';
MINUS         : '-';
NOT           : '!';
PRODUCT       : [*/%];
COMPARISON    : [<>] '='? | [=!] '=';
SHORT_CIRCUIT : '&&' | '||' | '??';

NAME      : Name | '`' ~[`\n]+ '`';
ATTRIBUTE : '@' Name ('(' Name ')')?;
INTEGER   : Digits | '0' [xX] [0-9a-fA-F] [0-9a-fA-F_]*;
FLOAT     : Digits ('.' Digits Exponent? | Exponent);

RAW_STRING   : 'r"' ~'"'* '"' | 'r#"' .*? '"#' | 'r##"' .*? '"##' | 'r###"' .*? '"###';
UNCLOSED_RAW : 'r' '#'* '"';
OPEN_STRING  : '"' -> pushMode(STRING);

LINE_END         : '\n';
COMMENT          : '//' ~'\n'* | '/*' .*? '*/';
UNCLOSED_COMMENT : '/*';
SPACE            : [ \t\f]+ -> skip;

// What other languages have and Pipe has not, so that an error can name it whole.
FOREIGN : '->' | '**' | '::' | '===' | '%=' | '\'' ~['\n]* '\'' | .;

fragment Name     : [a-zA-Z_\u0080-\u00ff] [a-zA-Z0-9_\u0080-\u00ff]*;
fragment Digits   : [0-9] [0-9_]*;
fragment Exponent : [eE] [-+]? Digits;

mode STRING;

OPEN_HOLE       : '${' -> pushMode(DEFAULT_MODE);
TEXT            : ~["\\$\n]+ | '$';
ESCAPE          : '\\u{' [0-9a-fA-F]+ '}' | '\\' ~'\n'?;
CLOSE_STRING    : '"' -> popMode;
UNCLOSED_STRING : '\n' -> popMode;
