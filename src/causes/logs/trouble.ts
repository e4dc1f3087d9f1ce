export function looksLikeTrouble(line: string): boolean {
  return /error|fatal|panic|exception|fail|refused|denied|cannot|unable|timed out/i.test(line)
}
