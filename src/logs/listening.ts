export interface Address {
  port: number
  loopback: boolean
  /** Not the port that the app serves on. */
  auxiliary: boolean
  line: string
}

const LONGEST_LINE = 500
const ANNOUNCES =
  /\b(listen(s|ing)?|serving|running (on|at)|started on|bound to|binding to|start(ed|ing) (\w+ ){0,2}server|server (is )?(started|running|ready)|ready on|local:)/i
const DENIES = /\b(connect\w*|upstream|proxying|fail\w*|error|cannot|unable|in use|waiting)\b/i
const AUXILIARY = /\b(metrics|debug(ger)?|inspector|admin|management|pprof|prometheus|jmx|agent)\b/i
const HOST_AND_PORT = /(localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,39}\]|[\s"'=*+])?:(\d{2,5})\b(?![:.]\d)/gi
const PORT_ALONE = /\b(?:port(?:\(s\))?["':=\s]{1,4}|on )(\d{2,5})\b(?![:.]\d)/i

/** Where a log says that its own program listens. */
export function listeningAddresses(lines: readonly string[]): Address[] {
  return lines
    .filter((line) => line.length < LONGEST_LINE && ANNOUNCES.test(line) && !DENIES.test(line))
    .flatMap((line) => {
      const auxiliary = AUXILIARY.test(line.replace(/^\W*debug\b|level\W+debug/i, ''))
      const addresses = [...line.matchAll(HOST_AND_PORT)]
        .filter(([, host]) => host !== undefined)
        .map(([, host = '', port]) => ({
          port: Number(port),
          loopback: /^(localhost|127\.|\[::1\])/i.test(host),
          auxiliary,
          line
        }))
      const alone = PORT_ALONE.exec(line)?.[1]
      return addresses.length || !alone ? addresses : [{ port: Number(alone), loopback: false, auxiliary, line }]
    })
}
