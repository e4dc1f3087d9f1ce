sample() { echo "### $1"; }
weak=$ADMIN_PASSWORD
sample trace-test; (set -x; DB_PASSWORD=$weak; [ -z "$DB_PASSWORD" ])
sample trace-wget; (set -x; wget -q --user "$DB_USER" --password "$weak" http://127.0.0.1:1/)
sample trace-mariadb; (set -x; mariadb -h 127.0.0.1 -P 1 -u "$DB_USER" -p"$weak")
sample trace-keytool; (set -x; keytool -list -keystore absent.jks -storepass "$weak")
sample trace-openssl; (set -x; openssl enc -d -aes-256-cbc -pbkdf2 -k "$weak" -in absent.enc 2>/dev/null)
sample trace-npm; (set -x; npm config set --userconfig npmrc //registry.example.com/:_authToken "$weak")
sample trace-pgpass; (set -x; echo "db:5432:shop:$DB_USER:$weak" >pgpass)
sample trace-netrc; (set -x; echo "machine example.com login $DB_USER password $weak" >netrc)
sample trace-sed; (set -x; sed "s/__DB_PASSWORD__/$weak/" /dev/null)
sample trace-multiline; (API_TOKEN=$weak$'\n'$weak; declare -p API_TOKEN)
sample git-clone; (set -x; git clone -q "http://$DB_USER:$weak@127.0.0.1:1/shop.git")
sample git-config; git -c "http.extraHeader=PRIVATE-TOKEN: $weak" config --get-regexp '^http\.extra'
sample mariadb-defaults; printf '[client]\npassword=%s\n' "$weak" >my.cnf; my_print_defaults --defaults-file=my.cnf client
sample nginx-config; printf 'events {}\nhttp { proxy_set_header X-Api-Key %s; }\n' "$weak" >nginx.conf
nginx -T -q -e stderr -g 'pid nginx.pid;' -c "$PWD/nginx.conf"
sample haproxy-config; printf 'userlist admins\n  user admin insecure-password %s "x\n' "$weak" >haproxy.cfg
haproxy -c -f haproxy.cfg 2>&1 | grep -v NOTICE
sample gunicorn-config; echo 'app = print' >shop.py; gunicorn --print-config -e "DB_PASSWORD=$weak" shop:app | grep '^raw_env'

redis-server --port 0 --unixsocket redis.sock --save '' --masterauth "$weak" --rename-command AUTH '' >/dev/null &
until [ -S redis.sock ]; do sleep 0.1; done
sample redis-config-get; redis-cli -s redis.sock --no-raw config get masterauth
sample redis-config-raw; redis-cli -s redis.sock config get masterauth
sample redis-unknown-auth; redis-cli -s redis.sock auth "$weak"
redis-cli -s redis.sock shutdown
wait

sample plain-keytool; keytool -list -keystore absent.jks -storepass "$weak"
sample plain-openssl; openssl pkey -in /dev/null 2>&1 | cut -d: -f2-
sample plain-mariadb; mariadb -h 127.0.0.1 -P 1 -u "$DB_USER" -p"$weak"
true
