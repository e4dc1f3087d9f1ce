/** The last words of the `argocd` program, which it logs as JSON, or as text before version 3. */
const FATAL = /^\{"level":"fatal","msg":("(?:[^"\\]|\\.)*")|^time="[^"]*" level=fatal msg=("(?:[^"\\]|\\.)*")/
/** In the result that `argocd app sync` prints. */
const SYNC_FAILURE = /^Message: +((?:one or more|ComparisonError:) .*)/
/** What comes before the words of the API server, or of the program that rendered the manifests. */
const PREAMBLE = /^(?:.*? failed exit status \d+: (?:Error: )?|rpc error: code = \w+ desc = )/

/** Gives an error of `argocd` the form of Helm's, and leaves any other line as it is. */
export function argoCdError(line: string): string {
  const quoted = FATAL.exec(line)?.slice(1).find(Boolean)
  const message =
    quoted
      ?.slice(1, -1)
      .replace(/\\(["\\])/g, '$1')
      .replaceAll('\\n', ' ') ?? SYNC_FAILURE.exec(line)?.[1]
  return message ? `Error: ${message.replace(PREAMBLE, '').replaceAll('<path to cached source>/', '')}` : line
}
