package marathon

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/hashicorp/go-cleanhttp"

	"terraform-provider-workload/core"
)

// Config is the provider's marathon block.
type Config struct {
	// URL may list the servers of one cluster, separated by commas.
	URL                string
	Username, Password string
	// Token is a DC/OS token.
	Token string
	Login Login
	// CA is PEM, and takes the place of the system's CAs.
	CA string
}

// nextURL is a comma that starts another URL, and so is no part of a password.
var nextURL = regexp.MustCompile(`\s*,\s*(https?://)`)

// Connect fills in unset settings from the environment. It sends no request.
func Connect(settings Config) (*Apps, error) {
	text, source := settings.URL, "the provider's marathon.url"
	if text == "" {
		text, source = os.Getenv("MARATHON_URL"), "MARATHON_URL"
	}
	if text == "" {
		return nil, errors.New("no address is known for Marathon. Set url in the provider's marathon block, or MARATHON_URL")
	}
	apps := &Apps{silencePatience: silencePatience}
	var shown []string
	for one := range strings.SplitSeq(nextURL.ReplaceAllString(text, "\n$1"), "\n") {
		base, address, err := core.ParseAddress("Marathon", one, source, "http", "https")
		if err != nil {
			return nil, err
		}
		if strings.Contains(base.Host, ",") {
			return nil, errors.New("each of Marathon's URLs needs its own http:// or https://, as in http://a:8080,http://b:8080")
		}
		apps.servers, apps.address, shown = append(apps.servers, base), address, append(shown, address.Value)
	}
	apps.address.Value = strings.Join(shown, ",")

	if settings.Username == "" && settings.Token == "" && settings.Login.UID == "" {
		settings.Username, settings.Token = os.Getenv("MARATHON_USERNAME"), os.Getenv("MARATHON_TOKEN")
	}
	settings.Password = cmp.Or(settings.Password, os.Getenv("MARATHON_PASSWORD"))
	apps.credentials = credentials{username: settings.Username, password: settings.Password, token: strings.TrimSpace(core.WithoutBOM(settings.Token)), login: settings.Login}
	apps.address = apps.address.Hiding(apps.credentials.token, settings.Login.Password).Hiding(core.BasicAuth(url.UserPassword(settings.Username, settings.Password))...)
	for _, server := range apps.servers {
		apps.address = apps.address.Hiding(core.BasicAuth(server.User)...)
	}

	transport := cleanhttp.DefaultPooledTransport()
	transport.DialContext = dialer.DialContext
	if settings.CA != "" {
		transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(core.WithoutBOM(settings.CA))) {
			return nil, errors.New("the provider's marathon.ca holds no certificate. Give it PEM text, as from file()")
		}
	}
	// A follower proxies to the leader, so no redirect is needed.
	apps.client = &http.Client{Transport: core.GuardReplies(transport)}
	return apps, nil
}
