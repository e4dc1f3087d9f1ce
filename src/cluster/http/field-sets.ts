const KEY = /"[^"\\]*(?:\\.[^"\\]*)*":\{/
/** A set holds only keys and further sets, so it has ended where a text, the next entry or the list's end follows. */
const AFTER_A_SET = /,"\w+":"|\},\{|\}\]/
const FIELD_SET = new RegExp(`"fieldsV1":\\{(?:${KEY.source}|\\},?)*?\\}(?=${AFTER_A_SET.source})`, 'g')

/** Empties the `fieldsV1` of `managedFields` in a server's JSON. They are a third of the time that parsing a pod takes. */
export function withEmptyFieldSets(json: string): string {
  return json.replace(FIELD_SET, '"fieldsV1":{}')
}
