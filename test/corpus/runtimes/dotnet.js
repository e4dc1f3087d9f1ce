import { broken, holdLock, holdPort, readOnly, silent, unexplained } from '../case.js'

const ROOT = '/opt/dotnet/lib/dotnet'
const compile = `${ROOT}/dotnet ${ROOT}/sdk/*/Roslyn/bincore/csc.dll -nologo -warn:0 -debug:portable $(printf -- '-r:%s ' ${ROOT}/packs/*.App.Ref/*/ref/net8.0/*.dll)`

export const defaults = {
  build: `${compile} -out:Shop.dll Program.cs`,
  run: `${ROOT}/dotnet Shop.dll`,
  env: {
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    ASPNETCORE_HTTP_PORTS: '8080',
    LD_LIBRARY_PATH: '/opt/dotnet/lib'
  },
  framework: '8.0.0',
  services: '',
  types: ''
}

const usings =
  'System System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks Microsoft.AspNetCore.Builder'.split(
    ' '
  )
const extensions = 'Configuration DependencyInjection Hosting Logging'
  .split(' ')
  .map((name) => `Microsoft.Extensions.${name}`)

export const sources = ({ code, services, types, framework }) => ({
  'Shop.runtimeconfig.json': JSON.stringify({
    runtimeOptions: { framework: { name: 'Microsoft.AspNetCore.App', version: framework } }
  }),
  'Program.cs': `${[...usings, ...extensions].map((name) => `using ${name};`).join(' ')}
var builder = WebApplication.CreateBuilder(args);
${services}
var app = builder.Build();
${code ?? 'app.Run();'}
${types}`
})

const json = { Logging__Console__FormatterName: 'json' }
const hosted = (body) => ({
  services: 'builder.Services.AddHostedService<Warmup>();',
  types: `class Warmup : IHostedService {\npublic async Task StartAsync(CancellationToken token) {\n${body}\n}\npublic Task StopAsync(CancellationToken token) => Task.CompletedTask; }`
})
const get = (url) => `await new HttpClient().GetStringAsync("${url}");`

export const cases = [
  broken('section', 'missing-setting', "Section 'Stripe' not found in configuration", 'Stripe', {
    code: 'app.Configuration.GetRequiredSection("Stripe");'
  }),
  broken('options', 'missing-setting invalid-setting', 'The ApiKey field is required', 'ApiKey', {
    services:
      'builder.Services.AddOptions<Mail>().BindConfiguration("Mail").ValidateDataAnnotations().ValidateOnStart();',
    types: 'class Mail { [System.ComponentModel.DataAnnotations.Required] public string ApiKey { get; set; } }'
  }),
  broken('convert', 'invalid-setting', "Failed to convert configuration value at 'Cache:Size'", 'Cache:Size', {
    env: { Cache__Size: '1Gi' },
    code: 'app.Configuration.GetValue<int>("Cache:Size");'
  }),
  broken('host', 'unknown-host', 'Name or service not known', 'identity-api', hosted(get('http://identity-api/keys'))),
  broken('refused', 'dependency-unreachable', 'Connection refused (broker:15672)', 'broker:15672', {
    env: json,
    ...hosted(get('http://broker:15672/'))
  }),
  broken('unauthorized', 'auth-refused', '401 (Unauthorized)', null, { code: get('http://payments/account') }),
  broken('certificate', 'tls', 'The remote certificate is invalid', null, hosted(get('https://payments/'))),
  broken('assembly', 'missing-module', "Could not load file or assembly 'Shop.Data", 'Shop.Data', {
    files: { 'Data.cs': 'public class Store {}' },
    build: `${compile} -t:library -out:Shop.Data.dll Data.cs; ${compile} -r:Shop.Data.dll -out:Shop.dll Program.cs; rm Shop.Data.dll`,
    code: 'Console.WriteLine(new Store());'
  }),
  broken('framework', 'version-mismatch', 'You must install or update .NET', 'Microsoft.AspNetCore.App', {
    framework: '9.0.0'
  }),
  broken('settings-file', 'missing-file', 'was not found and is not optional', 'appsettings.Production.json', {
    services: 'builder.Configuration.AddJsonFile("appsettings.Production.json", false);'
  }),
  broken('denied', 'permission', "Access to the path '/data/keys' is denied", '/data/keys', {
    code: 'Directory.CreateDirectory("/data/keys");'
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', '/app/logs/shop.txt', {
    setup: readOnly('/app/logs'),
    ...hosted('await File.WriteAllTextAsync("/app/logs/shop.txt", "");')
  }),
  broken('port', 'port-in-use', 'address already in use', '8080', { setup: holdPort(8080) }),
  broken('lock', 'lock-held', 'being used by another process', '/data/shop.db', {
    setup: holdLock('/data/shop.db'),
    code: 'File.Open("/data/shop.db", FileMode.Open, FileAccess.ReadWrite, FileShare.None);'
  }),
  broken('heap', 'runtime-memory', 'Out of memory', null, {
    env: { DOTNET_GCHeapHardLimit: '4000000' },
    code: 'Console.WriteLine(new byte[900_000_000].Length);'
  }),
  broken('service', 'code-error', 'Unable to resolve service for type', null, {
    services: 'builder.Services.AddSingleton<Checkout>();',
    code: 'app.Services.GetService<Checkout>();',
    types: 'interface ICart {}\nclass Checkout { public Checkout(ICart cart) {} }'
  }),
  broken('empty-sequence', 'code-error', 'Sequence contains no elements', null, hosted('new int[0].First();')),
  silent('stopped', 0, { stopAt: 'Content root' }),
  silent('json-killed', 137, {
    env: json,
    code: 'await app.StartAsync(); await Task.Delay(500); System.Diagnostics.Process.GetCurrentProcess().Kill();'
  }),
  unexplained('tenant', 'Tenant 42 is suspended', {
    code: 'app.Logger.LogCritical("Tenant 42 is suspended"); await app.DisposeAsync(); Environment.Exit(1);'
  }),
  silent('handled-exception', 0, {
    stopAt: 'Content root',
    code: `try { ${get('http://flags/')} } catch (Exception e) { app.Logger.LogWarning(e, "Using default flags"); }\napp.Run();`
  })
]
