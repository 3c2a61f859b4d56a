package simulator

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

const loginPath = "/acs/api/v1/auth/login"

// Account is a DC/OS user with a password, or a service account with a key.
type Account struct {
	UID, Password string
	PublicKey     *rsa.PublicKey
}

// NewToken returns the token that the next login would. It is valid until [Server.ExpireTokens].
func (s *Server) NewToken() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := rand.Text()
	s.tokens[token] = true
	return token
}

// ExpireTokens ends every token so far, and returns how many there were.
func (s *Server) ExpireTokens() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	expired := len(s.tokens)
	clear(s.tokens)
	return expired
}

func (s *Server) hasToken(r *http.Request) bool {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "token=")
	s.mu.Lock()
	defer s.mu.Unlock()
	return ok && s.tokens[token]
}

func (s *Server) logIn(w http.ResponseWriter, r *http.Request) {
	var login struct{ UID, Password, Token string }
	account := s.options.DCOS
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&login)
	knowsPassword := account.Password != "" && login.Password == account.Password
	if err != nil || login.UID != account.UID || !knowsPassword && !account.signed(login.Token) {
		response{status: http.StatusUnauthorized, body: object{"title": "Invalid credentials", "code": "ERR_INVALID_CREDENTIALS"}}.write(w)
		return
	}
	response{status: http.StatusOK, body: object{"token": s.NewToken()}}.write(w)
}

// signed reports whether token is a current RS256 JWT of this account.
func (a *Account) signed(token string) bool {
	parts := strings.Split(token, ".")
	if a.PublicKey == nil || len(parts) != 3 {
		return false
	}
	// A part that does not decode fails the checks below.
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		UID string
		Exp int64
	}
	return rsa.VerifyPKCS1v15(a.PublicKey, crypto.SHA256, digest[:], signature) == nil &&
		json.Unmarshal(payload, &claims) == nil && claims.UID == a.UID && claims.Exp > time.Now().Unix()
}
