// Runs actionlint on the project's workflows, and on every workflow recipe in the README and the docs.
import { execFileSync } from 'node:child_process'
import { ACTION, isWorkflow, readRecipes, wholeWorkflow } from './recipes.js'

const recipes = readRecipes()
  .map(({ text }) => text)
  .filter(isWorkflow)
  .map(wholeWorkflow)
if (!recipes.length) throw new Error('The docs have no workflow to check')

execFileSync('actionlint', { stdio: 'inherit' })
execFileSync('actionlint', ['test/act/workflow.yml'], { stdio: 'inherit' })
for (const recipe of recipes) {
  // As a local action, its inputs and outputs are checked against action.yml.
  const input = recipe.replaceAll(ACTION, './')
  execFileSync('actionlint', ['-stdin-filename', 'action.yml', '-'], { input, stdio: ['pipe', 'inherit', 'inherit'] })
}
console.log(`actionlint passes on the workflows and on ${recipes.length} recipes.`)
