// These cut a text into parts, and say nothing about what is secret. A pattern that does is a row in a table.

/** With its line feed, if it has one. The group is without. */
export const LINE = /([^\n]*)\n|[^\n]+$/g

/** `dbPassword` and `DB_PASSWORD` both give `db` and `password`. */
export function wordsOfName(name: string): string[] {
  return (name.match(/[sS]3|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase())
}

/** Matches any one of the words in the list. */
export function oneOf(list: string): RegExp {
  return new RegExp(`^(?:${list.split(/\s+/).join('|')})$`)
}
