import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { include: ['test/**/*.test.ts'], exclude: ['test/cluster/**', 'test/act/**'], testTimeout: 60_000 }
})
