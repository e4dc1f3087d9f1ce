package main

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"text/tabwriter"
)

type Config struct {
	User, Password string
	APIKeys        []string
	Secrets        map[string]string `xml:"-"`
	Passphrase     string
	Port           int
}

func main() {
	user, password, key := os.Getenv("DB_USER"), os.Getenv("DB_PASSWORD"), os.Getenv("API_KEY")
	config := Config{user, password, []string{key, key}, map[string]string{"mail": key}, os.Getenv("KEY_PASSPHRASE"), 80}
	fmt.Printf("### fields\n%+v\n### syntax\n%#v\n", config, config)
	fmt.Println("### header\n", http.Header{"X-Api-Key": {key}, "Authorization": {"Bearer " + key}, "Accept": {"*/*"}})
	fmt.Println("### env\n", []string{"DB_USER=" + user, "DB_PASSWORD=" + password, "PORT=80"})
	fmt.Printf("### bytes\n%+v\n", struct{ Secret []byte }{[]byte(key)})
	asXML, _ := xml.Marshal(config)
	fmt.Printf("### xml\n%s\n", asXML)
	_, err := url.Parse("postgres://" + user + ":" + key + "#" + key + "@db/shop")
	fmt.Println("### url\n", err)
	fmt.Printf("### dsn\n%s:%s@tcp(db:3306)/shop\n", user, password)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "### columns\nuser\t%s\npassword\t%s\n", user, password)
	table.Flush()
	_, err = os.ReadFile("/var/run/secrets/token")
	fmt.Println("### plain-file\n", fmt.Errorf("load credentials: read token: %w", err))
	_, err = http.Get("http://127.0.0.1:1/oauth/token")
	fmt.Println("### plain-refused\n", fmt.Errorf("auth: fetch token: %w", err))
}
