import { broken, silent } from '../case.js'

export { defaults, sources } from '../runtimes/dotnet.js'

const worker = (body) => ({
  services: 'builder.Services.AddHttpClient().AddHostedService<Worker>();',
  types: `class Worker(IHttpClientFactory clients) : BackgroundService {\nprotected override async Task ExecuteAsync(CancellationToken token) {\nawait Task.Delay(800);\n${body}\n} }`,
  exit: 0
})

export const cases = [
  broken('kestrel-https', 'tls missing-setting', 'No server certificate was specified', null, {
    env: { ASPNETCORE_URLS: 'https://+:8443' }
  }),
  broken('kestrel-url', 'invalid-setting', 'Invalid url', '8080', { env: { ASPNETCORE_URLS: '8080' } }),
  broken('log-level', 'invalid-setting', 'is not supported', 'Verbose', {
    env: { Logging__LogLevel__Default: 'Verbose' }
  }),
  broken('null-address', 'missing-setting code-error', 'Value cannot be null', 'uriString', {
    code: 'new Uri(app.Configuration["Search:Url"]);'
  }),
  broken(
    'worker-timeout',
    'dependency-unreachable',
    'HttpClient.Timeout',
    null,
    worker(
      'var client = clients.CreateClient(); client.Timeout = TimeSpan.FromSeconds(1); await client.GetAsync("http://search:9200");'
    )
  ),
  silent('data-protection', 0, { services: 'builder.Services.AddDataProtection();', stopAt: 'Content root path' })
]
