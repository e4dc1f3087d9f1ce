sample() { echo "### $1"; }
only() { env -i DB_USER="$DB_USER" DB_PASSWORD="$DB_PASSWORD" KEY_PASSPHRASE="$KEY_PASSPHRASE" "$@"; }
sample env; only env
sample declare; declare -p DB_USER DB_PASSWORD KEY_PASSPHRASE
sample set; set | grep -E '^(DB_|KEY_)'
sample trace-psql; (set -x; PGPASSWORD=$DB_PASSWORD psql -h 127.0.0.1 -p 1 -U "$DB_USER")
sample trace-redis; (set -x; redis-cli -h 127.0.0.1 -p 1 -a "$DB_PASSWORD" ping)
sample trace-redis-auth; (set -x; redis-cli -h 127.0.0.1 -p 1 AUTH "$DB_USER" "$SMTP_PASS")
sample trace-curl; (set -x; curl -sS --noproxy '*' -u "$DB_USER:$DB_PASSWORD" -H "X-Api-Key: $API_KEY" http://127.0.0.1:1/)
sample trace-openssl; (set -x; openssl pkey -in /dev/null -noout -passin "pass:$SMTP_PASS" 2>/dev/null)
sample redis-config; printf 'requirepass %s extra\n' "$SMTP_PASS" | redis-server - | tail -3

manifest() {
  cat <<END
apiVersion: apps/v1
kind: Deployment
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: sample}}
  template:
    metadata: {labels: {app: sample}}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          $1
          env:
            - {name: DB_PASSWORD, value: "$DB_PASSWORD"}
            - {name: UPSTREAM, value: "$API_KEY"}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: shop-db, key: token}}}
END
}
kubectl create namespace redaction-samples >/dev/null
apply() { kubectl -n redaction-samples apply -f - "$@"; }
manifest '' | sed 's/^spec:/spec:\n  replicas: 0/; s/value: "[^"]*"/value: old/' | apply >/dev/null
sample kubectl-unknown-field; manifest 'imagePolicy: Always' | apply
sample kubectl-wrong-type; manifest 'ports: 80' | apply
sample kubectl-yaml; manifest '' | apply --dry-run=server -o yaml | grep -v 'uid:\|Time\|resourceVersion'
secret() { kubectl create secret generic shop-db --from-literal="url=$API_KEY" --dry-run=client -o "$1"; }
sample kubectl-secret-yaml; secret yaml
sample kubectl-secret-json; secret json
kubectl delete namespace redaction-samples --wait=false >/dev/null

sample plain-unset; bash -uc 'echo $JWT_SECRET'
sample plain-required; bash -c ': "${JWT_SECRET:?}"; '; sh -c ': "${JWT_SECRET:?must be set}"'
sample plain-file; cat /run/secrets/db_password
true
