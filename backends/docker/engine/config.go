package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"terraform-provider-workload/core"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
)

// Config is the provider's docker block.
type Config struct {
	Host    string
	Context string
	// ConfigFile replaces the docker CLI's config.json as the source of registry credentials.
	ConfigFile string
	Logins     []Login
	// TLS and SSH are nil when their block is absent.
	TLS *TLS
	SSH *SSH
}

// Check reports the faults that show without reading a file or the environment.
func (c Config) Check() error {
	faults := []error{checkLogins(c.Logins)}
	if c.TLS != nil {
		faults = append(faults, c.TLS.check())
	}
	if c.SSH != nil {
		faults = append(faults, c.SSH.check())
	}
	return errors.Join(faults...)
}

// loadCLIConfig reads a config.json, which must exist.
func loadCLIConfig(path string) (*configfile.ConfigFile, error) {
	content, err := core.ReadFile(path, core.MaxTextSize)
	if err != nil {
		return nil, err
	}
	file := configfile.New(path)
	if err := file.LoadFromReader(bytes.NewReader(core.WithoutBOM(content))); err != nil {
		return nil, fmt.Errorf("%s is not a valid Docker config.json: %w", path, err)
	}
	return file, nil
}

// defaultCLIConfig reads the docker CLI's own config.json, if it has one.
func defaultCLIConfig() (*configfile.ConfigFile, error) {
	path := filepath.Join(config.Dir(), config.ConfigFileName)
	file, err := loadCLIConfig(path)
	if errors.Is(err, fs.ErrNotExist) {
		return configfile.New(path), nil
	}
	return file, err
}
