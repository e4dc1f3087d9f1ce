/** A private-use character that stands for a template token, and is plain text to YAML. */
export const TOKEN = '\uE000'

// Only the forms that YAML would misread. `$(VAR)` and `__X__` are ordinary text to it.
// Each stops at the next opening, so that unclosed ones cost linear time.
const TOKEN_FORMS = [
  /\$?\{\{(?:(?!\{\{).)*?\}\}/,
  // Only one that starts a line may span several, or stray braces in a comment could swallow fields.
  /\{\{(?<=^[ \t]*\{\{)(?:(?!\{\{)[\s\S])*?\}\}/,
  /\{%(?:(?!\{%).)*?%\}/,
  /#\{[^{}\n]*\}#?/,
  /\$\{[^{}\n]*\}/
]
const TOKENS = new RegExp(TOKEN_FORMS.map((form) => form.source).join('|'), 'gm')
const WHOLE_LINE = /^(?:[ \t\uE000]*|\s*(?:\$\([\w.-]+\)|__\w+__)\s*)$/
const ADDS_NO_TEXT_HERE = /^\{\{-? ?\/\*|\bnindent\b/
const KEYWORD = /^\{[{%]-?\s*(\w+)/
const OPENERS = ['if', 'with', 'range', 'define', 'block', 'for']

export interface Masked {
  /** Has the same lines as the original. */
  text: string
  hasTokens: boolean
  /** Identifies the innermost `if`, `else` or loop around a line, counted from 0. */
  branchAt(index: number): number
  hasTokenAt(index: number): boolean
}

export function maskTokens(original: string): Masked {
  const keywords: string[] = []
  const replaced = original.replaceAll(TOKEN, '?').replace(TOKENS, (token) => {
    const lineBreaks = token.replace(/[^\n]+/g, '')
    if (ADDS_NO_TEXT_HERE.test(token)) return lineBreaks
    keywords.push(KEYWORD.exec(token)?.[1] ?? '')
    return TOKEN + lineBreaks
  })
  const lines = replaced.split('\n')
  const branches = branchesOf(lines, keywords)
  const tokenLines = lines.map((line) => line.includes(TOKEN))
  return {
    text: lines.map((line) => (WHOLE_LINE.test(line) ? '' : line)).join('\n'),
    hasTokens: replaced !== original,
    branchAt: (index) => branches[index] ?? 0,
    hasTokenAt: (index) => tokenLines[index] ?? false
  }
}

function branchesOf(lines: string[], keywords: string[]): number[] {
  const open: number[] = []
  let seen = 0
  return lines.map((line) => {
    const branch = open.at(-1) ?? 0
    for (let index = line.indexOf(TOKEN); index >= 0; index = line.indexOf(TOKEN, index + 1)) {
      const keyword = keywords[seen++] ?? ''
      const switches = keyword === 'else' || keyword === 'elif'
      if (switches || /^end(if|for|with|block)?$/.test(keyword)) open.pop()
      if (switches || OPENERS.includes(keyword)) open.push(seen)
    }
    return branch
  })
}

export function hasToken(text: string): boolean {
  return /[\uE000${]|__\w/.test(text)
}

/** For showing a name that is partly a token. */
export function withWildcards(text: string): string {
  return text.replaceAll(TOKEN, '*')
}
