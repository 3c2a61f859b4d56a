package marathon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"terraform-provider-workload/core"
)

// Login is a DC/OS account: a user with a password, or a service account with a private key in PEM.
type Login struct{ UID, Password, PrivateKey string }

type credentials struct {
	username, password string
	login              Login

	// mu guards token, and lets one request at a time log in.
	mu    sync.Mutex
	token string
}

// authorization returns the header for a server. It logs in if it has no token, or only the refused one.
func (a *Apps) authorization(ctx context.Context, server *url.URL, refused string) (header string, err error) {
	c := &a.credentials
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login.UID != "" && (c.token == "" || "token="+c.token == refused) {
		if c.token, err = a.logIn(ctx, server); err != nil {
			return "", err
		}
	}
	basic := http.Request{Header: http.Header{}}
	switch {
	case c.token != "":
		return "token=" + c.token, nil
	case c.username != "":
		basic.SetBasicAuth(c.username, c.password)
	case server.User != nil:
		password, _ := server.User.Password()
		basic.SetBasicAuth(server.User.Username(), password)
	}
	return basic.Header.Get("Authorization"), nil
}

// logIn asks at the cluster's root, whatever path Marathon is under.
func (a *Apps) logIn(ctx context.Context, server *url.URL) (token string, err error) {
	login := a.credentials.login
	body := document{"uid": login.UID}
	if login.PrivateKey == "" {
		body["password"] = login.Password
	} else if body["token"], err = login.assertion(); err != nil {
		return "", fmt.Errorf("the provider's marathon.login.private_key must be an RSA key in PEM: %w", err)
	}
	answer, err := a.exchange(ctx, http.MethodPost, url.URL{Scheme: server.Scheme, Host: server.Host, Path: "/acs/api/v1/auth/login"}, "", body)
	if err != nil {
		return "", err
	}
	if answer.status != http.StatusOK {
		return "", fmt.Errorf("logging in to DC/OS as %q: %w", login.UID, a.address.Refused(answer.status, string(answer.text)))
	}
	var reply struct{ Token string }
	if json.Unmarshal(answer.text, &reply) != nil || reply.Token == "" {
		return "", a.address.Answered(errors.New("the reply to a DC/OS login holds no token"))
	}
	return reply.Token, nil
}

// assertion is what a service account logs in with.
func (l Login) assertion() (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(core.WithoutBOM(l.PrivateKey)))
	if err != nil {
		return "", err
	}
	claims := jwt.MapClaims{"uid": l.UID, "exp": time.Now().Add(5 * time.Minute).Unix()}
	return jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
}
