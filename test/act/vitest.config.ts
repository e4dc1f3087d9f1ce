import { defineConfig } from 'vitest/config'

export default defineConfig({ test: { include: ['test/act/*.test.ts'], testTimeout: 120_000 } })
