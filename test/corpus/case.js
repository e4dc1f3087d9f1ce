// The options of a case, all of which a runtime can preset:
//   code    the program's own lines, which the runtime's `files` puts into source files
//   files   more files, by their path under /app
//   build   a command, run as root, that compiles the program
//   setup   a command, run as root, that breaks the surroundings
//   run     the container's command, run as user 1000
//   env     more environment variables
//   stopAt  text on which the program gets SIGTERM
//   exit    the exit code that it must end with; any but 0 if absent

/** A program that is broken on purpose. `reasons` are separated by spaces, best first. */
export function broken(id, reasons, key, subject, options) {
  return { id, reason: reasons.split(' '), key, subject, ...options }
}

/** A program that stops with a message that fits no reason. */
export function unexplained(id, key, options) {
  return { id, reason: [], key, ...options }
}

/** A program whose log has no telling line. */
export function silent(id, exit, options) {
  return { id, reason: [], exit, ...options }
}

/** Setup commands. */
export const readOnly = (path) => `mkdir -p ${path}; mount -t tmpfs -o ro,mode=777 volume ${path}`
export const holdPort = (port) => `busybox httpd -p 0.0.0.0:${port} -h /data`
export const holdLock = (path) =>
  `install -D -o 1000 /dev/null ${path}; chown 1000 $(dirname ${path}); exec 9<${path}; flock 9; sleep 99 & exec 9<&-`

export const POSTGRES = 'postgresql://shop:made-up@db:5432/shop'
