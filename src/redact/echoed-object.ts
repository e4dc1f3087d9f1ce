export const ECHOED_OBJECT_PATTERNS = { plainName: /^[\w.:/-]{1,253}$/ }

/** An amount as Kubernetes writes it. */
export const QUANTITY = /^[+-]?[\d.]+(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/

interface Suspect {
  reason: RegExp
  field: RegExp
  isWrong(value: unknown): boolean
}

const KEY = /(?:\.[\w./-]+)/.source
/** Where the errors that name no field usually come from. */
const SUSPECTS: Suspect[] = [
  {
    reason: /(?:to|type:?) string$/,
    field: new RegExp(
      `\\.env\\[[^\\]]*\\]\\.value$|\\.(?:args|command)\\[\\d+\\]$|(?:\\.(?:labels|annotations|matchLabels|nodeSelector)|^\\.(?:data|stringData))${KEY}$`
    ),
    isWrong: (value) => typeof value === 'number' || typeof value === 'boolean'
  },
  {
    reason: /type:? int\d+$/,
    field:
      /\.(?:replicas|(?:container|node|host)Port|[a-z]+(?:[A-Z][a-z]+)*(?:Seconds|Threshold)|backoffLimit|runAs(?:User|Group)|fsGroup)$|\]\.port$/,
    isWrong: (value) => typeof value === 'string'
  },
  {
    reason: /^quantities must match|quantity's suffix/,
    field: new RegExp(`\\.resources\\.(?:limits|requests)${KEY}$|\\.sizeLimit$`),
    isWrong: (value) => !QUANTITY.test(String(value))
  },
  {
    reason: /restore slice from|of type \[\]/,
    field: /\.(?:env|envFrom|ports|args|command|containers|volumes|volumeMounts|imagePullSecrets|tolerations)$/,
    isWrong: (value) => !Array.isArray(value)
  },
  {
    reason: /illegal base64/,
    field: /^\.data\./,
    isWrong: (value) => !/^[A-Za-z\d+/\s]*={0,2}\s*$/.test(String(value))
  }
]
const DEEPEST = 12

/**
 * "Deployment web", and the field that `reason` must mean, from the object that an error echoes: for a change that
 * it can't decode, kubectl names neither. Holds names and keys, and never a value.
 */
export function summaryOf(echo: string, reason: string): string | undefined {
  const object = objectIn(echo)
  const [kind, name] = [object?.kind, object?.metadata?.name]
  if (!isPlain(kind) || !isPlain(name)) return undefined
  const suspect = SUSPECTS.find((each) => each.reason.test(reason))
  const wrong =
    suspect &&
    fieldsOf(object, '', DEEPEST).find(([field, value]) => suspect.field.test(field) && suspect.isWrong(value))
  return `${kind} ${name}${wrong ? `, at ${wrong[0].slice(1)}` : ''}`
}

function isPlain(text: unknown): text is string {
  return typeof text === 'string' && ECHOED_OBJECT_PATTERNS.plainName.test(text)
}

/** The echo is a quoted string: the object as JSON, or Go's print of a patch with that JSON in an annotation. */
function objectIn(echo: string): { kind?: unknown; metadata?: { name?: unknown } } | undefined {
  try {
    const text: string = JSON.parse(echo.slice(0, echo.lastIndexOf('": ') + 1))
    return JSON.parse(text.startsWith('{') ? text : (/last-applied-configuration:(\{.*)/.exec(text)?.[1] ?? ''))
  } catch {
    return undefined
  }
}

function fieldsOf(value: unknown, path: string, depth: number): [string, unknown][] {
  if (!depth || typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    if (inner === null || !isPlain(key) || key === 'managedFields') return []
    const step = Array.isArray(value) ? `[${isPlain(inner.name) ? `name="${inner.name}"` : key}]` : `.${key}`
    return [[path + step, inner], ...fieldsOf(inner, path + step, depth - 1)]
  })
}
