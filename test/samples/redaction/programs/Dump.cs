string Env(string name) => Environment.GetEnvironmentVariable(name);
var builder = new System.Data.Common.DbConnectionStringBuilder { ["Password"] = Env("KEY_PASSPHRASE"), ["Server"] = "db" };
var settings = new Dictionary<string, string> {
    ["Db:User"] = Env("DB_USER"), ["Db:Password"] = Env("DB_PASSWORD"), ["ApiKeys:0"] = Env("API_KEY"), ["Jwt:Key"] = Env("SMTP_PASS")
};
var configuration = new ConfigurationBuilder().AddInMemoryCollection(settings).Build();
Console.WriteLine($"### record\n{new Login(Env("DB_USER"), Env("KEY_PASSPHRASE"), 80)}");
Console.WriteLine($"### connection-string\n{builder}");
Console.WriteLine($"### debug-view\n{configuration.GetDebugView()}");
Console.WriteLine($"### pairs\n{string.Join("\n", settings)}");
Console.WriteLine($"### json\n{System.Text.Json.JsonSerializer.Serialize(settings)}");
try { configuration.GetRequiredSection("Auth:ClientSecret"); }
catch (Exception error) { Console.WriteLine($"### plain-section\n{error}"); }

record Login(string User, string Password, int Port);
