package credential

import (
	"slices"
	"testing"
)

func masked(text string, spans []Span) string {
	for _, span := range slices.Backward(spans) {
		text = text[:span.Start] + "***" + text[span.End:]
	}
	return text
}

func TestCredentialsByName(t *testing.T) {
	for _, name := range []string{
		"PASSWORD", "PGPASSWORD", "MYSQL_ROOT_PASSWORD", "DB_PASS", "MYSQL_PWD", "SECRET_KEY_BASE", "AWS_SECRET_ACCESS_KEY",
		"apiKey", "APP_KEY", "api.key", "GITHUB_TOKEN", "TOKEN_GITHUB", "splunk-token", "spring.datasource.password", "REDIS_AUTH",
	} {
		if got := masked("a b", In(name, "a b")); got != "***" {
			t.Errorf("%s shows %q", name, got)
		}
	}
	for name, value := range map[string]string{
		"PWD": "/app", "MAX_TOKENS": "100", "TOKEN_TTL": "1h", "POSTGRES_PASSWORD_FILE": "/pw", "SSH_PUBLIC_KEY": "ssh-rsa A", "BYPASS": "cache",
		"traefik.http.routers.secret-app.rule": "Host(`a`)", "ALLOW_EMPTY_PASSWORD": "yes", "TOKEN": "${NOMAD_META_token}", "SECRET": "",
		"DB_PASSWORD": "/run/secrets/db", "URL": "http://host:8080/a@b", "key": "env",
	} {
		if spans := In(name, value); len(spans) > 0 {
			t.Errorf("%s=%s is taken for a credential", name, value)
		}
	}
}

func TestCredentialsByValue(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:p@ss@db/shop redis://:pw@cache":                      "postgres://app:***@db/shop redis://:***@cache",
		"app:pw@tcp(db:3306)/shop":                                           "app:***@tcp(db:3306)/shop",
		"addr=nas,username=a,password=b,c":                                   "addr=nas,username=a,password=***",
		"redis-server --requirepass 'a b' --token --port 1":                  "redis-server --requirepass '***' --token --port 1",
		"user: a\n  password: b c\nport: 1\n":                                "user: a\n  password: ***\nport: 1\n",
		`{"API_TOKEN": "a\"b", "value": "DB_PASS=c", "secret": "name"}`:      `{"API_TOKEN": "***", "value": "DB_PASS=***", "secret": "name"}`,
		`"data": "token = \"a\"\n", args = ["--password", "b"]`:              `"data": "token = \"***\"\n", args = ["--password", "***"]`,
		`TOKEN = var.token, SECRET = "${var.secret}", "PASSWORD": {`:         `TOKEN = var.token, SECRET = "${var.secret}", "PASSWORD": {`,
		"a\n-----BEGIN EC PRIVATE KEY-----\nb\n-----END EC PRIVATE KEY-----": "a\n***",
		"admin:$apr1$abcdefgh$ijklmnopqrstuvwxyz":                            "admin:***",
		"-H 'Authorization: Bearer abcdefghijklmnopq'":                       "-H 'Authorization: *** ***'",
	} {
		if got := masked(text, In("", text)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestCredentialsInArguments(t *testing.T) {
	for _, c := range []struct{ previous, argument, want string }{
		{"--password", "a b", "***"},
		{"", "--db.password=a b", "--db.password=***"},
		{"--password", "--verbose", "--verbose"},
		{"--password=a", "serve", "serve"},
		{"-c", "TOKEN=a exec serve", "TOKEN=*** exec serve"},
	} {
		if got := masked(c.argument, InArgument(c.previous, c.argument)); got != c.want {
			t.Errorf("after %q: got %q, want %q", c.previous, got, c.want)
		}
	}
}
