package engine

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/docker/cli/cli/connhelper"
	"golang.org/x/sync/semaphore"

	"terraform-provider-workload/core"
)

const (
	// maxSSHConnections is above Terraform's default parallelism, so that long pulls leave room for other requests.
	maxSSHConnections = 12
	// maxSSHLogins leaves room for other clients under sshd's MaxStartups, which drops from the 10th login in progress.
	maxSSHLogins    = 3
	sshLoginTimeout = 2 * time.Minute
	sshRetryPeriod  = 15 * time.Second
	sshAttempts     = 5
)

var (
	// sshDropped is how ssh reports a server that is busy or restarting.
	sshDropped     = regexp.MustCompile(`exchange_identification|banner exchange|Connection (reset|closed|refused|timed out)|Temporary failure`)
	sshFingerprint = regexp.MustCompile(`SHA256:[A-Za-z0-9+/]+`)
	sshKeyRefused  = regexp.MustCompile(`Permission denied \(|Too many authentication failures`)
)

// sshDialer runs one ssh process for each HTTP connection, as the docker CLI does.
type sshDialer struct {
	address core.Address
	helper  *connhelper.ConnectionHelper
	keys    *sshKeys
	logins  *semaphore.Weighted
	// refusal is kept, as repeating a refused login for every resource gets an address banned.
	refusal atomic.Pointer[explained]
}

func newSSHDialer(address core.Address, host string, settings SSH) (*sshDialer, error) {
	keys, err := serveSSHKeys(settings)
	if err != nil {
		return nil, err
	}
	// ssh keeps the first value of each option. A master of its own could persist after the provider.
	flags := slices.Concat(keys.flags, settings.Options, []string{"-oControlMaster=no", "-oServerAliveInterval=30"})
	helper, err := connhelper.GetConnectionHelperWithSSHOpts(host, flags)
	if err != nil {
		return nil, errors.Join(err, keys.Close())
	}
	return &sshDialer{address: address, helper: helper, keys: keys, logins: semaphore.NewWeighted(maxSSHLogins)}, nil
}

func (d *sshDialer) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 200 * time.Millisecond
	return backoff.Retry(ctx, func() (net.Conn, error) {
		if err := d.logins.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer d.logins.Release(1)
		if refusal := d.refusal.Load(); refusal != nil {
			return nil, backoff.Permanent(*refusal)
		}
		conn, err := d.login(ctx)
		if err != nil {
			return nil, d.explain(err)
		}
		return conn, nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(sshAttempts), backoff.WithMaxElapsedTime(sshRetryPeriod))
}

// login returns a connection on which the engine has answered. Starting ssh proves nothing,
// and a failure that surfaced only with the first real request could not safely be retried.
func (d *sshDialer) login(ctx context.Context) (net.Conn, error) {
	conn, err := d.helper.Dialer(ctx, "", "")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, sshLoginTimeout)
	defer cancel()
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })

	// If ssh has already exited, it is the read that says why.
	_, _ = io.WriteString(conn, "HEAD /_ping HTTP/1.1\r\nHost: docker\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodHead})
	if !keep() {
		return nil, fmt.Errorf("the login did not finish: %w", ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, response.Body.Close()
}

// explain words a failed login, and marks it permanent unless another try may help.
func (d *sshDialer) explain(err error) error {
	// The library puts the whole command line before ssh's own words.
	_, stderr, _ := strings.Cut(err.Error(), "stderr=")
	said := cmp.Or(strings.TrimSpace(strings.ReplaceAll(stderr, "\r", "")), err.Error())
	// Docker's client discards an error that has either phrase, for a general one of its own.
	said = strings.NewReplacer("dial unix", "socket", "connection refused", "not listening").Replace(said)
	var remedy string
	switch {
	case strings.Contains(said, "Host key verification failed"):
		if offered := sshFingerprint.FindString(said); offered != "" {
			// The rest of ssh's warning may point at the temporary file of pinned keys.
			said = "its host key, " + offered + ", is not the expected one, so this may be another machine"
		}
		remedy = "Check the server's host key, and set docker.ssh.host_key to it or add it to known_hosts"
	case sshKeyRefused.MatchString(said):
		remedy = "Check the user in the address, and set docker.ssh.private_key or load the key into ssh-agent"
	case sshDropped.MatchString(said):
		return explained{d.address.Unreachable(errors.New(said))}
	default:
		return backoff.Permanent(explained{core.Classify(core.ErrUnreachable, fmt.Errorf(
			"cannot reach %s: %s\n\nCheck that ssh logs in there without a prompt, and that the user can run `docker version`", d.address, said))})
	}
	refusal := explained{core.Classify(core.ErrDenied, fmt.Errorf("cannot log in to %s: %s\n\n%s", d.address, said, remedy))}
	d.refusal.Store(&refusal)
	return backoff.Permanent(refusal)
}
