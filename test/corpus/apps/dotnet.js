import { broken, silent, unexplained } from '../case.js'
import { sources as base } from '../runtimes/dotnet.js'

export { defaults } from '../runtimes/dotnet.js'

const usings =
  `System System.Collections.Generic System.IO System.Linq System.Net.Http System.Text.Json System.Threading
System.Threading.Tasks Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.Extensions.Configuration
Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Hosting Microsoft.Extensions.Logging`.split(/\s/)

export const sources = (spec) => ({
  ...base(spec),
  'Program.cs': `${usings.map((name) => `using ${name};`).join(' ')}\n${spec.code}`
})

// A logger of the team's own, with Serilog's console template.
const short = `static class Log {
  public static void Write(string level, string text, Exception error = null) {
    Console.WriteLine($"[{DateTime.Now:HH:mm:ss} {level}] {text}");
    if (error != null) Console.WriteLine(error);
  } }`

export const cases = [
  broken('identity', 'missing-setting', "Connection string 'IdentityDb' not found", 'IdentityDb', {
    code: `Log.Write("INF", "Starting web host");
try {
  var builder = WebApplication.CreateBuilder(args);
  var connection = builder.Configuration.GetConnectionString("IdentityDb") ?? throw new InvalidOperationException("Connection string 'IdentityDb' not found.");
  builder.Build().Run();
  return 0;
} catch (Exception error) { Log.Write("FTL", "Host terminated unexpectedly", error); return 1; }
finally { Log.Write("INF", "Shut down complete"); }
${short}`
  }),
  broken('tokens', 'missing-setting code-error', 'Value cannot be null', null, {
    code: `var builder = WebApplication.CreateBuilder(args);
builder.Services.AddTokenSigning(builder.Configuration);
builder.Build().Run();
static class AuthExtensions {
  public static void AddTokenSigning(this IServiceCollection services, IConfiguration configuration) =>
    services.AddSingleton(System.Text.Encoding.UTF8.GetBytes(configuration["Jwt:Key"]));
}`
  }),
  broken('bookings', 'invalid-setting', 'Failed to load configuration from file', 'appsettings.Production.json', {
    files: { 'appsettings.Production.json': '{\n  "Booking": {\n    "HoldMinutes": #{HoldMinutes}#\n  }\n}' },
    code: 'var app = WebApplication.CreateBuilder(args).Build();\napp.MapGet("/slots", () => new int[0]);\napp.Run();'
  }),
  broken('telemetry-ingest', 'dependency-unreachable', 'Connection refused', 'broker:1883', {
    code: `var builder = Host.CreateApplicationBuilder(args);
builder.Logging.AddSimpleConsole(options => { options.SingleLine = true; options.TimestampFormat = "yyyy-MM-dd HH:mm:ss "; });
builder.Services.AddHostedService<MqttListener>();
builder.Build().Run();
class MqttListener(ILogger<MqttListener> log, IHostApplicationLifetime lifetime) : BackgroundService {
  protected override async Task ExecuteAsync(CancellationToken token) {
    for (var attempt = 1; attempt <= 3; attempt++) {
      try { await new System.Net.Sockets.TcpClient().ConnectAsync("broker", 1883, token); return; }
      catch (Exception error) { log.LogWarning("Attempt {Attempt} to reach broker:1883 failed: {Reason}", attempt, error.Message); await Task.Delay(300); }
    }
    log.LogCritical("Giving up");
    Environment.ExitCode = 1;
    lifetime.StopApplication();
  } }`
  }),
  broken('partner-sync', 'tls', 'The SSL connection could not be established', 'billing', {
    code: `var builder = WebApplication.CreateBuilder(args);
builder.Logging.AddJsonConsole();
builder.Services.AddHttpClient("ledger", client => client.BaseAddress = new Uri("https://billing"));
await using var app = builder.Build();
try { await app.Services.GetRequiredService<IHttpClientFactory>().CreateClient("ledger").GetStringAsync("/v2/partners"); }
catch (Exception error) { app.Logger.LogCritical(error, "The partner list could not be preloaded"); return 1; }
return 0;`
  }),
  broken('documents', 'missing-file', 'DirectoryNotFoundException', '/app/uploads', {
    code: `var app = WebApplication.CreateBuilder(args).Build();
app.Logger.LogInformation("Document service {Version}", "4.0.2");
app.UseStaticFiles(new StaticFileOptions { FileProvider = new Microsoft.Extensions.FileProviders.PhysicalFileProvider("/app/uploads"), RequestPath = "/files" });
app.Run();`
  }),
  broken('barcodes', 'missing-module', 'Unable to load shared library', 'libSkiaSharp', {
    code: `Log.Write("INF", "Warming up the renderer");
Renderer.Warm();
static class Renderer {
  [System.Runtime.InteropServices.DllImport("libSkiaSharp")] static extern int sk_version_get_milestone();
  static readonly int Milestone;
  static Renderer() { Milestone = sk_version_get_milestone(); }
  public static void Warm() => Console.WriteLine(Milestone);
}
${short}`
  }),
  broken('basket', 'code-error', 'Cannot consume scoped service', null, {
    code: `var builder = WebApplication.CreateBuilder(args);
builder.Host.UseDefaultServiceProvider(options => options.ValidateScopes = options.ValidateOnBuild = true);
builder.Services.AddScoped<BasketRepository>().AddSingleton<ExpiryService>();
builder.Build().Run();
class BasketRepository {}
class ExpiryService(BasketRepository repository) {}`
  }),
  silent('scheduling', 0, {
    stopAt: 'Health check',
    code: `var builder = WebApplication.CreateBuilder(args);
builder.Services.AddHealthChecks().AddCheck("calendar", () => Microsoft.Extensions.Diagnostics.HealthChecks.HealthCheckResult.Unhealthy("Still warming up"));
var app = builder.Build();
app.UseHttpsRedirection();
app.MapHealthChecks("/healthz");
await app.StartAsync();
await new HttpClient().GetAsync("http://localhost:8080/healthz");
await app.WaitForShutdownAsync();`
  }),
  unexplained('rates-import', 'No rates were published', {
    code: `void Say(string level, string text) => Console.WriteLine($"{DateTime.Now:yyyy-MM-dd HH:mm:ss.ffff}|{level}|Rates.Importer|{text}");
Say("INFO", "Import started");
Say("DEBUG", "Feed parsed, 0 entries");
Say("ERROR", "No rates were published for the last business day");
return 2;`
  })
]
