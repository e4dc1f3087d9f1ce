// The recipes in the README and the docs, for the checks that lint and run them.
import { readdirSync, readFileSync } from 'node:fs'
import { parse, stringify } from 'yaml'

const ROOT = new URL('..', import.meta.url)
const HEADING_OR_BLOCK = /^#+ (?<heading>.+)|^(?<indent> *)```(?<language>\w*).*\n(?<text>[\s\S]*?)^ *```/gm
const RECIPE_LANGUAGE = /^(ya?ml|sh|bash|shell|console)$/
// How to build and test this project is no recipe.
const ONLY_NPM_SCRIPTS = /^(npm (run|test|cit?)\b.*\n)+$/

export const ACTION = 'OWNER/rollout-doctor@v1'

/** Each block of YAML or shell. Its name is its file and, in the docs, the heading above it. */
export function readRecipes() {
  const pages = readdirSync(new URL('docs', ROOT)).filter((file) => file.endsWith('.md'))
  return ['README.md', ...pages.map((file) => `docs/${file}`)].flatMap(recipesIn)
}

function recipesIn(file) {
  const recipes = []
  let name = file
  for (const { groups } of readFileSync(new URL(file, ROOT), 'utf8').matchAll(HEADING_OR_BLOCK)) {
    const { heading, indent, language, text } = groups
    if (heading) name = file === 'README.md' ? file : `${file}: ${heading}`
    else if (isWorkflow(text) || (RECIPE_LANGUAGE.test(language) && !ONLY_NPM_SCRIPTS.test(text)))
      recipes.push({ name, text: text.replace(new RegExp(`^${indent}`, 'gm'), '') })
  }
  return recipes
}

export const isWorkflow = (text) => text.includes(`uses: ${ACTION}`)

/** A recipe that shows only steps is put into a job, after a checkout and a step that leaves a kubeconfig. */
export function wholeWorkflow(text) {
  const recipe = parse(text)
  if (recipe.jobs) return text
  const { steps, ...rest } = Array.isArray(recipe) ? { steps: recipe } : recipe
  const logIn = {
    run: 'mkdir -p ~/.kube && echo "$CONFIG" >~/.kube/config',
    env: { CONFIG: `\${{ secrets.KUBECONFIG }}` }
  }
  const job = { 'runs-on': 'ubuntu-latest', ...rest, steps: [{ uses: 'actions/checkout@v5' }, logIn, ...steps] }
  return stringify({ on: 'pull_request', jobs: { deploy: job } }, { lineWidth: 0 })
}
