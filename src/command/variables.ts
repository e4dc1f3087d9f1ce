/** Only such a value takes a variable's place: it is a name or a path, and it can't change how the rest is read. */
const PLAIN_VALUE = /^[\w./-]+$/
const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/g

/** Fills in the variables whose value is certain: the job's, and those that the script sets once, before it uses them. */
export function withVariables(script: string, env: Readonly<Record<string, string | undefined>>): string {
  const fill = (text: string, at?: number): string =>
    text.replace(VARIABLE, (whole, bare: string | undefined, braced: string | undefined, offset: number) => {
      const value = lookUp(bare ?? braced ?? '', at ?? offset)
      return value && PLAIN_VALUE.test(value) ? value : whole
    })
  const lookUp = (name: string, usedAt: number): string | undefined => {
    const times = script.match(new RegExp(`\\b${name}=`, 'g'))?.length ?? 0
    if (!times) return env[name]
    // At the start of a line: one that is indented, or follows `&&`, may not run.
    const set = new RegExp(`^(?:export )?${name}=("?)([\\w./\${}-]+)\\1 *(?:$|;|&&)`, 'm').exec(script)
    return set && times === 1 && set.index + set[0].length <= usedAt ? fill(set[2] ?? '', set.index) : undefined
  }
  return fill(script)
}
