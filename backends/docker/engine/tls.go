package engine

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"terraform-provider-workload/core"

	"github.com/docker/cli/cli/config"
	clicontext "github.com/docker/cli/cli/context"
	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/docker/client"
)

// TLS is the provider's docker.tls block: a folder of PEM files, or PEM text.
type TLS struct {
	CertPath      string
	CA, Cert, Key string
	SkipVerify    bool
}

func (t TLS) check() error {
	if t.CertPath != "" && t.CA+t.Cert+t.Key != "" {
		return errors.New("docker.tls takes either cert_path or the inline ca, cert and key, not both")
	}
	_, err := t.inline()
	return err
}

// secure replaces whatever TLS settings the endpoint has.
func (t TLS) secure(endpoint *dockercontext.Endpoint) (err error) {
	endpoint.SkipTLSVerify = t.SkipVerify
	if t.CertPath == "" {
		endpoint.TLSData, err = t.inline()
	} else if endpoint.TLSData, err = t.fromFolder(); err != nil {
		err = fmt.Errorf("cannot use the certificates in %s: %w", t.CertPath, err)
	}
	return err
}

func secureFromEnvironment(endpoint *dockercontext.Endpoint) error {
	verify := os.Getenv(client.EnvTLSVerify) != ""
	if !verify && os.Getenv("DOCKER_TLS") == "" {
		return nil
	}
	return TLS{CertPath: cmp.Or(os.Getenv(client.EnvOverrideCertPath), config.Dir()), SkipVerify: !verify}.secure(endpoint)
}

// pemText is PEM, or nil when none was given, and what to call it in an error.
type pemText struct {
	name string
	text []byte
}

func (t TLS) inline() (*clicontext.TLSData, error) {
	setting := func(name, text string) pemText {
		if text == "" {
			return pemText{name: name}
		}
		return pemText{name, core.WithoutBOM([]byte(text))}
	}
	return tlsData(setting("docker.tls.ca", t.CA), setting("docker.tls.cert", t.Cert), setting("docker.tls.key", t.Key))
}

func (t TLS) fromFolder() (*clicontext.TLSData, error) {
	var faults []error
	file := func(name string, optional bool) pemText {
		text, err := core.ReadFile(filepath.Join(t.CertPath, name), core.MaxTextSize)
		if err == nil {
			return pemText{name, core.WithoutBOM(text)}
		}
		if !optional || !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		return pemText{name: name}
	}
	ca, cert, key := file("ca.pem", t.SkipVerify), file("cert.pem", true), file("key.pem", true)
	if len(faults) > 0 {
		return nil, faults[0]
	}
	return tlsData(ca, cert, key)
}

// tlsData checks what the CLI's library would ignore, or refuse without saying which part is at fault.
func tlsData(ca, cert, key pemText) (*clicontext.TLSData, error) {
	const shape = "PEM text with its line breaks and no indentation, not a path"
	switch {
	case ca.text != nil && !x509.NewCertPool().AppendCertsFromPEM(ca.text):
		return nil, fmt.Errorf("%s holds no certificate; it must be %s", ca.name, shape)
	case (cert.text == nil) != (key.text == nil):
		return nil, fmt.Errorf("a client certificate needs both %s and %s", cert.name, key.name)
	case cert.text != nil:
		if _, err := tls.X509KeyPair(cert.text, key.text); err != nil {
			return nil, fmt.Errorf("%s and %s are not a certificate and its unencrypted key (%w); each must be %s", cert.name, key.name, err, shape)
		}
	}
	return &clicontext.TLSData{CA: ca.text, Cert: cert.text, Key: key.text}, nil
}
