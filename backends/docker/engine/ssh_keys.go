package engine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-workload/core"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// SSH is the provider's docker.ssh block.
type SSH struct {
	// Options are arguments for the ssh program.
	Options    []string
	PrivateKey string
	// HostKey holds public keys, one a line.
	HostKey string
}

func (s SSH) check() error {
	if len(s.Options) > 0 && !strings.HasPrefix(s.Options[0], "-") {
		return errors.New(`docker.ssh.options must be arguments for ssh, such as ["-o", "ProxyJump=bastion"]`)
	}
	_, _, identityErr := s.identity()
	_, hostErr := s.knownHosts()
	return errors.Join(identityErr, hostErr)
}

// identity returns an agent that holds the private key, and its public half. Both are nil without one.
func (s SSH) identity() (agent.Agent, ssh.PublicKey, error) {
	if s.PrivateKey == "" {
		return nil, nil, nil
	}
	key, err := ssh.ParseRawPrivateKey(core.WithoutBOM([]byte(s.PrivateKey)))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, nil, errors.New("docker.ssh.private_key has a passphrase; leave it unset and load the key into ssh-agent")
	} else if err != nil {
		return nil, nil, fmt.Errorf("docker.ssh.private_key is not a private key (%w); it must be the key file's text with its line breaks and no indentation, not a path", err)
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot use docker.ssh.private_key: %w", err)
	}
	keyring := agent.NewKeyring()
	return keyring, signer.PublicKey(), keyring.Add(agent.AddedKey{PrivateKey: key})
}

// knownHosts returns a known_hosts file that trusts just the pinned keys, whatever the host is called.
func (s SSH) knownHosts() (file []byte, err error) {
	for line := range strings.Lines(string(core.WithoutBOM([]byte(s.HostKey)))) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		// This parser takes the host name that ssh-keyscan puts first for an option, and skips it.
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return nil, errNotHostKey
		}
		file = append(append(file, "* "...), ssh.MarshalAuthorizedKey(key)...)
	}
	if file == nil && s.HostKey != "" {
		return nil, errNotHostKey
	}
	return file, nil
}

var errNotHostKey = errors.New(`docker.ssh.host_key must hold public keys, one a line, such as "ssh-ed25519 AAAA..." or the output of ssh-keyscan, not a fingerprint or a path`)

// sshKeys hands the inline keys to ssh through a private folder. The private key stays
// in memory, behind an agent's socket, so not even a crash leaves it on disk.
type sshKeys struct {
	flags  []string
	folder string
	agent  net.Listener
}

func serveSSHKeys(settings SSH) (_ *sshKeys, err error) {
	keys := &sshKeys{}
	if settings.PrivateKey == "" && settings.HostKey == "" {
		return keys, nil
	}
	if keys.folder, err = os.MkdirTemp("", "workload-ssh"); err != nil {
		return nil, err
	}
	// A shared connection would have been made with other keys.
	keys.flags = []string{"-oControlPath=none"}
	if err := errors.Join(keys.pinHost(settings), keys.serveIdentity(settings)); err != nil {
		return nil, errors.Join(err, keys.Close())
	}
	return keys, nil
}

func (k *sshKeys) pinHost(settings SSH) error {
	file, err := settings.knownHosts()
	if file == nil {
		return err
	}
	k.flags = append(k.flags, k.pathOption("UserKnownHostsFile", "known_hosts"), k.pathOption("GlobalKnownHostsFile", "known_hosts"),
		"-oStrictHostKeyChecking=yes", "-oUpdateHostKeys=no", "-oVerifyHostKeyDNS=no", "-oNoHostAuthenticationForLocalhost=no")
	return os.WriteFile(filepath.Join(k.folder, "known_hosts"), file, 0o600)
}

func (k *sshKeys) serveIdentity(settings SSH) error {
	keyring, public, err := settings.identity()
	if keyring == nil || err != nil {
		return err
	}
	if k.agent, err = net.Listen("unix", filepath.Join(k.folder, "agent")); err != nil {
		return fmt.Errorf("cannot offer docker.ssh.private_key to ssh: %w; a shorter TMPDIR may help", err)
	}
	go func() {
		for conn, err := k.agent.Accept(); err == nil; conn, err = k.agent.Accept() {
			go func() {
				_ = agent.ServeAgent(keyring, conn) // It ends with an error when ssh hangs up.
				_ = conn.Close()
			}()
		}
	}()
	// Given a public key as its identity, ssh asks the agent to sign.
	k.flags = append(k.flags, k.pathOption("IdentityAgent", "agent"), k.pathOption("IdentityFile", "id.pub"), "-oIdentitiesOnly=yes", "-oForwardAgent=no")
	return os.WriteFile(filepath.Join(k.folder, "id.pub"), ssh.MarshalAuthorizedKey(public), 0o600)
}

// pathOption quotes the path, since ssh splits a value at spaces and expands %.
func (k *sshKeys) pathOption(option, file string) string {
	return fmt.Sprintf("-o%s=%q", option, strings.ReplaceAll(filepath.Join(k.folder, file), "%", "%%"))
}

func (k *sshKeys) Close() error {
	if k.agent != nil {
		_ = k.agent.Close()
	}
	return os.RemoveAll(k.folder)
}
