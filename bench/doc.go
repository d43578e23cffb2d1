// Package bench measures Kalo against its targets. Run it with "make bench" on
// an idle Linux machine. It asserts nothing about time: compare the figures of
// one run with each other.
package bench
