// Package safety has the tests that hold every backend at once to keeping
// secrets, to the limits on what it reads, and to surviving any reply.
package safety
