import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/cluster/*.test.ts'],
    testTimeout: 480_000,
    hookTimeout: 120_000,
    maxConcurrency: 10,
    fileParallelism: false,
    reporters: ['verbose']
  }
})
