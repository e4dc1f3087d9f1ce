// Writes dist/licenses.txt from the bundler's list of modules. ncc's own --license misses ES modules.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'

const names = (modules = []) => modules.flatMap((module) => [module.name ?? '', ...names(module.modules)])
const bundled = names(JSON.parse(readFileSync('lib/stats.json', 'utf8')).modules)
const folders = new Set(bundled.flatMap((name) => /^\.\/(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(name)?.[1] ?? []))

const notices = [...folders].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'))
  const files = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
  return [
    `${name} ${version} (${license})`,
    ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8').replaceAll('\r', '').trim())
  ].join('\n\n')
})
writeFileSync('dist/licenses.txt', `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`)
