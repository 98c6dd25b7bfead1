// The syntax of Pipe. The token pass has already settled which line ends end a statement, where a lambda
// starts and which brackets hold type arguments, and it has dropped trailing commas and empty statements.
// So one token decides nearly every choice, which keeps ANTLR fast while it is cold.
parser grammar PipeParser;

options { tokenVocab = PipeLexer; }

// The compiler reads a file one statement at a time, so that only one's parse tree is held.
file : (statement (END statement)*)? EOF;

statement
  : ATTRIBUTE* (function | record | binding)
  | jobParameter
  | importFile
  | expression
  ;

// Declarations

importFile   : IMPORT string;
jobParameter : PARAM NAME COLON type (ASSIGN expression)?;
binding      : keyword = (LET | VAR) pattern (COLON type)? ASSIGN expression;
record       : RECORD NAME OPEN_BRACE (field ((COMMA | END) field)*)? CLOSE_BRACE;
field        : NAME COLON type;

// Only the library may leave the body out.
function
  : FN NAME typeParameters? OPEN_PAREN (parameter (COMMA parameter)*)? CLOSE_PAREN (COLON type)?
    (ASSIGN expression | block)?
  ;

parameter      : name COLON type (ASSIGN expression)?;
typeParameters : TYPE_BRACKET typeParameter (COMMA typeParameter)* CLOSE_BRACKET;
typeParameter  : NAME (COLON namedType (PLUS namedType)*)?;

// Types

type         : namedType | tupleType | functionType;
namedType    : NAME (OPEN_BRACKET type (COMMA type)* CLOSE_BRACKET)?;
tupleType    : OPEN_PAREN (type (COMMA type)*)? CLOSE_PAREN;
functionType : ARROW_AHEAD tupleType ARROW type;

// Expressions

expression : lambda | jump | operation (assignment = (ASSIGN | UPDATE) expression)?;

lambda          : ARROW_AHEAD (name | OPEN_PAREN (lambdaParameter (COMMA lambdaParameter)*)? CLOSE_PAREN) ARROW expression;
lambdaParameter : pattern (COLON type)?;
jump            : BREAK | CONTINUE | RETURN operation?;

// compiler/syntax/operators.h says how tightly each operator binds.
operation : operand (infix = (PRODUCT | PLUS | MINUS | RANGE | COMPARISON | SHORT_CIRCUIT) (operation | jump))?;
operand   : prefixes += (MINUS | NOT)* primary suffix*;

suffix
  : DOT NAME
  | OPEN_BRACKET expression CLOSE_BRACKET
  | typeArguments? OPEN_PAREN (argument (COMMA argument)*)? CLOSE_PAREN
  ;

typeArguments : TYPE_BRACKET type (COMMA type)* CLOSE_BRACKET;
argument      : (LABEL ASSIGN)? expression;

primary : name | literal | tuple | list | block | conditional | selection | forLoop | whileLoop;

name        : NAME | UNDERSCORE;
literal     : INTEGER | FLOAT | TRUE | FALSE | string;
string      : RAW_STRING | OPEN_STRING stringPart* CLOSE_STRING;
stringPart  : TEXT | ESCAPE | OPEN_HOLE expression CLOSE_BRACE;
tuple       : OPEN_PAREN (expression (COMMA expression)*)? CLOSE_PAREN;
list        : OPEN_BRACKET (expression (COMMA expression)*)? CLOSE_BRACKET;
block       : OPEN_BRACE (statement (END statement)*)? CLOSE_BRACE;
conditional : IF expression block (ELSE (conditional | block))?;
selection   : MATCH expression OPEN_BRACE arm ((COMMA | END) arm)* CLOSE_BRACE;
arm         : pattern (IF operation)? ARROW expression;
forLoop     : FOR pattern IN expression block;
whileLoop   : WHILE expression block;

// Patterns

pattern      : name tuplePattern? | MINUS? literal | tuplePattern | listPattern;
tuplePattern : OPEN_PAREN (pattern (COMMA pattern)*)? CLOSE_PAREN;
listPattern  : OPEN_BRACKET (listItem (COMMA listItem)*)? CLOSE_BRACKET;
listItem     : pattern | RANGE;
