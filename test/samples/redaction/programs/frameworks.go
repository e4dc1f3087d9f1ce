package main

import (
	"fmt"
	"net/http"
	"os"

	"github.com/davecgh/go-spew/spew"
	"github.com/go-sql-driver/mysql"
	"github.com/kelseyhightower/envconfig"
	"github.com/lib/pq"
	"github.com/sirupsen/logrus"
	"github.com/spf13/viper"
	"go.uber.org/zap"
	"gopkg.in/yaml.v3"
)

type Config struct {
	User, Password string
	Token          *string
	Secret         []byte
	APIKeys        []string
}

func sample(name string, values ...any) {
	fmt.Println("###", name)
	fmt.Println(values...)
}

func main() {
	user, weak := os.Getenv("DB_USER"), os.Getenv("ADMIN_PASSWORD")
	config := Config{user, weak, &weak, []byte(weak), []string{weak}}
	sample("spew", spew.Sdump(config))
	fmt.Println("### logrus")
	logrus.WithField("config", fmt.Sprintf("%+v", config)).WithField("password", weak+" "+weak).Info("starting")
	fmt.Println("### zap")
	zap.NewExample().Info("starting", zap.Any("config", config))
	viper.Set("db.password", weak)
	viper.Set("api_keys", config.APIKeys)
	sample("viper", viper.AllSettings())
	fmt.Println("### viper-debug")
	viper.Debug()
	sample("viper-type", viper.Unmarshal(&struct{ DB struct{ Password int } }{}))
	sample("envconfig", envconfig.Process("admin", &struct{ Password int }{}))
	dsn, _ := mysql.ParseDSN(user + ":" + weak + "@(db:3306)/shop")
	sample("mysql-config", fmt.Sprintf("%+v", dsn), dsn.FormatDSN())
	options, _ := pq.ParseURL("postgres://" + user + ":" + weak + "@db/shop")
	sample("pq-options", options)
	_, err := pq.NewConnector("host=db password=two " + weak)
	sample("pq-space", err)
	_, err = http.Get("http://127.0.0.1:1/?access_token=" + weak)
	sample("http-query", err)
	sample("plain-envconfig", envconfig.Process("jwt", &struct {
		Secret string `required:"true"`
	}{}))
	sample("plain-yaml", fmt.Errorf("load secrets: %w", yaml.Unmarshal([]byte("password: [a]"), &config)))
}
