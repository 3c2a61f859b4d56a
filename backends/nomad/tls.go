package nomad

import (
	"fmt"
	"os"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// TLS is the provider's nomad.tls block. Certificates and the key are PEM text.
type TLS struct {
	CA, Cert, Key, ServerName string
	SkipVerify                bool
}

// tlsConfig follows the block, or else the variables. It reads their files itself, as the library trips over a byte-order mark.
func tlsConfig(block *TLS, variables api.TLSConfig) (*api.TLSConfig, error) {
	config := &api.TLSConfig{}
	if block == nil {
		config.CAPath, block = variables.CAPath, &TLS{ServerName: variables.TLSServerName, SkipVerify: variables.Insecure}
		for _, file := range []struct {
			variable, path string
			text           *string
		}{
			{"NOMAD_CACERT", variables.CACert, &block.CA},
			{"NOMAD_CLIENT_CERT", variables.ClientCert, &block.Cert},
			{"NOMAD_CLIENT_KEY", variables.ClientKey, &block.Key},
		} {
			if file.path == "" {
				continue
			}
			text, err := os.ReadFile(file.path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.variable, err)
			} else if len(text) == 0 {
				// An empty CA would stand for the system's.
				return nil, fmt.Errorf("%s: %s is empty", file.variable, file.path)
			}
			*file.text = string(text)
		}
	}
	pem := func(text string) []byte { return core.WithoutBOM([]byte(text)) }
	config.CACertPEM, config.ClientCertPEM, config.ClientKeyPEM = pem(block.CA), pem(block.Cert), pem(block.Key)
	config.TLSServerName, config.Insecure = block.ServerName, block.SkipVerify
	return config, nil
}
