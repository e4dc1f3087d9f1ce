// Runs actionlint on the project's workflows, and on every whole workflow in the docs.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

const recipes = [...readFileSync('docs/recipes.md', 'utf8').matchAll(/```yaml\n(on:[\s\S]*?)```/g)].map(
  ([, workflow]) => workflow
)
if (!recipes.length) throw new Error('docs/recipes.md has no workflow to check')

execFileSync('actionlint', { stdio: 'inherit' })
execFileSync('actionlint', ['test/act/workflow.yml'], { stdio: 'inherit' })
for (const recipe of recipes) {
  // As a local action, its inputs and outputs are checked against action.yml.
  const input = recipe.replaceAll('OWNER/rollout-doctor@v1', './')
  execFileSync('actionlint', ['-stdin-filename', 'action.yml', '-'], { input, stdio: ['pipe', 'inherit', 'inherit'] })
}
console.log(`actionlint passes on the workflows and on ${recipes.length} recipes.`)
