package main

// The soak adds this file to the program to show that it can fail.

import (
	"os"
	"time"
)

var hoard [][]byte

// init loses a goroutine, a file and some memory whenever an hour has passed.
func init() {
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		return
	}
	go func() {
		for range time.Tick(time.Hour) {
			file, _ := os.Open(os.DevNull)
			for range 200 {
				hoard = append(hoard, make([]byte, 1<<10))
			}
			go func() {
				defer file.Close()
				select {}
			}()
		}
	}()
}
