// Package soak uses the real binary for a month of simulated days, and checks
// that its memory, goroutines, open files and state level off.
//
// The binary is built with two more files, which let the test move its clock.
// They are written for Linux on amd64, so the soak runs only there.
package soak
