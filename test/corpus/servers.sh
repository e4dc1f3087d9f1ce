#!/bin/bash
# Starts what the programs talk to. Runs inside make.sh's namespaces, and ends with them.
set -euo pipefail
as_app() { setpriv --reuid 1000 --regid 1000 --clear-groups "$@"; }
wait_for() { timeout 90 bash -c "until $1; do sleep 0.2; done" >/dev/null 2>&1 || { echo "Gave up on: $1" >&2; exit 1; }; }

mkdir -p /etc/tls /run/secrets/kubernetes.io/serviceaccount
cd /etc/tls
certificate() {
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$1.key" -subj "/CN=$2" \
    -addext "subjectAltName=DNS:$2,IP:10.96.0.1" |
    openssl x509 -req -copy_extensions copy -days "$3" -out "$1.crt" "${@:4}"
} 2>/dev/null
openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj '/CN=Shop CA' 2>/dev/null
certificate self payments 30 -signkey self.key
certificate expired billing -1 -CA ca.crt -CAkey ca.key
certificate other vault 30 -CA ca.crt -CAkey ca.key
certificate api kubernetes.default.svc 30 -CA ca.crt -CAkey ca.key
chmod 644 ./*
cd /run/secrets/kubernetes.io/serviceaccount
cp /etc/tls/ca.crt .
printf made-up-token >token
printf shop >namespace

node /opt/corpus/stand-ins.js &
redis-server --bind 10.96.0.22 --requirepass made-up --save '' --dir /tmp >/dev/null &

install -d -m 700 -o 1000 /run/postgresql /run/mysql /var/cache/initdb
cd /tmp
[ -f /var/cache/initdb/PG_VERSION ] || as_app initdb -N -U postgres -E UTF8 --auth-host=scram-sha-256 --auth-local=trust /var/cache/initdb >/dev/null
cp -a /var/cache/initdb /run/postgresql/data
echo 'host all shop,shop_ro,orders_rw 0.0.0.0/0 scram-sha-256' >>/run/postgresql/data/pg_hba.conf
as_app postgres -D /run/postgresql/data -h 10.96.0.21 -F >/dev/null 2>&1 &

[ -d /var/cache/mysql/mysql ] || mariadb-install-db --no-defaults --user=app --datadir=/var/cache/mysql --skip-test-db --innodb-log-file-size=4M >/dev/null
cp -a /var/cache/mysql /run/mysql/data
as_app mariadbd --no-defaults --datadir=/run/mysql/data --socket=/run/mysql/socket --bind-address=10.96.0.23 \
  --skip-name-resolve --innodb-log-file-size=4M >/dev/null 2>&1 &

wait_for 'pg_isready'
psql -q -U postgres -c "CREATE USER shop PASSWORD 'made-up'" -c 'CREATE DATABASE shop OWNER shop'
psql -q -U shop shop -c "CREATE TABLE users (id int primary key, email text); INSERT INTO users VALUES (1, 'a'), (2, 'a')"
wait_for "mariadb -S /run/mysql/socket -e 'SELECT 1'"
mariadb -S /run/mysql/socket -e "CREATE DATABASE shop; CREATE TABLE shop.users (id int primary key, email text);
  GRANT ALL ON *.* TO shop IDENTIFIED BY 'made-up'"
wait_for ': </dev/tcp/storage/9000'
