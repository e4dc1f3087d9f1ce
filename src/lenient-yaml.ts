// kubectl, Helm and kustomize let a quoted text, a `[…]` or a `{…}` go on at any indentation. YAML asks for a deeper one,
// and the parser has no option for that. test/lenient-yaml.test.ts fails if an update changes what is overridden here.
import { Composer, CST, type Document, Lexer, Parser, visit } from 'yaml'

/** kubectl also takes one JSON object after another. `{{` starts an action of a template. */
export const NEXT_JSON_OBJECT = /(?<=^\}\r?\n)(?=\{(?!\{))|(?<=\}\r?\n)(?=\{")/m

interface LexerInternals extends Pick<Lexer, 'lex'> {
  /** The least indentation of a line that continues the value. */
  indentNext: number
  parseQuotedScalar(): Generator<string, string>
  parseFlowCollection(): Generator<string, string>
}

class LenientLexer extends (Lexer as unknown as new () => LexerInternals) {
  override parseQuotedScalar(): Generator<string, string> {
    return this.atAnyIndent(super.parseQuotedScalar())
  }

  override parseFlowCollection(): Generator<string, string> {
    return this.atAnyIndent(super.parseFlowCollection())
  }

  private *atAnyIndent(reading: Generator<string, string>): Generator<string, string> {
    const least = this.indentNext
    this.indentNext = 0
    const next = yield* reading
    this.indentNext = least
    return next
  }
}

export function lexLeniently(text: string): Iterable<string> {
  return new LenientLexer().lex(text)
}

type Tokenize = (lexer: Pick<Lexer, 'lex'>) => Iterable<CST.Token>

/**
 * The first document. As in Go, the last of two equal keys wins, and a comment needs no space before it. A text that is
 * not valid gets the errors of the strict lexer, which stops near a bracket or a quote that is left open.
 */
export function parseLeniently(
  text: string,
  options: ConstructorParameters<typeof Composer>[0],
  tokenize: Tokenize = (lexer) => tokensOf(text, lexer)
): Document.Parsed {
  const parse = (lexer: Pick<Lexer, 'lex'>): Document.Parsed => {
    const composer = new Composer({ uniqueKeys: false, strict: false, logLevel: 'silent', ...options })
    const [document] = composer.compose(tokenize(lexer), true, text.length)
    return withEscapedQuotes(document as Document.Parsed, text)
  }
  const lenient = parse(new LenientLexer())
  return lenient.errors.length ? parse(new Lexer()) : lenient
}

/** Go also takes `\'` between double quotes. */
function withEscapedQuotes(document: Document.Parsed, text: string): Document.Parsed {
  const others = document.errors.filter(({ code, pos }) => code !== 'BAD_DQ_ESCAPE' || !text.startsWith("\\'", pos[0]))
  if (others.length === document.errors.length) return document
  document.errors = others
  visit(document, {
    Scalar(_, node) {
      if (node.type !== 'QUOTE_DOUBLE' || !node.range) return
      const source = text.slice(node.range[0], node.range[1]).replace(/\\./g, (pair) => (pair === "\\'" ? "'" : pair))
      node.value = CST.resolveAsScalar(
        { type: 'double-quoted-scalar', offset: 0, indent: 0, source },
        false,
        () => {}
      )?.value
    }
  })
  return document
}

function* tokensOf(text: string, lexer: Pick<Lexer, 'lex'>): Generator<CST.Token> {
  const parser = new Parser()
  for (const lexeme of lexer.lex(text)) yield* parser.next(lexeme)
  yield* parser.end()
}
