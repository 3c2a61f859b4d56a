// Package release holds only tests: that a release installs, and that it reads what earlier ones stored.
package release
