const FLAG = /^(-[a-zA-Z]|--[a-z-]+)$/
const FILE = /^\.{0,2}\/[a-z\d_./-]+$/
const PROGRAM = /^([\w./-]+|\[)$/

/** Enough of an exec probe to know it by: its program, flags and paths. Any other word could be a password. */
export function outlineOf(command: readonly string[]): string {
  const isScript = /(^|\/)(ba|a|da)?sh$/.test(command[0] ?? '') && /^-\w*c$/.test(command[1] ?? '')
  const all = isScript ? (command[2] ?? '').trim().split(/\s+/) : command
  return all
    .map((word, index) =>
      (index ? FLAG.test(word) || FILE.test(word) || word === ']' : PROGRAM.test(word)) ? word : '…'
    )
    .filter((word, index, shown) => word !== '…' || shown[index - 1] !== '…')
    .join(' ')
}
