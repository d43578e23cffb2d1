// Package peers measures Kalo beside pi, OpenClaw and Hermes. Run it with
// "make bench-peers" on an idle Linux machine that allows user namespaces.
//
// The first run installs pinned versions into kalo-bench in the user's cache
// folder, for which it needs micromamba and Python 3.11 to 3.13. After that,
// everything runs in a network namespace that has only loopback.
//
// All four get the same prompts, files and mock model, a temporary home, and
// their default settings but for the model and for staying offline. A peer that
// cannot be driven fails the run and gets no figure. A missed target is only printed.
package peers
