import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/cluster/*.test.ts'],
    globalSetup: 'test/support/scratch-folder.js',
    // The command line shows no log text in a CI job that may be public.
    env: { CI: '', GITHUB_ACTIONS: '' },
    testTimeout: 480_000,
    hookTimeout: 120_000,
    maxConcurrency: 10,
    fileParallelism: false,
    reporters: ['verbose']
  }
})
