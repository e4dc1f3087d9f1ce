const NEWLINE = 0x0a
/** No secret is expected to be longer. */
const LONGEST_WORD = 8192

/** The end of a text of any size. It starts with a whole line where it can, so that no secret loses its name. */
export async function readTail(body: AsyncIterable<Buffer>, lastBytes: number): Promise<string> {
  const chunks: Buffer[] = []
  let [held, total] = [0, 0]
  for await (const chunk of body) {
    chunks.push(chunk)
    held += chunk.length
    total += chunk.length
    while (held - (chunks[0]?.length ?? 0) >= lastBytes) held -= chunks.shift()?.length ?? 0
  }
  const bytes = Buffer.concat(chunks)
  if (total <= lastBytes) return bytes.toString()
  const tail = bytes.subarray(-lastBytes)
  const nextLine = tail.indexOf(NEWLINE) + 1
  const kept = tail.subarray(nextLine > 0 && nextLine < tail.length ? nextLine : LONGEST_WORD)
  return `[the first ${total - kept.length} bytes are left out]\n${kept}`
}
