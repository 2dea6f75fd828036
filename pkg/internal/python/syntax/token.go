package syntax

type tokenKind uint8

const (
	tEOF   tokenKind = iota
	tError           // the lexer gave up on the rest of this logical line
	tNewline
	tIndent
	tDedent
	tName
	tNumber
	tString
	tFStringStart // the prefix and quote of an f-string or t-string
	tFStringText
	tFStringEnd

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tColon
	tComma
	tSemicolon
	tDot
	tEllipsis
	tArrow
	tBang
	tAssign
	tWalrus
	tAugAssign
	tPlus
	tMinus
	tStar
	tDoubleStar
	tSlash
	tDoubleSlash
	tPercent
	tAt
	tLShift
	tRShift
	tPipe
	tCaret
	tAmpersand
	tTilde
	tCompare

	tFalse
	tNone
	tTrue
	tAnd
	tAs
	tAssert
	tAsync
	tAwait
	tBreak
	tClass
	tContinue
	tDef
	tDel
	tElif
	tElse
	tExcept
	tFinally
	tFor
	tFrom
	tGlobal
	tIf
	tImport
	tIn
	tIs
	tLambda
	tNonlocal
	tNot
	tOr
	tPass
	tRaise
	tReturn
	tTry
	tWhile
	tWith
	tYield

	tokenKinds
)

// token is a span of source. Layout tokens start where the next line's text
// does, for messages, and end where the last real token did, so that a node
// ends at the token before the parser's position whatever that token is.
type token struct {
	kind       tokenKind
	op         Op // of tAugAssign and tCompare
	start, end uint32
}

func keywordOrName(word string) tokenKind {
	switch word {
	case "False":
		return tFalse
	case "None":
		return tNone
	case "True":
		return tTrue
	case "and":
		return tAnd
	case "as":
		return tAs
	case "assert":
		return tAssert
	case "async":
		return tAsync
	case "await":
		return tAwait
	case "break":
		return tBreak
	case "class":
		return tClass
	case "continue":
		return tContinue
	case "def":
		return tDef
	case "del":
		return tDel
	case "elif":
		return tElif
	case "else":
		return tElse
	case "except":
		return tExcept
	case "finally":
		return tFinally
	case "for":
		return tFor
	case "from":
		return tFrom
	case "global":
		return tGlobal
	case "if":
		return tIf
	case "import":
		return tImport
	case "in":
		return tIn
	case "is":
		return tIs
	case "lambda":
		return tLambda
	case "nonlocal":
		return tNonlocal
	case "not":
		return tNot
	case "or":
		return tOr
	case "pass":
		return tPass
	case "raise":
		return tRaise
	case "return":
		return tReturn
	case "try":
		return tTry
	case "while":
		return tWhile
	case "with":
		return tWith
	case "yield":
		return tYield
	}
	return tName
}

// binaryOperators gives the precedence (0: not binary) of the operators
// between comparisons and unary minus.
var binaryOperators = [tokenKinds]struct {
	precedence uint8
	op         Op
}{
	tPipe:        {1, BitOr},
	tCaret:       {2, BitXor},
	tAmpersand:   {3, BitAnd},
	tLShift:      {4, LShift},
	tRShift:      {4, RShift},
	tPlus:        {5, Add},
	tMinus:       {5, Sub},
	tStar:        {6, Mult},
	tSlash:       {6, Div},
	tDoubleSlash: {6, FloorDiv},
	tPercent:     {6, Mod},
	tAt:          {6, MatMult},
}

var startsExpression = [tokenKinds]bool{
	tName: true, tNumber: true, tString: true, tFStringStart: true, tEllipsis: true,
	tLParen: true, tLBracket: true, tLBrace: true, tPlus: true, tMinus: true, tTilde: true, tStar: true,
	tTrue: true, tFalse: true, tNone: true, tNot: true, tLambda: true, tAwait: true,
}

// onlyStartsStatement holds the keywords that can never stand inside brackets.
var onlyStartsStatement = [tokenKinds]bool{
	tAssert: true, tBreak: true, tClass: true, tContinue: true, tDef: true, tDel: true, tElif: true,
	tExcept: true, tFinally: true, tGlobal: true, tImport: true, tNonlocal: true, tPass: true,
	tRaise: true, tReturn: true, tTry: true, tWhile: true, tWith: true,
}
