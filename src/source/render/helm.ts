import { join, relative, resolve, sep } from 'node:path'
import type { Call } from '../../deploy/call.js'
import { flagValue, flagValues } from '../../deploy/flags.js'
import { type HelmArgs, readHelmArgs } from '../../deploy/helm-args.js'
import { say } from '../../prose.js'
import { PIPE, type Renderer, type RenderInput } from '../renderer.js'
import { fieldAt } from '../search/values.js'
import { readYaml } from '../search/yaml.js'
import type { Copies } from './copy.js'
import { Files, isFolder, refuseAddress, Unrenderable } from './files.js'
import { listChart } from './helm-ignore.js'

/** Helm applies them in this order, wherever they stand, and after the files. */
const SETTERS = ['set-json', 'set', 'set-string', 'set-file', 'set-literal']
/** Only these are passed on, so a post-renderer, a download or an output folder never is. */
const PASSED_ON = ['api-versions', 'kube-version', 'name-template']
/** `charts/a/charts/b/templates/x.yaml` is the file `templates/x.yaml` of the subchart `a.b`. */
const IN_CHART = /^((?:charts\/[^/]+\/)*)(.+)$/

export async function helmRenderer(call: Call, copies: Copies): Promise<Renderer> {
  const helm = readHelmArgs(call.args, call.env)
  const { release, cluster, flags } = helm
  const chart = resolve(call.cwd, helm.chart ?? '')
  const files = new Files(copies.signal, copies.approve)
  const own = await readChart(helm, chart, files)
  const values = await readValues(helm, call, files)
  const setters = SETTERS.flatMap((name) =>
    flagValues(flags, name).map((text): RenderInput => ({ type: 'flag', name: `--${name}`, text }))
  )
  for (const { name, text } of setters) {
    if (name === '--set-file') for (const each of text.split(',')) refuseAddress(each.replace(/^[^=]*=/, ''))
  }
  // A schema may refer to an address, and would refuse the values that are tried.
  const mayHaveSchema = [...files.contents.keys()].some((path) => /(?:values\.schema\.json|\.tgz)$/.test(path))
  const fixed = [
    ...(cluster.namespace ? [`--namespace=${cluster.namespace}`] : []),
    ...PASSED_ON.flatMap((name) => flagValues(flags, name).map((value) => `--${name}=${value}`)),
    ...(mayHaveSchema ? ['--skip-schema-validation'] : [])
  ]
  const packedCharts = [...files.contents].flatMap(([path, content]) =>
    path === chart || roleInChart(relative(chart, path).replaceAll(sep, '/')) === 'packed' ? [content] : []
  )
  const run = copies.open(call)
  const inFiles = [...values, ...own]
  return {
    tool: 'helm',
    namespace: cluster.namespace,
    inputs: [...setters.toReversed(), ...values.toReversed(), ...own],
    packedCharts,
    render: (changed) => {
      const textOf = (input: RenderInput): string => changed.get(input) ?? input.text
      // A values file may be the chart's own too, and is then edited in both of its roles.
      const texts = [...inFiles.map((input) => [input, input.text] as const), ...changed].flatMap(([input, text]) =>
        input.type === 'flag' ? [] : [[resolve(call.cwd, input.name), text] as const]
      )
      return run({
        files: new Map<string, Buffer | string>([...files.contents, ...texts]),
        args: (copyOf) => [
          'template',
          ...fixed,
          ...values.map(({ name }) => `--values=${copyOf(resolve(call.cwd, name))}`),
          ...setters.map((input) => `${input.name}=${textOf(input)}`),
          '--',
          ...(release ? [release] : []),
          copyOf(chart)
        ]
      })
    }
  }
}

async function readValues({ valueFiles }: HelmArgs, call: Call, files: Files): Promise<RenderInput[]> {
  const inputs: RenderInput[] = []
  for (const file of valueFiles) {
    refuseAddress(file)
    const name = file === '-' ? PIPE : resolve(call.cwd, file)
    const text = file === '-' ? call.end?.stdin : await files.add(name)
    if (text === undefined && file === '-') throw new Unrenderable(say`its standard input is not known`)
    if (text === undefined) throw new Unrenderable(say`${file} is not UTF-8`, { advice: say`Save it as UTF-8.` })
    inputs.push({ type: 'values', name, text })
  }
  return inputs
}

/** A chart's own files come before those of its subcharts. A packed chart has no inputs. */
async function readChart({ chart: typed = '', flags }: HelmArgs, chart: string, files: Files): Promise<RenderInput[]> {
  if (!flagValue(flags, 'repo') && typed.endsWith('.tgz')) {
    refuseAddress(typed)
    await files.add(chart)
    return []
  }
  if (flagValue(flags, 'repo') || !(await isFolder(chart)))
    throw new Unrenderable(say`the chart ${typed} is not a folder here, so it would have to be downloaded`)
  const chartName = fieldAt(readYaml((await files.add(join(chart, 'Chart.yaml'))) ?? ''), ['name'])
  const inputs: RenderInput[] = []
  for (const name of await listChart(files, chart, '**')) {
    const text = await files.add(name)
    const path = relative(chart, name).replaceAll(sep, '/')
    const [, subchart = ''] = IN_CHART.exec(path) ?? []
    const type = roleInChart(path)
    const under = subchart.split('/').filter((_, index) => index % 2)
    if (type && type !== 'packed' && text !== undefined)
      inputs.push({ type, name, text, under, printedAs: `${chartName}/${path}` })
  }
  return inputs.sort((one, other) => (one.under?.length ?? 0) - (other.under?.length ?? 0))
}

/** `path` is from the chart's folder. */
export function roleInChart(path: string): RenderInput['type'] | 'packed' | undefined {
  const [, , file = ''] = IN_CHART.exec(path) ?? []
  if (/^charts\/[^/]+\.tgz$/.test(file)) return 'packed'
  if (file === 'values.yaml') return 'defaults'
  if (file === 'Chart.yaml') return 'chart'
  return file.startsWith('templates/') ? 'template' : undefined
}
