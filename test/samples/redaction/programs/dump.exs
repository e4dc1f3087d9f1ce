[user, weak] = Enum.map(["DB_USER", "ADMIN_PASSWORD"], &System.fetch_env!/1)
config = [username: user, password: weak, secret_key_base: weak]

for {name, run} <- [
      keywords: fn -> IO.inspect(config) end,
      map: fn -> IO.inspect(%{"password" => weak, "api_keys" => [weak]}) end,
      uri: fn -> IO.inspect(URI.parse("ecto://#{user}:#{weak}@db/shop")) end,
      "key-error": fn -> Keyword.fetch!(config, :hostname) end,
      "erlang-terms": fn -> :io.format("~p~n", [[default_pass: weak, password: to_charlist(weak), secret: String.to_atom(weak)]]) end,
      "erlang-map": fn -> :io.format("~p~n", [%{"password" => weak, token: weak}]) end,
      "plain-env": fn -> System.fetch_env!("SECRET_KEY_BASE") end
    ] do
  IO.puts("### #{name}")

  try do
    run.()
  rescue
    error -> IO.puts(Exception.format_banner(:error, error))
  end
end
