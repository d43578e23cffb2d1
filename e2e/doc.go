// Package e2e tests the real binary from outside, against a scripted model.
//
// The stories in testdata/stories are what a user would type. The Go tests are
// those that need exact timing, a socket, a terminal or a mount.
package e2e
