import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/cluster/**', 'test/act/**'],
    globalSetup: 'test/support/scratch-folder.js',
    // The command line shows no log text in a CI job that may be public.
    env: { CI: '', GITHUB_ACTIONS: '' },
    testTimeout: 60_000,
    // The default leaves a core free, which on a two-core runner doubles the time.
    maxWorkers: '100%',
    isolate: false
  }
})
